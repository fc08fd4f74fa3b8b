//! The search: rounds of SMO on one block at a time, in either precision.

use super::active::{Active, Survey};
use super::block::Block;
use super::dual::{Dual, Variable};
use super::matrix::{Exact, SearchMatrix, Supply};
use super::momentum::Drift;
use super::newton;
use super::patience::{Effort, Review};
use super::progress::Progress;
use super::queue::Queue;
use super::schedule::Schedule;
use crate::Result;
use crate::kernel::{Aligned, Matrix, Real, Terms, counting};
use crate::memory::{self, Buffer};
use crate::threads::Threads;

/// A gap says nothing unless it is this many times the rounding noise in the sums.
const ABOVE_NOISE: f64 = 10.0;
/// A Newton step may always have this much memory, however small the cache.
const NEWTON_BYTES: usize = 4 << 20;

/// Why a search ended.
#[derive(PartialEq, Debug)]
pub(super) enum End {
    /// The active variables are optimal as far as the running sums can tell.
    Settled,
    /// So much has been done since rows were set aside that they are worth another look.
    Stale,
    /// Rounding at this precision is as large as the steps.
    Drowned,
    /// See [`Review`].
    GivenUp,
}

pub(super) struct Search<'a> {
    exact: Exact<'a>,
    shrinking: bool,
    threads: Threads<'a>,
    pub dual: &'a mut Dual,
    /// Kβ for each row, kept up to date only for the active ones.
    pub sums: Buffer<f64>,
    active: Active,
    queue: Queue,
    schedule: Schedule,
    /// The variables of the last block.
    members: Vec<u32>,
    /// How many variables are not zero.
    pub support: usize,
    /// While rows join: the places of those that are not at zero, and perhaps of more.
    touched: Vec<u32>,
    pub steps: u64,
    /// The steps, with those that each round's other work is worth.
    effort: u64,
    review: Review,
    progress: &'a Progress<'a>,
}

impl<'a> Search<'a> {
    /// Given the `sums` at the start, every row takes part from the first.
    pub fn new(
        exact: Exact<'a>,
        dual: &'a mut Dual,
        sums: Option<Vec<f64>>,
        shrinking: bool,
        review: Review,
        progress: &'a Progress<'a>,
        threads: Threads<'a>,
    ) -> Self {
        let started = (0..).zip(&dual.variables).filter(|(_, variable)| variable.beta != 0.0);
        let touched: Vec<u32> = started.map(|(v, _)| dual.place(v) as u32).collect();
        let (mut queue, mut active) = (Queue::new(dual, touched.is_empty()), Active::default());
        if sums.is_some() {
            active = Active::of(dual, queue.take(dual.rows.len()));
        }
        Self {
            exact,
            shrinking,
            threads,
            sums: sums.map_or_else(|| Buffer::zeros(dual.rows.len()), Buffer::from_iter),
            active,
            queue,
            schedule: Schedule::new(exact.gram),
            members: Vec::new(),
            support: touched.len(),
            touched,
            steps: 0,
            effort: 0,
            review,
            progress,
            dual,
        }
    }

    pub fn survey(&mut self) -> Survey {
        self.active.survey(self.dual, &self.sums)
    }

    /// The multiply-adds so far.
    pub fn work(&self) -> f64 {
        self.schedule.spent + self.schedule.spent_on_newton
    }

    /// Makes every row active again, and returns the places of those that were.
    pub fn activate_all(&mut self) -> Vec<u32> {
        std::mem::replace(&mut self.active, Active::all(self.dual)).places
    }

    /// Searches until every row has joined and the active variables' gap is within `goal`.
    pub fn run<T: Real>(&mut self, matrix: &mut impl SearchMatrix<T>, goal: f64) -> Result<End> {
        let mut block = Default::default();
        let rows = self.dual.rows.len();
        // A warm start has placed its rows already, and stored rows serve all rows at once.
        let gradually = self.shrinking && self.support == 0 && matrix.supply() < Supply::Stored;
        while self.queue.waiting() > 0 {
            let count = self.schedule.joining(self.queue.joined(), self.queue.waiting());
            let is_futile =
                self.schedule.is_joining_futile(self.exact.gram, self.queue.joined(), rows);
            if is_futile {
                matrix.focus(&counting(rows), rows / 2, self.threads);
            }
            self.admit(matrix, if gradually && !is_futile { count } else { rows })?;
            if self.queue.waiting() > 0 {
                let survey = self.survey();
                let (rough, budget) =
                    self.schedule.between_joins(survey.gap, self.support, self.queue.joined());
                let end = self.rounds(matrix, &mut block, survey, goal.max(rough), budget)?;
                if matches!(end, End::Drowned | End::GivenUp) {
                    self.admit(matrix, rows)?;
                    return Ok(end);
                }
            }
        }
        let (survey, budget) = (self.survey(), self.schedule.until_next_look(self.support, rows));
        self.rounds(matrix, &mut block, survey, goal, budget)
    }

