//! Platt's SMO as the legacy C module computes it, rounding errors and faults included.
//!
//! `algorithm` states the arithmetic once. It gets sums and products from a `Lookup`, which is
//! `direct` for single steps and `tracked` for whole runs. Both give the same bits.

mod algorithm;
mod direct;
mod gram;
mod run;
mod steps;
mod tracked;

pub use run::{seeded, train_platt};
pub use steps::Steps;

/// What Platt's algorithm changes. A run starts from all zeros.
#[derive(Debug)]
pub struct State<'a> {
    /// One multiplier for each row.
    pub alpha: &'a mut [f64],
    /// The threshold.
    pub b: &'a mut f64,
    /// f(x) − y for each row, kept only where the alpha is free: the C's `svm_e`.
    pub errors: &'a mut [f64],
}
