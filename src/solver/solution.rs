//! What a solve comes to.

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Optimal,
    /// With [`Unit::Margin`](super::Unit::Margin): the margin is too small to tell from none.
    NoMargin,
    /// Rounding hides whether the gap is within the tolerance. It could show that for one this
    /// many times as large.
    Unprovable(f64),
    /// The search stopped short.
    Stalled,
    /// The caller's limit on steps was reached.
    StepLimit,
}

/// What is known of a solved [`Dual`](super::Dual), besides its variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solution {
    pub ending: Ending,
    /// The offset in f = Kβ - b.
    pub b: f64,
    /// With one group: an offset near `b` that leaves f above 0 for every variable that can rise,
    /// whatever the rounding.
    pub inclusive_b: f64,
    /// With two groups, half the distance between their offsets: the second's less the first's.
    pub margin: f64,
    pub objective: f64,
    /// The KKT gap, from the data. It is infinite if the sums overflowed.
    pub gap: f64,
    pub steps: u64,
    /// In multiply-adds.
    pub work: f64,
}