    /// The rows that are not at zero, with their coefficients.
    fn terms(&mut self) -> Terms {
        let dual = &*self.dual;
        self.touched.sort();
        self.touched.dedup();
        self.touched.retain(|&place| dual.coefficient(place as usize) != 0.0);
        let weights = self.touched.iter().map(|&place| dual.coefficient(place as usize));
        Terms { ids: self.touched.clone(), weights: weights.collect() }
    }

    /// Lets about `count` more rows join.
    fn admit<T: Real>(&mut self, matrix: &impl Matrix<T>, count: usize) -> Result<()> {
        let mut joining = Active::of(self.dual, self.queue.take(count));
        if self.support > 0 {
            let terms = self.terms();
            joining.add_sums(matrix, &terms, &mut self.sums, self.threads)?;
            joining.survey(self.dual, &self.sums);
            let levels = self.survey().levels;
            self.schedule.violating =
                joining.violators(self.dual, levels) as f64 / joining.places.len() as f64;
        }
        let (members, variables) = self.queue.fill(self.dual, &self.sums, &joining.variables);
        self.active.extend(self.dual, joining);
        self.accept(matrix, &members, &variables)
    }

    /// Goes on until the gap is within `goal`, or with rows set aside, until `budget` is spent.
    fn rounds<T: Real>(
        &mut self,
        matrix: &mut impl SearchMatrix<T>,
        block: &mut (Block<T>, Aligned<T>),
        mut survey: Survey,
        goal: f64,
        budget: f64,
    ) -> Result<End> {
        // The variance that rounding has added to the running sums.
        let (mut variance, mut drift) = (0.0, None);
        loop {
            self.threads.control.check_cancelled()?;
            let joined = self.queue.joined() as f64 / self.dual.rows.len() as f64;
            self.progress.searching(joined, survey.gap, goal);
            let resolution = f64::EPSILON * survey.levels[0].abs().max(survey.levels[1].abs());
            let is_settled =
                survey.gap <= goal.max(resolution) || (survey.gap / ABOVE_NOISE).powi(2) < variance;
            if self.shrinking && matrix.supply() < Supply::Stored && self.steps > 0 {
                let (band, reach) = self.schedule.band(&survey, self.support);
                self.active.shrink(self.dual, &survey, band, reach);
            }
            if is_settled {
                return Ok(End::Settled);
            }
            let pass = self.schedule.sums_work(self.support, self.dual.rows.len());
            let effort = Effort { steps: self.steps, worth: self.effort, work: self.work(), pass };
            if self.review.gives_up(effort, self.exact, self.dual, &survey, goal) {
                return Ok(End::GivenUp);
            }
            let is_close =
                self.queue.waiting() == 0 && survey.gap <= self.schedule.first_look_gap(goal);
            let has_set_aside = self.active.variables.len() < self.dual.variables.len();
            if has_set_aside && (is_close || self.schedule.is_spent(budget)) {
                return Ok(End::Stale);
            }
            if self.schedule.wants_newton(survey.free) {
                self.newton_step()?;
            } else if let Some(added) = self.round(matrix, block, &survey, goal)? {
                // Linear sums are exact, whatever the precision of the block.
                variance += if self.exact.gram.is_linear() { 0.0 } else { added };
            } else {
                return Ok(End::Drowned);
            }
            if self.schedule.ends_sweep(survey.free, self.members.len()) {
                self.leap(matrix, &mut drift)?;
            }
            survey = self.survey();
        }
    }

    fn leap<T>(&mut self, matrix: &impl Matrix<T>, drift: &mut Option<Drift>) -> Result<()> {
        let Some(drift) = drift else {
            *drift = Some(Drift::new(self.active.variables.clone(), self.dual, &self.sums));
            return Ok(());
        };
        let (variables, lacking) = drift.leap(self.dual, &mut self.sums);
        self.assign(&drift.members, &variables);
        self.schedule.count_sums(lacking.len(), self.active.places.len());
        self.active.add_sums(matrix, &lacking, &mut self.sums, self.threads)
    }

