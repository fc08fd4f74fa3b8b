//! Which of the methods suit a problem.

use crate::kernel::Points;
use crate::solver::dual::{Dual, Variable};

/// Rows are tall with this many of them for each slot, and no more slots than this.
const TALL: usize = 32;
const WIDEST: usize = 1024;
/// The general solver is slow only with many support vectors, and there are about twice as many as
/// rows of the smaller class, at most. So that class must have this many rows, if they are tall,
const LEAST_TALL: usize = 4000;
/// and this many if not.
const LEAST_WIDE: usize = 400;
/// In few dimensions, the passes of coordinate descent grow as C times a row's squared length.
/// Beyond this, they cost more than the other methods.
const STIFFEST: f64 = 4.0;

/// Those to try, in this order.
pub(super) struct Methods {
    pub descent: bool,
    pub newton: bool,
}

impl Methods {
    /// `None` if the general solver is as quick, or the variables need not just sum to zero.
    pub fn that_suit(points: &Points<f32>, dual: &Dual) -> Option<Self> {
        let (rows, width) = (dual.rows.len(), points.coordinates.width);
        let is_tall = width <= WIDEST && rows >= TALL * width;
        let least = match (is_tall, points.coordinates.indicator) {
            // The general solver counts indicators as bytes, four to a lane.
            (true, Some(_)) => 4 * LEAST_TALL,
            (true, None) => LEAST_TALL,
            (false, _) => LEAST_WIDE,
        };
        let has_enough =
            |side: fn(&&Variable) -> bool| dual.variables.iter().filter(side).nth(least).is_some();
        let sums_to_zero = dual.groups() == 1 && dual.to_fill == 0.0;
        if !(sums_to_zero && has_enough(|v| v.low < 0.0) && has_enough(|v| v.high > 0.0)) {
            return None;
        }
        // Factoring a Hessian then costs less than a pass over the rows.
        let is_narrow = is_tall && width.pow(3) / rows <= points.coordinates.cost;
        let stiffness = |(&id, v): (&u32, &Variable)| (v.high - v.low) * points.squared_length(id);
        let is_stiff = || {
            let total: f64 = dual.rows.iter().zip(&dual.variables).map(stiffness).sum();
            width <= WIDEST && total > STIFFEST * rows as f64
        };
        let descent = !(is_narrow || is_stiff());
        (descent || is_tall).then_some(Self { descent, newton: is_tall })
    }
}
