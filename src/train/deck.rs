//! Seeded, stratified folds.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

/// Deals rows into folds, the same way for the same seed.
pub(crate) struct Deck(Xoshiro256PlusPlus);

impl Deck {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// The fold of each row, for rows laid out stratum by stratum. Every stratum, and the whole,
    /// is split as evenly as can be.
    pub fn deal(&mut self, strata: &[usize], folds: usize) -> Vec<u32> {
        let rows = strata.iter().sum();
        let mut hands: Vec<u32> = (0..folds as u32).cycle().take(rows).collect();
        let mut start = 0;
        for &size in strata {
            hands[start..start + size].shuffle(&mut self.0);
            start += size;
        }
        hands
    }
}
