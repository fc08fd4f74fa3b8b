//! What a caller asks of a solve.

#[derive(Clone, Copy)]
pub(crate) struct SolverOptions {
    /// The largest KKT gap that counts as converged.
    pub tolerance: f64,
    pub unit: Unit,
    pub shrinking: bool,
    pub patience: Patience,
    pub max_steps: u64,
}

/// What the tolerance is a share of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    One,
    /// [`margin`](super::Solution::margin) where that is below 1, or a millionth of it where that
    /// is above.
    Margin,
    /// [`b`](super::Solution::b) where that is below 1.
    Offset,
}

/// How long a caller will wait.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Patience {
    /// While there is hope.
    Full,
    /// As `Full`, but not for a thin margin that is slow to find.
    WideMargin,
    /// As `Full`, for at most this many multiply-adds.
    Work(f64),
}
