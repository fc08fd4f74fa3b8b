//! Stops a loop that would never end, or that the caller cancels.
//!
//! The C's loop can cycle without ever repeating a state, and can also be right after a million
//! steps. Only the dual objective tells these apart, so it is measured after each long stretch.

use super::finish::{Fit, optimum};
use super::{Sample, Settings};
use crate::control::Control;
use crate::error::Error;

/// A stretch examines at least this many rows ...
const MIN_STRETCH: u64 = 1 << 20;
/// ... and at least as many as this number of passes over the data.
const MIN_STRETCH_PASSES: u64 = 1000;
/// A loop that would need more stretches than this, over a billion rows, counts as endless.
const MAX_STRETCHES: f64 = 1000.0;
/// A gain in the objective below this share of it is rounding drift.
const MIN_GAIN: f64 = 1e-9;
/// Rows examined between two checks for cancellation.
const CANCEL_INTERVAL: u64 = 256;

pub(super) struct Watch<'a> {
    sample: Sample<'a>,
    settings: Settings,
    control: &'a Control<'a>,
    examined: u64,
    stretch: u64,
    /// The objective at the end of the last stretch.
    objective: f64,
    /// Where the loop is heading, found once it has proved slow.
    goal: Option<Fit>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(sample: Sample<'a>, settings: Settings, control: &'a Control<'a>) -> Self {
        let stretch = MIN_STRETCH.max(MIN_STRETCH_PASSES * sample.rows() as u64);
        Self {
            sample,
            settings,
            control,
            examined: 0,
            stretch: stretch.next_multiple_of(CANCEL_INTERVAL),
            objective: f64::NEG_INFINITY,
            goal: None,
        }
    }

    /// Counts one examined row, and says whether to give the loop up.
    #[inline]
    pub(super) fn has_stalled(&mut self, alpha: &[f64]) -> Result<bool, Error> {
        self.examined += 1;
        if !self.examined.is_multiple_of(CANCEL_INTERVAL) {
            return Ok(false);
        }
        self.control.check_cancelled()?;
        Ok(self.examined.is_multiple_of(self.stretch) && !self.is_getting_there(alpha)?)
    }

    #[cold]
    fn is_getting_there(&mut self, alpha: &[f64]) -> Result<bool, Error> {
        let objective = self.sample.objective(alpha);
        let gain = objective - std::mem::replace(&mut self.objective, objective);
        let stretches_left = MAX_STRETCHES - (self.examined / self.stretch) as f64;
        Ok(gain == f64::INFINITY
            || (gain > MIN_GAIN * objective.abs()
                && self.gain_needed(alpha)? < gain * stretches_left))
    }

    /// The least that the objective must still gain before the loop can end on a right answer.
    /// If even the finisher cannot get there, the loop has no hope.
    fn gain_needed(&mut self, alpha: &[f64]) -> Result<f64, Error> {
        if self.goal.is_none() {
            self.goal = match optimum(self.sample, self.settings, alpha, self.control) {
                Err(error @ (Error::Cancelled | Error::OutOfMemory)) => return Err(error),
                goal => goal.ok(),
            };
        }
        Ok(self.goal.as_ref().map_or(f64::INFINITY, |goal| {
            // Within the tolerance T, the objective is at most T·Σ|alpha − optimal alpha| short.
            let distance: f64 = (alpha.iter().zip(&goal.alpha)).map(|(a, b)| (a - b).abs()).sum();
            (goal.objective - self.objective - self.settings.tolerance * distance).max(0.0)
        }))
    }
}
