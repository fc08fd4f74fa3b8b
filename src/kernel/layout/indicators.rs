//! Sources whose values are all 0 or one other number, a byte each: a dot product is then a count.

use super::coordinates::LINE;
use super::points::Points;
use crate::kernel::vector::Real;
use crate::memory::Buffer;

/// For each common slot, a 1 for every source that has it.
pub(crate) struct Indicators {
    lines: Buffer<u8>,
    stride: usize,
}

impl Indicators {
    pub fn new<T: Real>(points: &Points<T>, sources: &[u32]) -> Self {
        // An odd number of cache lines, so that the slots spread over all of the cache's sets.
        let stride = (sources.len().div_ceil(LINE) | 1) * LINE;
        let mut lines = Buffer::zeros(stride * points.coordinates.common);
        for (lane, &source) in sources.iter().enumerate() {
            let entries = points.sparse(source).into_iter().flatten();
            for &(slot, _) in entries.filter(|entry| (entry.0 as usize) < points.coordinates.common)
            {
                lines[slot as usize * stride + lane] = 1;
            }
        }
        Self { lines, stride }
    }

    /// Writes `bias(u) + bias(v) + u·v` over the common slots, for one query.
    #[inline(always)]
    pub fn products<T: Real>(&self, biases: &[T], points: &Points<T>, query: u32, out: &mut [T]) {
        let done = self.count::<T, { 4 * LINE }>(biases, points, query, out, 0);
        self.count::<T, LINE>(biases, points, query, out, done);
        // What could not be counted: a value that no source has, or more entries than a byte holds.
        let coordinates = points.coordinates;
        for &(slot, x) in
            points.sparse(query)[1].iter().filter(|entry| (entry.0 as usize) < coordinates.common)
        {
            let product = x * T::of(coordinates.indicator_at(slot));
            for (sum, &indicator) in out.iter_mut().zip(&self.lines[slot as usize * self.stride..])
            {
                *sum += product * T::from(indicator);
            }
        }
    }

    /// How many of `entries` each of the `N` sources from `at` has too.
    #[inline(always)]
    pub fn counts<T, const N: usize>(&self, entries: &[(u32, T)], at: usize) -> [u8; N] {
        let lines = &self.lines[at..];
        let mut counts = [0u8; N];
        for &(slot, _) in entries {
            let line = &lines[slot as usize * self.stride..][..N];
            for lane in 0..N {
                counts[lane] = counts[lane].wrapping_add(line[lane]);
            }
        }
        counts
    }

    /// Goes through `out` from `at`, `N` sources at a time, and returns where it had to stop.
    #[inline(always)]
    fn count<T: Real, const N: usize>(
        &self,
        biases: &[T],
        points: &Points<T>,
        query: u32,
        out: &mut [T],
        mut at: usize,
    ) -> usize {
        let bias = points.bias(query);
        let unit = T::of(points.coordinates.indicator_product::<T>());
        let entries = points.sparse(query)[0];
        while let Some(out) = out.get_mut(at..at + N) {
            let counts = self.counts::<T, N>(entries, at);
            for ((out, &own), count) in out.iter_mut().zip(&biases[at..at + N]).zip(counts) {
                *out = own + bias + unit * T::from(count);
            }
            at += N;
        }
        at
    }
}
