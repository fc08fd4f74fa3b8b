//! The search: rounds of SMO on one block at a time, in either precision.

use super::active::Active;
use super::block::{self, Block};
use super::dual::{Dual, Extremes, Variable};
use super::{Settings, knob, newton};
use crate::Result;
use crate::kernel::{Gram, Matrix, Real, Terms};
use crate::threads::Threads;

/// Why a search ended.
#[derive(PartialEq, Debug)]
pub(super) enum End {
    /// The active variables are optimal as far as the running sums can tell.
    Settled,
    /// Rounding at this precision is as large as the steps.
    Drowned,
    OutOfSteps,
}

pub(super) struct Search<'a> {
    gram: &'a Gram<'a>,
    settings: &'a Settings,
    threads: Threads<'a>,
    pub dual: &'a mut Dual,
    /// Kβ for each row, kept up to date only for the active ones.
    pub sums: Vec<f64>,
    pub active: Active,
    pub steps: u64,
    members: Vec<u32>,
    chosen: Vec<bool>,
    /// The multiply-adds spent since the last Newton step.
    spent: f64,
    first_gap: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        gram: &'a Gram<'a>,
        dual: &'a mut Dual,
        settings: &'a Settings,
        threads: Threads<'a>,
    ) -> Self {
        Self {
            gram,
            settings,
            threads,
            sums: vec![0.0; dual.rows.len()],
            active: Active::all(dual),
            steps: 0,
            members: Vec::new(),
            chosen: vec![false; dual.variables.len()],
            spent: 0.0,
            first_gap: 0.0,
            dual,
        }
    }

    /// Searches until the active variables' gap is within `goal`.
    pub fn run<T: Real>(&mut self, matrix: &impl Matrix<T>, goal: f64) -> Result<End> {
        let mut block = Block::<T>::default();
        // The variance that rounding has added to the running sums.
        let mut variance = 0.0;
        let mut rounds = 0;
        loop {
            self.threads.control.check_cancelled()?;
            let extremes = self.active.extremes(self.dual, &self.sums);
            let gap = Extremes::gap(&extremes);
            if gap <= goal || gap * gap < knob("NOISE", 100.0) * variance {
                return Ok(End::Settled);
            }
            if self.steps > self.settings.step_limit(self.dual) {
                return Ok(End::OutOfSteps);
            }
            self.report(gap, goal);
            let size = self.block_size();
            if self.settings.shrinking && self.active.variables.len() > size {
                let margin = if rounds < 2 {
                    0.0
                } else {
                    -knob("SHRINK", 0.0) * gap
                };
                self.active.shrink(self.dual, &self.sums, &extremes, margin);
            }
            rounds += 1;
            if self.try_newton()? {
                continue;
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
                &extremes,
                self.threads,
            );
            let count = self.members.len();
            let whole = count == self.active.variables.len();
            let steps = block.solve(
                if whole {
                    0.9 * goal
                } else {
                    (knob("INNER", 0.2) * gap).max(0.5 * goal)
                },
                if whole {
                    knob("WSTEPS", 16.0)
                } else {
                    knob("STEPS", 4.0)
                } as usize
                    * count,
            );
            self.steps += steps as u64;

            let members = std::mem::take(&mut self.members);
            let moves = members.iter().zip(&block.variables).enumerate();
            let added: f64 = moves
                .map(|(i, (&v, now))| {
                    let step = now.beta - self.dual.variables[v as usize].beta;
                    (2.0 * T::ROUNDING * step * block.diagonal(i)).powi(2)
                })
                .sum();
            if steps == 0 || (T::ROUNDING > f64::ROUNDING && !(100.0 * added < gap * gap)) {
                return Ok(End::Drowned);
            }
            let terms = self.accept(&members, &block.variables);
            if super::knob("TRACE", 0.0) > 1.0 {
                let free = self
                    .active
                    .variables
                    .iter()
                    .filter(|&&v| self.dual.variables[v as usize].is_free())
                    .count();
                eprintln!(
                    "gap {gap:.2e} active {} free {free} block {count} steps {steps} moved {}",
                    self.active.variables.len(),
                    terms.len()
                );
            }
            super::count(0, 1);
            super::count(1, steps);
            super::count(2, count * count);
            super::count(3, terms.len() * self.active.ids.len());
            super::count(4, self.active.ids.len());
            self.members = members;
            self.update_sums(|ids, sums, threads| matrix.add_sums(&terms, ids, sums, threads))?;
            if !self.gram.is_linear() {
                variance += added;
            }
            let values = count * count + terms.len() * self.active.ids.len();
            self.spent += (values * self.gram.cost() + steps * (10 * count + 1000)) as f64;
        }
    }

    fn block_size(&self) -> usize {
        let active = self.active.variables.len();
        let size = knob("Q", 256.0) as usize;
        if active <= knob("WHOLE", 256.0) as usize {
            active
        } else {
            size
        }
        .min(block::LARGEST)
    }

    /// Takes a Newton step once the rounds since the last one have cost as much as it would.
    fn try_newton(&mut self) -> Result<bool> {
        let is_free = |&&v: &&u32| self.dual.variables[v as usize].is_free();
        let free = self.active.variables.iter().filter(is_free);
        let count = free.clone().count();
        let fits = (count * count * 2 * size_of::<f64>()) <= self.settings.memory.max(1 << 22);
        if count < 3
            || !fits
            || self.spent < knob("NEWTON", 4.0) * newton::cost(self.gram, count) + 1e6
        {
            return Ok(false);
        }
        self.spent = 0.0;
        let free: Vec<u32> = free.copied().collect();
        super::count(5, 1);
        let Some(variables) = newton::step(self.gram, self.dual, &self.sums, &free, self.threads)
        else {
            return Ok(false);
        };
        let terms = self.accept(&free, &variables);
        if super::knob("TRACE", 0.0) > 1.0 {
            eprintln!(
                "newton {count} -> {}",
                variables.iter().filter(|v| v.is_free()).count()
            );
        }
        let gram = self.gram;
        self.update_sums(|ids, sums, threads| gram.add_sums(&terms, ids, sums, threads))?;
        Ok(true)
    }

    /// Gives `members` their new values, and returns the steps of those that moved.
    fn accept(&mut self, members: &[u32], variables: &[Variable]) -> Terms {
        let mut terms = Terms::with_capacity(members.len());
        for (&v, now) in members.iter().zip(variables) {
            let before = std::mem::replace(&mut self.dual.variables[v as usize].beta, now.beta);
            if now.beta != before {
                terms.push(self.dual.rows[self.dual.place(v)], now.beta - before);
            }
        }
        terms
    }

    /// Adds to the active rows' sums what `compute` finds for them.
    pub fn update_sums(
        &mut self,
        compute: impl FnOnce(&[u32], &mut [f64], Threads) -> Result<()>,
    ) -> Result<()> {
        let mut changes = vec![0.0; self.active.ids.len()];
        compute(&self.active.ids, &mut changes, self.threads)?;
        for (&place, change) in self.active.places.iter().zip(changes) {
            self.sums[place as usize] += change;
        }
        Ok(())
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
