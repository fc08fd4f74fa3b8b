//! Seeded, stratified folds.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// The folds behind probabilities.
pub(crate) const CALIBRATION_FOLDS: usize = 5;

/// Deals rows into [`CALIBRATION_FOLDS`] folds. It is called on the caller's thread, once per pair
/// of classes in pair order, with the two classes' sizes (for regression, once with the number of
/// rows), and returns the fold of each row: the earlier class's rows in input order, then the
/// later's.
pub(crate) type FoldSource<'a> = dyn FnMut(&[usize]) -> Vec<u32> + 'a;

/// Deals rows into folds, the same way for the same seed.
pub(crate) struct Stratifier(Xoshiro256PlusPlus);

impl Stratifier {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// The fold of each row, for rows laid out stratum by stratum. Every stratum, and the whole,
    /// is split as evenly as can be.
    pub fn deal(&mut self, strata: &[usize], folds: usize) -> Vec<u32> {
        let rows = strata.iter().sum();
        let mut folds_of_rows: Vec<u32> = (0..folds as u32).cycle().take(rows).collect();
        let mut start = 0;
        for &size in strata {
            folds_of_rows[start..start + size].shuffle(&mut self.0);
            start += size;
        }
        folds_of_rows
    }
}