    /// Solves one block, and returns the variance that its rounding adds to the sums. If that would
    /// drown the gap, or no step is possible, nothing changes.
    fn round<T: Real>(
        &mut self,
        matrix: &mut impl SearchMatrix<T>,
        (block, buffer): &mut (Block<T>, Aligned<T>),
        survey: &Survey,
        goal: f64,
    ) -> Result<Option<f64>> {
        let active = self.active.variables.len();
        let all = self.dual.variables.len();
        let is_one_block = matrix.is_one_block() && active == all && all == self.dual.rows.len();
        let size = if is_one_block && self.steps == 0 {
            active
        } else {
            self.schedule.block_size(survey, active, matrix.supply())
        };
        if self.queue.waiting() == 0 && active > 2 * size {
            matrix.focus(&self.active.places, survey.free, self.threads);
        }
        let mut members = std::mem::take(&mut self.members);
        self.active.choose(self.dual, survey, size, &mut members);
        let rows = matrix.rows(&self.dual.places(&members), buffer, self.threads);
        block.load(&rows, self.dual, &self.sums, &members, survey.levels);
        let size = members.len();
        let (goal, limit) = Schedule::block_goal(
            survey.gap,
            goal,
            size,
            size == active,
            is_one_block && size == all,
        );
        let limit = self.review.steps_left(self.steps).min(limit as u64) as usize;
        let steps = block.solve(&rows, goal, limit);

        let (mut variance, mut moved) = (0.0, 0);
        for (i, (&v, now)) in members.iter().zip(&block.variables).enumerate() {
            let step = now.beta - self.dual.variables[v as usize].beta;
            variance += (2.0 * T::ROUNDING * step * block.diagonal(i)).powi(2);
            moved += usize::from(step != 0.0);
        }
        self.steps += steps as u64;
        self.effort += (steps + size) as u64;
        self.schedule.count_round(size, steps, moved);
        let is_clear = variance < (survey.gap / ABOVE_NOISE).powi(2);
        // Double precision has nothing to fall back on, and later steps may mend its errors.
        if moved == 0 || !(is_clear || T::ROUNDING == f64::ROUNDING) {
            return Ok(None);
        }
        if size == active
            && self.queue.waiting() == 0
            && !(self.exact.gram.is_linear() && steps == limit)
        {
            // The block has kept every active sum up to date already.
            self.assign(&members, &block.variables);
            for (i, (&v, variable)) in members.iter().zip(&block.variables).enumerate() {
                self.sums[self.dual.place(v)] =
                    variable.target - survey.levels[self.dual.group(v)] - block.residual(i);
            }
        } else {
            self.accept(matrix, &members, &block.variables)?;
        }
        self.members = members;
        Ok(Some(variance))
    }

    fn newton_step(&mut self) -> Result<()> {
        let is_free = |&v: &u32| self.dual.variables[v as usize].is_free();
        let free: Vec<u32> = self.active.variables.iter().copied().filter(is_free).collect();
        let bytes = newton::bytes(free.len());
        if bytes > NEWTON_BYTES
            && (bytes > self.exact.gram.memory() || !memory::has_room(2 * bytes))
        {
            return Ok(());
        }
        match newton::step(&self.exact, self.dual, &self.sums, &free, self.threads) {
            Some(variables) => self.accept(&{ self.exact }, &free, &variables),
            None => Ok(()),
        }
    }

    /// Gives `members` their new values, and returns the steps of those that moved.
    fn assign(&mut self, members: &[u32], variables: &[Variable]) -> Terms {
        let mut terms = Terms::with_capacity(members.len());
        for (&v, now) in members.iter().zip(variables) {
            let before = std::mem::replace(&mut self.dual.variables[v as usize].beta, now.beta);
            if now.beta != before {
                terms.push(self.dual.place(v) as u32, now.beta - before);
                self.support =
                    self.support + usize::from(before == 0.0) - usize::from(now.beta == 0.0);
            }
        }
        if self.queue.waiting() > 0 {
            self.touched.extend(&terms.ids);
        }
        terms
    }

    /// [`Search::assign`], which also brings the active rows' sums up to date.
    fn accept<T>(
        &mut self,
        matrix: &impl Matrix<T>,
        members: &[u32],
        variables: &[Variable],
    ) -> Result<()> {
        let terms = self.assign(members, variables);
        self.schedule.count_sums(terms.len(), self.active.places.len());
        self.active.add_sums(matrix, &terms, &mut self.sums, self.threads)
    }
}
