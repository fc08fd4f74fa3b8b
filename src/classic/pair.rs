//! The two formulas for a pair of rows i and j that both algorithms share.

use super::problem::is_free;

/// The lowest and highest alpha of j that keep Σ alpha·y, and both alphas within 0 to `c`.
#[inline]
pub(super) fn partner_range([i, j]: [f64; 2], same_class: bool, c: f64) -> (f64, f64) {
    if same_class {
        let sum = i + j;
        if sum > c { (sum - c, c) } else { (0.0, sum) }
    } else {
        let lead = i - j;
        if lead > 0.0 { (0.0, c - lead) } else { (-lead, c) }
    }
}

/// A step of a pair. Arrays hold i, then j.
pub(super) struct Step {
    /// The alphas after it.
    pub(super) alpha: [f64; 2],
    /// The changes in alpha·y.
    pub(super) shift: [f64; 2],
    /// f(x) − y before it.
    pub(super) error: [f64; 2],
    /// i·i, i·j and j·j.
    pub(super) products: [f64; 3],
}

impl Step {
    /// The new b: it puts a free row of the pair on its margin, or else lies between the two.
    #[inline]
    pub(super) fn threshold(&self, b: f64, c: f64) -> f64 {
        let ([shift_i, shift_j], [ii, ij, jj]) = (self.shift, self.products);
        let for_i = b + self.error[0] + shift_i * ii + shift_j * ij;
        let for_j = b + self.error[1] + shift_i * ij + shift_j * jj;
        if is_free(self.alpha[0], c) {
            for_i
        } else if is_free(self.alpha[1], c) {
            for_j
        } else {
            (for_i + for_j) / 2.0
        }
    }
}
