//! A fuzzer's bytes as choices.
#![allow(dead_code, reason = "each fuzz target uses its own part")]

/// Choices drawn from the input; all zero once it is used up.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn of<T: Clone>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()].clone()
    }

    /// Mostly `usual`, and otherwise a number at the edge of some range.
    pub fn real(&mut self, usual: f64) -> f64 {
        let edges = [0.0, -1.0, 1.0, 1e-6, 1e6, 1e-300, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
        edges.get(usize::from(!self.byte()) / 4).map_or(usual, |&edge| edge)
    }
}
