//! RBF sums over [`Indicators`] in f32, with no exponential.
//!
//! With c indicators in common, K = 2^bias(u) × 2^bias(v) × 2^(unit c). The second factor goes into
//! the weight, and the third is looked up by byte shuffles, a table for each of its four bytes.

use fearless_simd::prelude::*;

use super::coordinates::LINE;
use super::indicators::Indicators;
use crate::kernel::vector::load;
use crate::memory::Buffer;

/// A byte shuffle indexes this many entries.
const ENTRIES: usize = 16;
/// The table's greatest exponent. Factors further apart could underflow where K does not.
const MOST_EXPONENT: f64 = 40.0;

pub(crate) struct Lookup {
    tables: [[u8; ENTRIES]; 4],
    /// Times their sources' factors, in the order in which [`Lookup::add`] meets them.
    weights: Buffer<f32>,
}

impl Lookup {
    /// `weights` come with their sources' biases, and fill whole lines. An indicator in common adds `unit`
    /// to the exponent.
    #[inline(always)]
    pub fn new<S: Simd>(
        _: S,
        unit: f64,
        weights: impl Iterator<Item = (f64, f64)>,
        count: usize,
    ) -> Option<Self> {
        if unit * ENTRIES as f64 > MOST_EXPONENT {
            return None;
        }
        let powers: [f32; ENTRIES] =
            std::array::from_fn(|count| (unit * count as f64).exp2() as f32);
        let mut lookup = Self {
            tables: [0, 1, 2, 3].map(|byte| powers.map(|power| power.to_le_bytes()[byte])),
            weights: Buffer::zeros(count),
        };
        let (bytes, lanes) = (S::u8s::LEN, S::f32s::LEN);
        for (i, (weight, bias)) in weights.enumerate() {
            let (start, byte) = (i - i % bytes, i % bytes);
            let weight = weight as f32 * (bias as f32).exp2();
            lookup.weights[start + byte % 4 * lanes + byte / 4] =
                if weight.is_normal() { weight } else { 0.0 };
        }
        Some(lookup)
    }

    /// A query's sum over the sources `lanes`, before its own factor. `None` if a count is beyond
    /// the table.
    #[inline(always)]
    pub fn sum<S: Simd, T>(
        &self,
        simd: S,
        indicators: &Indicators,
        lanes: std::ops::Range<usize>,
        entries: &[(u32, T)],
    ) -> Option<f64> {
        let (fours, ones) = self.weights[lanes].as_chunks::<{ 4 * LINE }>();
        let (mut total, mut seen) = (S::f32s::splat(simd, 0.0), S::u8s::splat(simd, 0));
        for (i, weights) in fours.iter().enumerate() {
            let counts = indicators.counts::<T, { 4 * LINE }>(entries, i * 4 * LINE);
            total += self.add(simd, &counts, weights, &mut seen);
        }
        for (i, weights) in ones.chunks_exact(LINE).enumerate() {
            let counts = indicators.counts::<T, LINE>(entries, (fours.len() * 4 + i) * LINE);
            total += self.add(simd, &counts, weights, &mut seen);
        }
        (entries.len() < ENTRIES || usize::from(seen.reduce_max()) < ENTRIES)
            .then_some(total.reduce_sum().into())
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, counts: &[u8], weights: &[f32], seen: &mut S::u8s) -> S::f32s {
        let mut tables = [*seen; 4];
        for (table, bytes) in tables.iter_mut().zip(&self.tables) {
            *table = S::u8s::block_splat(fearless_simd::u8x16::from_slice(simd, bytes));
        }
        let mut sums = [S::f32s::splat(simd, 0.0); 4];
        for (counts, weights) in
            counts.chunks_exact(S::u8s::LEN).zip(weights.chunks_exact(S::u8s::LEN))
        {
            let counts = S::u8s::from_slice(simd, counts);
            *seen |= counts;
            let mut planes = [S::u16s::splat(simd, 0); 4];
            for (plane, table) in planes.iter_mut().zip(&tables) {
                *plane = table.swizzle_dyn_within_blocks(counts).bitcast();
            }
            // Each group of four counts now has its numbers' bytes in a 4 × 4 square: transpose it.
            let [a, b, c, d] = planes;
            let halves: [[S::u32s; 2]; 2] = [
                [((a & 0xff) | (b << 8)).bitcast(), ((c & 0xff) | (d << 8)).bitcast()],
                [((a >> 8) | (b & 0xff00)).bitcast(), ((c >> 8) | (d & 0xff00)).bitcast()],
            ];
            for (v, &[low, high]) in halves.iter().enumerate() {
                let first = S::f32s::from_bits((low & 0xffff) | (high << 16));
                let second = S::f32s::from_bits((low >> 16) | (high & 0xffff_0000));
                sums[v] = first.mul_add(load::<f32, S>(simd, weights, v), sums[v]);
                sums[v + 2] = second.mul_add(load::<f32, S>(simd, weights, v + 2), sums[v + 2]);
            }
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }
}
