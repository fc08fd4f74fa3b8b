//! The search: rounds of SMO on one block at a time, in either precision.

use super::active::{Active, Survey};
use super::block::{self, Block};
use super::dual::{Dual, Variable};
use super::matrix::{Exact, SearchMatrix};
use super::queue::Queue;
use super::{Settings, knob, newton};
use crate::Result;
use crate::kernel::{Gram, Matrix, Real, Terms};
use crate::threads::Threads;

/// Why a search ended.
#[derive(PartialEq, Debug)]
pub(super) enum End {
    /// The active variables are optimal as far as the running sums can tell.
    Settled,
    /// So much has been done since rows were set aside that they are worth another look.
    Stale,
    /// Rounding at this precision is as large as the steps.
    Drowned,
    OutOfSteps,
}

pub(super) struct Search<'a> {
    gram: &'a Gram<'a>,
    exact: &'a Exact<'a>,
    settings: &'a Settings,
    threads: Threads<'a>,
    pub dual: &'a mut Dual,
    /// Kβ for each row, kept up to date only for the active ones.
    pub sums: Vec<f64>,
    pub active: Active,
    queue: Queue,
    pub steps: u64,
    members: Vec<u32>,
    chosen: Vec<bool>,
    /// The multiply-adds spent so far, and at the last Newton step.
    spent: f64,
    spent_at_newton: f64,
    /// The share of the last rows to join that wanted to move.
    violating: f64,
    first_gap: f64,
    looks: i32,
    pub cached: bool,
    wanted_size: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        exact: &'a Exact<'a>,
        dual: &'a mut Dual,
        settings: &'a Settings,
        threads: Threads<'a>,
    ) -> Self {
        Self {
            gram: exact.gram,
            exact,
            settings,
            threads,
            sums: vec![0.0; dual.rows.len()],
            active: Active::default(),
            queue: Queue::new(dual),
            steps: 0,
            members: Vec::new(),
            chosen: vec![false; dual.variables.len()],
            spent: 0.0,
            spent_at_newton: 0.0,
            violating: 1.0,
            first_gap: 0.0,
            looks: 0,
            cached: false,
            wanted_size: 0.0,
            dual,
        }
    }

    /// Searches until every row has joined and the active variables' gap is within `goal`.
    pub fn run<T: Real>(&mut self, matrix: &mut impl SearchMatrix<T>, goal: f64) -> Result<End> {
        let mut block = Block::<T>::default();
        let mut gap = 0.0;
        while self.queue.waiting() > 0 {
            self.admit(matrix)?;
            let survey = self.active.survey(self.dual, &self.sums);
            gap = survey.gap;
            if self.queue.waiting() > 0 {
                let rough = goal.max(knob("ROUGH", 0.2) * gap);
                let budget = self.spent
                    + knob("AB", 4.0)
                        * (self.dual.support() * self.gram.cost() * self.queue.joined()) as f64
                    + 1e7;
                let end = self.rounds(matrix, &mut block, survey, rough, budget)?;
                if matches!(end, End::Drowned | End::OutOfSteps) {
                    self.admit_all(matrix)?;
                    return Ok(end);
                }
            }
        }
        let _ = gap;
        let survey = self.active.survey(self.dual, &self.sums);
        let pass = (self.dual.support() * self.gram.cost() * self.dual.rows.len()) as f64;
        let pass = if self.gram.is_linear() {
            (16 * self.gram.cost() * self.dual.rows.len()) as f64
        } else {
            pass
        };
        let budget = self.spent
            + (knob("STALE", 2.0) * pass + 1e6) * knob("GROW", 4.0).powi(self.looks.min(20));
        self.looks += 1;
        self.rounds(matrix, &mut block, survey, goal, budget)
    }

    fn admit_all<T: Real>(&mut self, matrix: &impl Matrix<T>) -> Result<()> {
        self.admit_rows(matrix, self.dual.rows.len())
    }

    /// Lets in about enough rows to fill half a block with new violators.
    fn admit<T: Real>(&mut self, matrix: &impl Matrix<T>) -> Result<()> {
        let (joined, waiting) = (self.queue.joined() as f64, self.queue.waiting());
        let is_warm = joined == 0.0 && self.dual.support() > 0;
        if is_warm || !self.settings.shrinking || self.cached && knob("ADM", 0.0) == 0.0 {
            return self.admit_all(matrix);
        }
        let first = knob("FIRST", 128.0);
        let count = (knob("VIOL", 128.0) / self.violating)
            .min(knob("MOST", 1.0) * joined)
            .max(joined * knob("LEAST", 0.06))
            .max(first) as usize;
        self.admit_rows(
            matrix,
            if 2 * waiting < 3 * count {
                waiting
            } else {
                count
            },
        )
    }

    fn admit_rows<T: Real>(&mut self, matrix: &impl Matrix<T>, count: usize) -> Result<()> {
        let levels = self.active.survey(self.dual, &self.sums).levels;
        let joining = Active::of(self.dual, self.queue.take(count));
        let terms = Terms::of(self.dual.coefficients());
        super::count(7, terms.len() * joining.places.len());
        joining.add_sums(matrix, &terms, &mut self.sums, self.threads)?;
        self.violating =
            joining.violators(self.dual, &self.sums, levels) as f64 / joining.places.len() as f64;
        let steps = self.queue.fill(self.dual, &self.sums, &joining.variables);
        self.active.extend(self.dual, &joining);
        let filled = steps.into_iter().map(|(v, step)| {
            let mut variable = self.dual.variables[v as usize];
            variable.advance(step);
            (v, variable)
        });
        let (members, variables): (Vec<u32>, Vec<Variable>) = filled.unzip();
        self.accept(matrix, &members, &variables)
    }

    /// Goes on until the gap is within `goal`, or with rows set aside, until `budget` is spent.
    fn rounds<T: Real>(
        &mut self,
        matrix: &mut impl SearchMatrix<T>,
        block: &mut Block<T>,
        mut survey: Survey,
        goal: f64,
        budget: f64,
    ) -> Result<End> {
        // The variance that rounding has added to the running sums.
        let mut variance = 0.0;
        let support = self.dual.support() as f64;
        loop {
            self.threads.control.check_cancelled()?;
            let gap = survey.gap;
            if self.settings.shrinking && self.steps > 0 {
                let band = (knob("BAND", 2.0) * survey.free as f64
                    + knob("BAND0", 100.0)
                    + knob("BANDS", 0.2)
                        * support
                        * (gap / knob("BG", 1.0)).min(1.0).powf(knob("BP", 0.3)))
                    as usize;
                self.active
                    .shrink(self.dual, &self.sums, &survey, band, knob("KG", 0.5) * gap);
            }
            if gap <= goal || gap * gap < knob("NOISE", 100.0) * variance {
                return Ok(End::Settled);
            } else if self.steps > self.settings.step_limit(self.dual) {
                return Ok(End::OutOfSteps);
            } else if !self.cached
                && self.spent > budget
                && self.active.variables.len() < self.dual.variables.len()
            {
                return Ok(End::Stale);
            }
            self.report(gap, goal);
            if !self.try_newton(survey.free)? {
                let size = if self.steps == 0
                    && matrix.on_demand().is_some()
                    && self.dual.variables.len() == self.dual.rows.len()
                {
                    self.dual.rows.len()
                } else {
                    self.block_size(survey.free)
                };
                if self.queue.waiting() == 0
                    && self.active.variables.len() > 2 * size
                    && gap < knob("FG", 1e9)
                {
                    matrix.focus(&self.active.places, survey.free, self.threads);
                }
                self.active.choose(
                    self.dual,
                    &self.sums,
                    size,
                    &mut self.members,
                    &mut self.chosen,
                );
                block.load(
                    matrix,
                    self.dual,
                    &self.sums,
                    &self.members,
                    survey.levels,
                    self.threads,
                );
                let count = self.members.len();
                let lazy = block::on_demand(matrix, self.dual, &self.members);
                let whole = count == self.active.variables.len();
                let steps = block.solve(
                    lazy,
                    if whole {
                        0.9 * goal
                    } else {
                        (knob("INNER", 0.2) * gap).max(0.5 * goal)
                    },
                    if lazy.is_some() {
                        (knob("LSTEPS", 1.0) * count as f64) as usize + 200
                    } else {
                        knob("STEPS", 8.0) as usize * count
                    },
                );
                self.steps += steps as u64;

                let moves = self.members.iter().zip(&block.variables).enumerate();
                let added: f64 = moves
                    .map(|(i, (&v, now))| {
                        let step = now.beta - self.dual.variables[v as usize].beta;
                        (2.0 * T::ROUNDING * step * block.diagonal(i)).powi(2)
                    })
                    .sum();
                if steps == 0 || (T::ROUNDING > f64::ROUNDING && !(100.0 * added < gap * gap)) {
                    return Ok(End::Drowned);
                }
                if super::knob("TRACE", 0.0) > 1.0 {
                    let moved = self
                        .members
                        .iter()
                        .zip(&block.variables)
                        .filter(|(v, now)| self.dual.variables[**v as usize].beta != now.beta)
                        .count();
                    eprintln!(
                        "joined {} gap {gap:.2e} active {} free {} block {count} steps {steps} moved {moved}",
                        self.queue.joined(),
                        self.active.variables.len(),
                        survey.free
                    );
                }
                let moved = self
                    .members
                    .iter()
                    .zip(&block.variables)
                    .filter(|(v, now)| self.dual.variables[**v as usize].beta != now.beta)
                    .count();
                self.wanted_size *=
                    (steps as f64 / moved as f64 / knob("CPL", 1.0)).clamp(0.7, 1.5);
                super::count(0, 1);
                super::count(1, steps);
                super::count(2, count * count);
                super::count(4, steps * count);
                let members = std::mem::take(&mut self.members);
                self.accept(matrix, &members, &block.variables)?;
                self.members = members;
                if !self.gram.is_linear() {
                    variance += added;
                }
                self.spent +=
                    (count * count * self.gram.cost() + steps * (20 * count + 2000)) as f64;
            }
            survey = self.active.survey(self.dual, &self.sums);
        }
    }

    /// The size that balances a round's scans against its block's matrix, or more if the
    /// variables have proved to be tightly coupled.
    fn block_size(&mut self, free: usize) -> usize {
        let active = self.active.variables.len();
        let least = (knob("QA", 10.0) * active as f64)
            .sqrt()
            .max(knob("Q0", 128.0));
        let most = (knob("QF", 1.1) * free as f64 + knob("QP", 64.0)).min(knob("QMAX", 1536.0));
        self.wanted_size = self.wanted_size.min(most).max(least);
        let size = (self.wanted_size as usize).next_multiple_of(64);
        if (active as f64) <= knob("WHOLE", 1.3) * size as f64 {
            active
        } else {
            size
        }
        .min(block::LARGEST)
    }

    /// Takes a Newton step once the rounds since the last one have cost as much as it would.
    fn try_newton(&mut self, count: usize) -> Result<bool> {
        let fits = (count * count * 2 * size_of::<f64>()) <= self.gram.memory().max(1 << 22);
        let spent = self.spent - self.spent_at_newton;
        if count < 3 || !fits || spent < knob("NEWTON", 16.0) * newton::cost(self.gram, count) + 1e6
        {
            return Ok(false);
        }
        self.spent_at_newton = self.spent;
        let is_free = |&v: &u32| self.dual.variables[v as usize].is_free();
        let free: Vec<u32> = self
            .active
            .variables
            .iter()
            .copied()
            .filter(is_free)
            .collect();
        super::count(5, 1);
        let Some(variables) = newton::step(self.exact, self.dual, &self.sums, &free, self.threads)
        else {
            return Ok(false);
        };
        if super::knob("TRACE", 0.0) > 1.0 {
            eprintln!(
                "newton {count} -> {}",
                variables.iter().filter(|v| v.is_free()).count()
            );
        }
        self.accept(self.exact, &free, &variables)?;
        self.spent_at_newton = self.spent;
        Ok(true)
    }

    /// Gives `members` their new values, and brings the active rows' sums up to date.
    fn accept<T>(
        &mut self,
        matrix: &impl Matrix<T>,
        members: &[u32],
        variables: &[Variable],
    ) -> Result<()> {
        let mut terms = Terms::with_capacity(members.len());
        for (&v, now) in members.iter().zip(variables) {
            let before = std::mem::replace(&mut self.dual.variables[v as usize].beta, now.beta);
            if now.beta != before {
                terms.push(self.dual.place(v) as u32, now.beta - before);
            }
        }
        super::count(3, terms.len() * self.active.places.len());
        self.spent += (if self.gram.is_linear() {
            16
        } else {
            terms.len()
        } * self.active.places.len()
            * self.gram.cost()) as f64;
        self.active
            .add_sums(matrix, &terms, &mut self.sums, self.threads)
    }

    /// The gap falls about geometrically, so its logarithm measures progress.
    fn report(&mut self, gap: f64, goal: f64) {
        if self.threads.control.progress.is_some() {
            self.first_gap = self.first_gap.max(gap);
            let done = (self.first_gap / gap).ln() / (self.first_gap / goal).ln();
            self.threads.control.report(done);
        }
    }
}
