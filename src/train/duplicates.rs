//! Repeated rows, which train as one row with their weights added.

use std::collections::HashMap;

use super::example::Example;
use crate::data::{Rows, StoredRow};
use crate::kernel::{Id, Place};
use crate::memory::Buffer;

const UNIQUE: u32 = u32::MAX;
/// With fewer rows or repeats than this, merging saves less than it costs.
const LEAST_ROWS: usize = 1000;
const LEAST_SHARE: f64 = 0.03;

/// For each row that is repeated, the first row like it.
pub(crate) struct Duplicates(Vec<u32>);

/// Examples with no two alike.
pub(crate) struct Merged {
    pub examples: Buffer<Example>,
    /// Which of them each of the original examples went into.
    pub places: Vec<Place>,
}

impl Duplicates {
    /// `None` if there are too few. It may miss some, which costs only time.
    pub fn find(rows: &Rows) -> Option<Self> {
        const PROBES: usize = 8;
        if rows.len() < LEAST_ROWS {
            return None;
        }
        let bits = (2 * rows.len()).next_power_of_two().ilog2();
        let mut table = Buffer::filled((0, UNIQUE), (1 << bits) + PROBES);
        let (mut firsts, mut repeats) = (vec![UNIQUE; rows.len()], 0);
        for (i, row) in rows.stored_rows().enumerate() {
            let hash = hash(row);
            for (seen, first) in &mut table[(hash >> (u32::BITS - bits)) as usize..][..PROBES] {
                if *first == UNIQUE {
                    (*seen, *first) = (hash, i as u32);
                    break;
                } else if *seen == hash && rows.stored_row(*first as usize) == row {
                    (firsts[i], firsts[*first as usize]) = (*first, *first);
                    repeats += 1;
                    break;
                }
            }
        }
        (f64::from(repeats) >= LEAST_SHARE * rows.len() as f64).then_some(Self(firsts))
    }

    /// Merges the examples that have the same row and target, keeping their order.
    pub fn merge(&self, examples: &[Example]) -> Merged {
        let mut merged: Buffer<Example> = Buffer::with_capacity(examples.len());
        let mut seen = HashMap::new();
        let place = |example: &Example| {
            let next = merged.len();
            let place = match self.0[example.id as usize] {
                UNIQUE => next,
                first => *seen.entry((first, example.target.to_bits())).or_insert(next),
            };
            match merged.get_mut(place) {
                Some(duplicate) => duplicate.weight += example.weight,
                None => merged.push(*example),
            }
            Place::new(place)
        };
        let places = examples.iter().map(place).collect();
        Merged { examples: merged, places }
    }
}

/// Of at most 32 entries, spread over the row.
fn hash(row: StoredRow) -> u32 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let entry = |i: usize| {
        let (column, value) = row.entry(i);
        value.to_bits() ^ row.columns.map_or(0, |_| column.into())
    };
    let sample = (0..row.len()).step_by(row.len().div_ceil(32).max(1));
    (sample.map(entry).fold(row.len() as u64, mix) >> 32) as u32
}
