//! The simplified SMO: each row that breaks the optimality conditions gets a random partner.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::finish::{Fit, optimum};
use super::pair::{Step, partner_range};
use super::problem::bad_argument;
use super::products::{dot, pair_products};
use super::watch::Watch;
use super::{Sample, Settings};
use crate::control::Control;
use crate::error::Error;

/// Smaller moves are not made, and are left to the finisher.
const MIN_MOVE: f64 = 1e-5;

/// The constants of the simplified SMO.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simplified {
    /// The upper bound on each alpha.
    pub c: f64,
    /// How far a row may be from the optimality conditions.
    pub tolerance: f64,
    /// The loop ends after this many passes in a row that move nothing.
    pub passes: usize,
}

impl Default for Simplified {
    fn default() -> Self {
        Self { c: Settings::LEGACY.c, tolerance: Settings::LEGACY.tolerance, passes: 40 }
    }
}

impl Simplified {
    fn settings(self) -> Settings {
        Settings { c: self.c, tolerance: self.tolerance, epsilon: MIN_MOVE }
    }
}

/// Trains with the simplified SMO. Unlucky draws can end its loop early, so the main solver
/// always finishes.
pub fn train_simplified(
    sample: Sample,
    simplified: Simplified,
    seed: u64,
    control: &Control,
) -> Result<Fit, Error> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    let partner = |row| {
        let other = generator.random_range(0..sample.rows() - 1);
        other + usize::from(other >= row)
    };
    let rough = simplified_loop(sample, simplified, partner, control)?;
    optimum(sample, simplified.settings(), &rough.alpha, control)
}

/// The loop of [`train_simplified`] alone, for studying it: the answer is neither checked nor
/// finished. `partner` is given a row and picks another.
pub fn simplified_loop(
    sample: Sample,
    simplified: Simplified,
    mut partner: impl FnMut(usize) -> usize,
    control: &Control,
) -> Result<Fit, Error> {
    let settings = simplified.settings();
    settings.check()?;
    sample.check_for_loop()?;
    let mut run = Run {
        sample,
        c: settings.c,
        alpha: vec![0.0; sample.rows()],
        weights: vec![0.0; sample.features()],
        b: 0.0,
    };
    let mut watch = Watch::new(sample, settings, control);
    let mut quiet_passes = 0;
    'passes: while quiet_passes < simplified.passes {
        quiet_passes += 1;
        for row in 0..sample.rows() {
            let error = run.error(row);
            if settings.violation(run.alpha[row], sample.y[row] * error) > settings.tolerance {
                let other = partner(row);
                sample.check_row(other)?;
                if other == row {
                    return Err(bad_argument(format_args!("row {row} cannot be its own partner")));
                }
                if run.step(row, error, other) {
                    quiet_passes = 0;
                }
            }
            if watch.has_stalled(&run.alpha)? {
                break 'passes;
            }
        }
    }
    Ok(Fit::new(sample, run.alpha, run.b, false))
}

struct Run<'a> {
    sample: Sample<'a>,
    c: f64,
    alpha: Vec<f64>,
    weights: Vec<f64>,
    b: f64,
}

impl Run<'_> {
    fn error(&self, row: usize) -> f64 {
        dot(&self.weights, self.sample.row(row)) - self.b - self.sample.y[row]
    }

    /// Optimises two alphas together, and says whether they moved.
    fn step(&mut self, i: usize, error_i: f64, j: usize) -> bool {
        let (y_i, y_j) = (self.sample.y[i], self.sample.y[j]);
        let (old_i, old_j) = (self.alpha[i], self.alpha[j]);
        let (low, high) = partner_range([old_i, old_j], y_i == y_j, self.c);
        let error_j = self.error(j);
        let products @ [ii, ij, jj] = pair_products(self.sample.row(i), self.sample.row(j));
        let (slope, curvature) = (y_j * (error_i - error_j), ii + jj - 2.0 * ij);
        // Duplicate rows have no curvature: the peak is at infinity, so the move goes to an end.
        let peak = old_j + slope / curvature.max(0.0).abs();
        let new_j = peak.min(high).max(low);
        let distance = (new_j - old_j).abs();
        if peak.is_nan() || distance < MIN_MOVE {
            // Rounding dust may still go to its bound: that leaves Σ alpha·y as near 0 as it was.
            if distance <= 2.0 * f64::EPSILON * self.c {
                self.alpha[j] = new_j;
            }
            return false;
        }
        let new_i = (old_i + y_i * y_j * (old_j - new_j)).clamp(0.0, self.c);
        let step = Step {
            alpha: [new_i, new_j],
            shift: [y_i * (new_i - old_i), y_j * (new_j - old_j)],
            error: [error_i, error_j],
            products,
        };
        self.b = step.threshold(self.b, self.c);
        for (side, row) in [i, j].into_iter().enumerate() {
            self.alpha[row] = step.alpha[side];
            self.sample.add_row(&mut self.weights, step.shift[side], row);
        }
        true
    }
}
