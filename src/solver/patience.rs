//! When a long search is given up.

use super::active_set::KktState;
use super::dual::{Dual, Variable};
use super::options::Patience;
use super::scale::KernelScale;
use super::submatrix::SubmatrixF64;

/// The most steps of any search, and more for each variable: hundreds of times what the hardest
/// benchmark needs.
const MOST_STEPS: u64 = 200_000;
const STEPS_PER_VARIABLE: u64 = 20_000;

/// A search is first reviewed after this many multiply-adds, which is a fraction of a second, and
/// this many passes over its rows and support vectors; then each time that its work has doubled.
const FIRST_REVIEW: f64 = 1e10;
const PASSES_TO_REVIEW: f64 = 10.0;
/// Where the tolerance may be beyond f64, the gap must fall to this share between reviews.
const ENOUGH_PROGRESS: f64 = 0.25;
/// In units of the first review's work.
const LONGEST_WAIT: f64 = 16.0;
/// A margin is thin below this share of [`KernelScale::variance`].
pub(crate) const THIN_MARGIN: f64 = 1e-3;

/// What a search has cost so far.
pub(super) struct Effort {
    pub steps: u64,
    /// The steps, with those that each round's other work is worth.
    pub worth: u64,
    /// In multiply-adds.
    pub work: f64,
    /// The work of one pass over all rows and support vectors.
    pub pass: f64,
}

pub(super) struct Review {
    patience: Patience,
    max_steps: u64,
    /// The next review's work, in units of the first's.
    due: f64,
    least_gap: f64,
}

impl Review {
    pub fn new(patience: Patience, max_steps: u64) -> Self {
        Self { patience, max_steps, due: 1.0, least_gap: f64::INFINITY }
    }

    /// Of those that the caller allows.
    pub fn steps_left(&self, steps: u64) -> u64 {
        self.max_steps.saturating_sub(steps)
    }

    /// Whether to give up a search for a gap within `goal`.
    pub fn gives_up(
        &mut self,
        effort: Effort,
        SubmatrixF64 { gram, rows }: SubmatrixF64,
        dual: &Dual,
        state: &KktState,
        goal: f64,
    ) -> bool {
        if self.steps_left(effort.steps) == 0
            || effort.worth > MOST_STEPS + STEPS_PER_VARIABLE * dual.variables.len() as u64
            || self.patience.is_spent(effort.work)
        {
            return true;
        } else if effort.work < self.due * (FIRST_REVIEW + PASSES_TO_REVIEW * effort.pass) {
            return false;
        }
        self.due *= 2.0;
        let scale = KernelScale::of(gram, rows);
        let widest_margin = (state.levels[0] - state.levels[1]) / 2.0 + state.gap;
        if self.patience == Patience::WideMargin && widest_margin < THIN_MARGIN * scale.variance {
            return true;
        }
        // Whether the last digit of a variable moves the sums by more than the goal: already, or
        // once it nears its bound. Where classes are separable it never will, so that waits longer.
        let waits = self.due <= LONGEST_WAIT;
        let size = |v: &Variable| if waits { v.beta.abs() } else { v.high - v.low };
        let largest = dual.variables.iter().map(size).fold(0.0, f64::max);
        let is_beyond_f64 = largest * scale.size * f64::EPSILON > goal;
        let is_stuck = state.gap > ENOUGH_PROGRESS * self.least_gap;
        self.least_gap = self.least_gap.min(state.gap);
        is_beyond_f64 && is_stuck
    }
}
