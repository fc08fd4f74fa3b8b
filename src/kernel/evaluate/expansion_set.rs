//! Several kernel expansions over the same sources, which share each kernel value.

use fearless_simd::dispatch;

use super::gram::Gram;
use crate::data::Rows;
use crate::error::Result;
use crate::kernel::index::Id;
use crate::kernel::layout::{Coordinates, Panels, Points};
use crate::kernel::terms::Terms;
use crate::kernel::vector::simd;
use crate::memory::{self, Buffer, Few};
use crate::threads::Threads;

/// The most queries that meet the sources together, across the vector lanes.
pub(crate) const BATCH: usize = 48;
/// The numbers of a batch's points.
pub(crate) const BATCH_POINTS: [u32; BATCH] = {
    let (mut places, mut i) = ([0; BATCH], 0);
    while i < BATCH {
        (places[i], i) = (i as u32, i + 1);
    }
    places
};
/// Kernel values are made for this many sources at a time,
const GROUP: usize = 256;
/// and summed for this many, which keeps them in the first-level cache.
const STRETCH: usize = 64;

pub(crate) struct ExpansionSet {
    groups: Vec<Panels<f64>>,
    stretches: Vec<Stretch>,
    sums: usize,
}

/// The terms whose sources lie in one stretch.
#[derive(Clone, Default)]
struct Stretch {
    /// A source's place in the stretch, and its weight.
    terms: Vec<(u8, f64)>,
    /// Each sum that has any, and how many.
    runs: Vec<(usize, usize)>,
}

impl ExpansionSet {
    /// Each of `sums` lists its sources among `rows`, in any order, and their weights.
    pub fn new<'a>(
        coordinates: &Coordinates,
        rows: &Rows,
        sums: impl ExactSizeIterator<Item = (&'a [u32], &'a [f64])> + Clone,
    ) -> Self {
        let mut is_used = vec![false; rows.len()];
        sums.clone().flat_map(|sum| sum.0).for_each(|&id| is_used[id as usize] = true);
        let (mut sources, mut places) = (Vec::new(), vec![0; rows.len()]);
        for id in (0..rows.len()).filter(|&id| is_used[id]) {
            places[id] = sources.len();
            sources.push(id as u32);
        }
        // A term and at worst a run for each, in vectors that double.
        memory::claim(64 * sums.clone().map(|sum| sum.0.len()).sum::<usize>());
        let mut stretches = vec![Stretch::default(); sources.len().div_ceil(STRETCH)];
        for (sum, (ids, weights)) in sums.clone().enumerate() {
            for (&id, &weight) in ids.iter().zip(weights) {
                let place = places[id as usize];
                let Stretch { terms, runs } = &mut stretches[place / STRETCH];
                terms.push(((place % STRETCH) as u8, weight));
                match runs.last_mut() {
                    Some((last, count)) if *last == sum => *count += 1,
                    _ => runs.push((sum, 1)),
                }
            }
        }
        let groups =
            sources.chunks(GROUP).map(|ids| Panels::of_rows(coordinates, rows, ids)).collect();
        Self { groups, stretches, sums: sums.len() }
    }

    /// Writes every sum at each of up to [`BATCH`] queries, query by query. `rows` are those that
    /// the sources came from.
    pub fn sums(&self, rows: &Rows, points: &Points<f64>, queries: &[u32], out: &mut [f64]) {
        if queries.len() > BATCH / 6 {
            return self.sums_across::<BATCH>(rows, points, queries, out);
        }
        for (&query, out) in queries.iter().zip(out.chunks_mut(self.sums.max(1))) {
            self.sums_across::<1>(rows, points, &[query], out);
        }
    }

    fn sums_across<const N: usize>(
        &self,
        rows: &Rows,
        points: &Points<f64>,
        queries: &[u32],
        out: &mut [f64],
    ) {
        let mut sums = Few::<[f64; N], 3>::zeros(self.sums);
        let mut values =
            Few::<f64, STRETCH>::zeros(N * self.groups.first().map_or(0, Panels::stride));
        let mut by_source = [[0.0; N]; STRETCH];
        for (group, stretches) in self.groups.iter().zip(self.stretches.chunks(GROUP / STRETCH)) {
            let mut by_query = values.chunks_exact_mut(group.stride());
            let mut by_query = [(); N].map(|()| by_query.next().unwrap_or_default());
            group.values(rows, points, queries, &mut by_query);
            let sums = &mut sums[..];
            dispatch!(simd::level(), _simd => {
                for (s, stretch) in stretches.iter().enumerate() {
                    for (query, values) in by_query.iter().enumerate() {
                        for (source, &value) in by_source.iter_mut().zip(&values[s * STRETCH..]) {
                            source[query] = value;
                        }
                    }
                    stretch.add(&by_source, sums);
                }
            });
        }
        for (query, out) in out.chunks_mut(self.sums.max(1)).enumerate() {
            out.iter_mut().zip(&*sums).for_each(|(out, sums)| *out = sums[query]);
        }
    }
}

impl Stretch {
    #[inline(always)]
    fn add<const N: usize>(&self, values: &[[f64; N]; STRETCH], sums: &mut [[f64; N]]) {
        let mut terms = self.terms.iter();
        for &(sum, count) in &self.runs {
            // A copy, which stays in registers.
            let mut own = sums[sum];
            for &(source, weight) in terms.by_ref().take(count) {
                for (own, value) in own.iter_mut().zip(&values[usize::from(source) % STRETCH]) {
                    *own += weight * value;
                }
            }
            sums[sum] = own;
        }
    }
}

impl Gram<'_> {
    /// Each of `sums` at every row, row by row.
    pub fn sums_of_each(&self, sums: &[Terms], threads: Threads) -> Result<Buffer<f64>> {
        let lists = sums.iter().map(|terms| (&terms.ids[..], &terms.weights[..]));
        let (set, ids) =
            (ExpansionSet::new(self.coordinates, self.sources, lists), u32::all(self.rows.len()));
        let mut out = Buffer::zeros(ids.len() * sums.len());
        threads.pieces(&mut out, BATCH * sums.len().max(1), |start, out| {
            if threads.control.check_cancelled().is_ok() {
                let queries = &ids[start / sums.len()..][..out.len() / sums.len()];
                let points = Points::new(self.coordinates, self.rows, Some(queries));
                set.sums(self.sources, &points, &BATCH_POINTS[..queries.len()], out);
            }
        });
        threads.control.check_cancelled()?;
        Ok(out)
    }
}
