//! What training one decision function comes to.

use crate::kernel::Terms;
use crate::solver::Ending;

/// One trained decision function.
pub(crate) struct Machine {
    /// The support vectors' rows and coefficients, in the examples' order.
    pub terms: Terms,
    /// In the units of the decision function, as `report` is.
    pub gap: f64,
    pub report: SolveReport,
    /// The C and the nu at which it is optimal, where its task has them.
    pub c: f64,
    pub nu: f64,
    /// These three are those of its [`Solution`](crate::solver::Solution).
    pub ending: Ending,
    pub inclusive_b: f64,
    pub work: f64,
}

/// What solving one problem came to, after nu-SVC's rescaling.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "libsvm"), allow(dead_code, reason = "for LIBSVM's face"))]
pub(crate) struct SolveReport {
    /// Whether this was a fold behind probabilities.
    pub held_out: bool,
    pub rows: usize,
    pub steps: u64,
    /// The maximised dual.
    pub objective: f64,
    pub b: f64,
    /// nu-SVC: the margin r, so that the equivalent C is 1 / r. nu-SVR: minus the tube.
    pub margin: f64,
    /// The sum of the coefficients' sizes.
    pub total: f64,
    pub support_vectors: usize,
    pub at_bound: usize,
}
