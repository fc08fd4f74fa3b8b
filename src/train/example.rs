//! The rows of one decision function, with their labels and weights.

/// One row of a problem with a single decision function.
#[derive(Clone, Copy)]
pub(crate) struct Example {
    pub id: u32,
    /// A regression target; -1 or +1 for a pair's earlier or later class, earlier rows first.
    pub target: f64,
    pub weight: f64,
}

/// The greatest nu that nu-SVC can meet on two classes of these total weights.
pub(crate) fn greatest_nu([earlier, later]: [f64; 2]) -> f64 {
    2.0 * earlier.min(later) / (earlier + later)
}

/// The total weight of the earlier class, and of the later one.
pub(super) fn class_weights(examples: &[Example]) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| examples.iter().filter(|e| e.target == sign).map(|e| e.weight).sum())
}
