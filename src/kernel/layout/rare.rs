//! An inverted index of the slots that too few points have to be worth a line in a panel.

use super::points::Points;
use crate::kernel::vector::Real;
use crate::memory::Buffer;

/// The rare entries of one chunk of sources, in buckets by slot. Its size follows the number of
/// entries, however wide the data is.
#[derive(Default)]
pub(crate) struct RareIndex<T> {
    /// Where each bucket starts; their number is a power of two.
    starts: Buffer<u32>,
    entries: Buffer<Entry<T>>,
}

#[derive(Clone, Copy, Default)]
struct Entry<T> {
    slot: u32,
    lane: u32,
    x: T,
}

impl<T: Real> RareIndex<T> {
    pub fn new(points: &Points<T>, sources: &[u32]) -> Self {
        let coordinates = points.coordinates;
        if coordinates.common == coordinates.width {
            return Self::default();
        }
        let rare = || {
            (0..).zip(sources).flat_map(|(lane, &source)| {
                let entries = points.sparse(source)[1]
                    .iter()
                    .filter(|entry| entry.0 as usize >= coordinates.common);
                entries.map(move |&(slot, x)| Entry { slot, lane, x })
            })
        };
        let count = rare().count();
        let buckets = (4 * count).min(coordinates.width).next_power_of_two();
        let mut starts = Buffer::<u32>::zeros(buckets + 1);
        rare().for_each(|entry| starts[entry.slot as usize & (buckets - 1)] += 1);
        for bucket in 1..=buckets {
            starts[bucket] += starts[bucket - 1];
        }
        let mut entries = Buffer::filled(Entry::default(), count);
        rare().for_each(|entry| {
            let start = &mut starts[entry.slot as usize & (buckets - 1)];
            *start -= 1;
            entries[*start as usize] = entry;
        });
        Self { starts, entries }
    }

    /// Adds a query's `rare` entries' share of its dot product with each source.
    #[inline(always)]
    pub fn add_products(&self, rare: &[(u32, T)], out: &mut [T]) {
        for &(slot, x) in rare {
            let bucket = slot as usize & (self.starts.len() - 2);
            let range = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
            for entry in &self.entries[range] {
                if entry.slot == slot {
                    out[entry.lane as usize] += x * entry.x;
                }
            }
        }
    }
}
