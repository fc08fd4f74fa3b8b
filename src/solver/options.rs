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

impl SolverOptions {
    /// What is left of these after so many `steps`, and so much `work`.
    pub(super) fn after(&self, steps: u64, work: f64) -> Self {
        let patience = match self.patience {
            Patience::Work(most) => Patience::Work(most - work),
            patience => patience,
        };
        Self { patience, max_steps: self.max_steps.saturating_sub(steps), ..*self }
    }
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

impl Patience {
    pub(super) fn is_spent(self, work: f64) -> bool {
        matches!(self, Self::Work(most) if work > most)
    }
}
