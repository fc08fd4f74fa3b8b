//! An estimate of the share of a solve that is done. It never falls.

use std::cell::Cell;

use crate::control::Control;

/// The shares of the whole for letting the rows join, and for closing the gap after that.
const JOINING: f64 = 0.45;
const CLOSING: f64 = 0.5;

pub(super) struct Progress<'a> {
    control: Control<'a>,
    reached: Cell<f64>,
    /// The greatest gap since every row joined.
    first_gap: Cell<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(control: Control<'a>) -> Self {
        Self { control, reached: 0.0.into(), first_gap: 0.0.into() }
    }

    /// The work of joining grows as the square of the share `joined`. After that the gap falls
    /// about geometrically.
    pub fn searching(&self, joined: f64, gap: f64, goal: f64) {
        if self.control.progress.is_none() {
            return;
        }
        let closed = if joined == 1.0 { self.closed(gap, goal) } else { 0.0 };
        self.reach(JOINING * joined * joined + CLOSING * closed);
    }

    /// For a method that has all rows from the start.
    pub fn closing(&self, gap: f64, goal: f64) {
        self.reach(self.closed(gap, goal));
    }

    fn closed(&self, gap: f64, goal: f64) -> f64 {
        if gap <= goal {
            return 0.0;
        }
        let first_gap = self.first_gap.get().max(gap);
        self.first_gap.set(first_gap);
        (first_gap / gap).ln() / (first_gap / goal).ln()
    }

    /// Notes that this `share` of a pass over all rows and all support vectors has been made.
    pub fn passing(&self, share: f64) {
        let reached = self.reached.get();
        self.reach(reached + share * (JOINING + CLOSING - reached));
    }

    fn reach(&self, done: f64) {
        self.reached.set(self.reached.get().max(done));
        self.control.report(self.reached.get());
    }
}
