//! The rows and constants of a problem, and their checks.

use crate::error::Error;
use crate::memory;

/// Dense rows with labels −1 and +1, borrowed from the caller.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    x: &'a [f64],
    features: usize,
    pub(super) y: &'a [f64],
}

impl<'a> Sample<'a> {
    /// `x` holds `features` values for each label in `y`, row by row.
    ///
    /// This takes constant time: whole runs check the values themselves.
    #[inline(always)]
    pub fn new(x: &'a [f64], features: usize, y: &'a [f64]) -> Result<Self, Error> {
        if y.len().checked_mul(features) != Some(x.len()) {
            return Err(bad_data(format_args!(
                "{} values are not {} rows of {features} features",
                x.len(),
                y.len()
            )));
        }
        Ok(Self { x, features, y })
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.y.len()
    }

    /// The number of values in a row.
    #[inline(always)]
    pub fn features(&self) -> usize {
        self.features
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &'a [f64] {
        &self.x[row * self.features..][..self.features]
    }

    pub(super) fn values(&self) -> &'a [f64] {
        self.x
    }

    #[inline(always)]
    pub(super) fn is_labelled(&self, row: usize) -> bool {
        self.y[row].abs() == 1.0
    }

    /// Checks that `row` exists and has a proper label.
    #[inline(always)]
    pub(super) fn check_row(&self, row: usize) -> Result<(), Error> {
        if row < self.rows() && self.is_labelled(row) {
            return Ok(());
        }
        Err(self.bad_row(row))
    }

    #[cold]
    fn bad_row(&self, row: usize) -> Error {
        match self.y.get(row) {
            Some(label) => bad_data(format_args!("y[{row}] is {label}: labels must be -1 or +1")),
            None => bad_argument(format_args!(
                "index {row} is out of range: there are {} rows",
                self.rows()
            )),
        }
    }

    /// Checks that `values` has one entry for each row.
    #[inline(always)]
    pub(super) fn check_length(&self, values: &[f64], name: &str) -> Result<(), Error> {
        if values.len() == self.rows() {
            return Ok(());
        }
        Err(bad_argument(format_args!(
            "{name} has {} values for {} rows",
            values.len(),
            self.rows()
        )))
    }

    /// Checks all that a whole run needs.
    pub fn check(&self) -> Result<(), Error> {
        if self.x.is_empty() {
            let missing = if self.y.is_empty() { "rows" } else { "features" };
            return Err(bad_data(format_args!("the sample has no {missing}")));
        }
        for row in 0..self.rows() {
            self.check_row(row)?;
            let values = self.row(row);
            if let Some(column) = values.iter().position(|value| !value.is_finite()) {
                return Err(bad_data(format_args!(
                    "row {row}, feature {column} (both from 0) is {}: values must be finite",
                    values[column]
                )));
            }
        }
        if self.y.iter().all(|&label| label == self.y[0]) {
            return Err(bad_data(format_args!(
                "every label is {}: training needs two classes",
                self.y[0]
            )));
        }
        Ok(())
    }

    /// The most bytes that a loop takes: a few numbers for each row, and a few copies of w.
    pub(super) fn loop_bytes(&self) -> usize {
        (8 * self.rows() + 4 * self.features) * size_of::<f64>()
    }

    /// [`Sample::check`], and that there is memory for a loop.
    pub(super) fn check_for_loop(&self) -> Result<(), Error> {
        self.check().and_then(|()| memory::require(self.loop_bytes()))
    }

    /// Adds `factor` times a row to `weights`.
    pub(super) fn add_row(&self, weights: &mut [f64], factor: f64, row: usize) {
        for (weight, value) in weights.iter_mut().zip(self.row(row)) {
            *weight += factor * value;
        }
    }

    /// w = Σ alpha·y·x.
    pub(super) fn weights(&self, alpha: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.features];
        for row in (0..self.rows()).filter(|&row| alpha[row] > 0.0) {
            self.add_row(&mut weights, alpha[row] * self.y[row], row);
        }
        weights
    }

    /// The dual objective, Σ alpha − |w|²/2.
    pub(super) fn objective(&self, alpha: &[f64]) -> f64 {
        let weights = self.weights(alpha);
        alpha.iter().sum::<f64>() - super::dot(&weights, &weights) / 2.0
    }
}

/// The constants of Platt's algorithm. The defaults are the legacy module's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The upper bound on each alpha: the module's `C`.
    pub c: f64,
    /// How far a row may be from the optimality conditions: the module's `T`.
    pub tolerance: f64,
    /// The smallest move of an alpha that counts as a step: the module's `EPS`.
    pub epsilon: f64,
}

impl Settings {
    /// C = 1, T = 0.001, EPS = 1e-12.
    pub const LEGACY: Self = Self { c: 1.0, tolerance: 0.001, epsilon: 1e-12 };

    #[inline(always)]
    pub(super) fn check(&self) -> Result<(), Error> {
        let refuse = |name, value, rule| {
            bad_argument(format_args!("{name} is {value}: it must be finite and {rule}"))
        };
        for (name, value) in [("C", self.c), ("the tolerance", self.tolerance)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(refuse(name, value, "above 0"));
            }
        }
        if !(self.epsilon >= 0.0 && self.epsilon.is_finite()) {
            return Err(refuse("epsilon", self.epsilon, "at least 0"));
        }
        Ok(())
    }

    /// How far a row whose y·f(x) − 1 is `slack` lies on the wrong side for its alpha.
    #[inline(always)]
    pub(super) fn violation(&self, alpha: f64, slack: f64) -> f64 {
        if (slack > 0.0 && alpha > 0.0) || (slack < 0.0 && alpha < self.c) {
            slack.abs()
        } else {
            0.0
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::LEGACY
    }
}

/// Whether an alpha lies strictly between its bounds.
#[inline(always)]
pub(super) fn is_free(alpha: f64, c: f64) -> bool {
    alpha > 0.0 && alpha < c
}

#[cold]
fn bad_data(message: std::fmt::Arguments) -> Error {
    Error::data(message.to_string())
}

#[cold]
pub(super) fn bad_argument(message: std::fmt::Arguments) -> Error {
    Error::Parameter(message.to_string())
}
