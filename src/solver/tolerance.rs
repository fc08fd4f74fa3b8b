//! The KKT gap to reach, for problems whose own scale only the solution shows.

use super::dual::Dual;
use super::options::Unit;
use super::scale::KernelScale;
use super::solution::Solution;
use super::submatrix::SubmatrixF64;

/// With features of ordinary size, a smaller [`Solution::margin`] cannot be told from none.
const LEAST_MARGIN: f64 = 1e-8;

pub(super) struct Tolerance<'a> {
    /// The gap to reach, as far as is known.
    pub gap: f64,
    asked: f64,
    unit: Unit,
    in_f64: SubmatrixF64<'a>,
    /// The mean size of a variable.
    mean_beta: f64,
    /// The least margin or offset that is told from zero.
    least: Option<f64>,
}

impl<'a> Tolerance<'a> {
    pub fn new(asked: f64, unit: Unit, in_f64: SubmatrixF64<'a>, dual: &Dual) -> Self {
        let gap = if unit == Unit::Offset { asked * dual.to_fill.min(1.0) } else { asked };
        let mean_beta = dual.to_fill / dual.rows.len() as f64;
        Self { gap, asked, unit, in_f64, mean_beta, least: None }
    }

    /// Adapts to a checked `solution`. Returns false if that has no margin.
    pub fn follow(&mut self, solution: &Solution) -> bool {
        let Solution { b, margin, gap, .. } = *solution;
        let unit = match self.unit {
            Unit::One => 1.0,
            Unit::Offset if b.abs() >= 1.0 => 1.0,
            Unit::Offset => {
                // That of rows which are all orthogonal.
                let SubmatrixF64 { gram, rows } = self.in_f64;
                let orthogonal = || self.mean_beta * KernelScale::of(gram, rows).variance;
                b.abs().max(*self.least.get_or_insert_with(orthogonal)).min(1.0)
            }
            Unit::Margin => {
                // Margins go as the square of the features' scale, which the first check shows.
                let size = gap + margin.abs();
                let least = *self.least.get_or_insert(LEAST_MARGIN * (1e3 * size).min(1.0));
                if margin + gap <= least || margin <= least && gap <= self.asked * least {
                    return false;
                }
                margin.clamp(least, 1.0).max(1e-6 * margin)
            }
        };
        self.gap = self.asked * unit;
        true
    }
}
