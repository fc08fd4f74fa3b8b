//! Stored rows of the kernel matrix, for variables that move again and again.
//!
//! A row that finds no room is computed each time and used in the same way, so that no result
//! depends on what other threads have stored.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::memory::{CacheMemory, Line};
use crate::error::Result;
use crate::kernel::evaluate::GramIn;
use crate::kernel::index::Id;
use crate::kernel::layout::{Panels, TILE};
use crate::kernel::vector::{load, simd};
use crate::memory::{self, Buffer};
use crate::threads::Threads;

/// Rows are summed this many at a time in f32 before the sum is carried to f64.
const RUN: usize = 16;
/// Columns are read or skipped, and shared among threads, this many at a time.
pub(crate) const SPAN_UNIT: usize = 64;
/// Missing rows are computed together, up to this many values at a time.
const BATCH_VALUES: usize = 1 << 21;

/// Part of the kernel matrix, filled in a line at a time as its lines are needed.
pub(crate) struct Cache {
    /// The row of each line.
    ids: Vec<u32>,
    /// The columns.
    panels: Panels<f32>,
    lines: Buffer<OnceLock<Line>>,
    memory: Arc<CacheMemory>,
}

impl Cache {
    pub fn new(
        matrix: &GramIn<f32>,
        memory: &Arc<CacheMemory>,
        ids: Vec<u32>,
        columns: &[u32],
        threads: Threads,
    ) -> Self {
        // About one row in eight is a support vector, in problems that are worth a cache.
        memory.expect(ids.len() / 8 * columns.len() * size_of::<f32>());
        memory::claim(size_of_val(&ids[..]) + size_of_val(columns));
        Self {
            panels: Panels::new(matrix.points, columns, threads),
            lines: ids.iter().map(|_| OnceLock::new()).collect(),
            ids,
            memory: memory.clone(),
        }
    }

    /// The columns, with their padding.
    pub fn stride(&self) -> usize {
        self.panels.stride()
    }

    /// The row of the line at `position`.
    pub fn id(&self, position: usize) -> u32 {
        self.ids[position]
    }

    pub fn stored(&self, position: u32) -> Option<&[f32]> {
        self.lines[position as usize].get().map(|line| &line[..])
    }

    /// A line, stored whatever the room: for a cache no larger than a block's own matrix.
    pub fn line(&self, matrix: &GramIn<f32>, position: usize) -> &[f32] {
        self.lines[position].get_or_init(|| {
            let mut line = self.memory.take(self.panels.stride());
            let query = &self.ids[position..=position];
            self.panels.values(matrix.gram.sources, matrix.points, query, &mut [&mut line]);
            line
        })
    }

    /// The sum of the rows at `positions` times their `weights`, in the columns `spans`.
    pub fn sums(
        &self,
        matrix: &GramIn<f32>,
        positions: &[u32],
        weights: &[f64],
        spans: &[Range<usize>],
        threads: Threads,
    ) -> Result<Buffer<f64>> {
        let stride = self.panels.stride();
        let mut sums = Buffer::zeros(stride);
        let batch = self.batch();
        for (positions, weights) in positions.chunks(batch).zip(weights.chunks(batch)) {
            threads.control.check_cancelled()?;
            let unstored = self.compute_missing(matrix, positions, threads);
            let passing = |position| unstored.binary_search_by_key(&position, |line| line.0).ok();
            let row = |&p: &u32| self.stored(p).or_else(|| passing(p).map(|i| &unstored[i].1[..]));
            let rows: Vec<&[f32]> = positions.iter().filter_map(row).collect();
            for span in spans {
                // Long pieces, because reading rows from memory is fastest in long stretches.
                let size = threads.share(span.len(), 4 * rows.len()).next_multiple_of(SPAN_UNIT);
                threads.pieces(&mut sums[span.clone()], size, |start, sums| {
                    let start = span.start + start;
                    dispatch!(simd::level(), simd => add_rows(simd, &rows, weights, start, sums));
                });
            }
            unstored.into_iter().for_each(|line| self.memory.give_back(line.1));
        }
        Ok(sums)
    }

    /// Stores every line, or as many as there is room for.
    pub fn store_all(&self, matrix: &GramIn<f32>, threads: Threads) -> Result<()> {
        for positions in u32::all(self.lines.len()).chunks(self.batch()) {
            threads.control.check_cancelled()?;
            let unstored = self.compute_missing(matrix, positions, threads);
            unstored.into_iter().for_each(|line| self.memory.give_back(line.1));
        }
        Ok(())
    }

    /// The lines computed at a time: whole runs, and whole tiles.
    fn batch(&self) -> usize {
        (BATCH_VALUES / self.stride()).max(1).next_multiple_of(3 * RUN)
    }

    /// Computes the rows among `positions` that are not stored, and returns those that found no
    /// room, in order of position.
    fn compute_missing(
        &self,
        matrix: &GramIn<f32>,
        positions: &[u32],
        threads: Threads,
    ) -> Vec<(u32, Line)> {
        let mut missing: Vec<u32> =
            positions.iter().copied().filter(|&p| self.stored(p).is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        let stride = self.panels.stride();
        let mut lines: Vec<Line> = missing.iter().map(|_| Line::default()).collect();
        let size = threads.share(missing.len(), stride * matrix.gram.cost()).next_multiple_of(TILE);
        threads.pieces(&mut lines, size, |start, lines| {
            let queries: Vec<u32> =
                missing[start..][..lines.len()].iter().map(|&p| self.ids[p as usize]).collect();
            lines.fill_with(|| self.memory.take(stride));
            let mut rows: Vec<&mut [f32]> = lines.iter_mut().map(|line| &mut line[..]).collect();
            self.panels.values(matrix.gram.sources, matrix.points, &queries, &mut rows);
        });
        let mut unstored = Vec::new();
        for (position, mut line) in missing.into_iter().zip(lines) {
            if !self.memory.admit(&mut line) {
                unstored.push((position, line));
            } else if let Err(same) = self.lines[position as usize].set(line) {
                self.memory.give_back(same);
            }
        }
        unstored
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        for line in self.lines.iter_mut().filter_map(OnceLock::take) {
            self.memory.give_back(line);
        }
    }
}

/// Adds the weighted `rows`, from column `start`, to `sums`.
#[inline(always)]
fn add_rows<S: Simd>(simd: S, rows: &[&[f32]], weights: &[f64], start: usize, sums: &mut [f64]) {
    let (lanes, len) = (S::f32s::LEN, sums.len());
    let mut partial = Buffer::<f32>::zeros(len);
    let partial = &mut partial[..len];
    for (rows, weights) in rows.chunks(RUN).zip(weights.chunks(RUN)) {
        for (rows, weights) in rows.chunks(4).zip(weights.chunks(4)) {
            let row = |r: usize| rows[r.min(rows.len() - 1)][start..][..len].chunks_exact(lanes);
            let weight = |r: usize| weights.get(r).map_or(0.0, |&weight| weight as f32);
            let weights = [weight(0), weight(1), weight(2), weight(3)];
            let columns = row(0).zip(row(1)).zip(row(2).zip(row(3)));
            for (partial, ((a, b), (c, d))) in partial.chunks_exact_mut(lanes).zip(columns) {
                let mut sum = load::<f32, S>(simd, partial, 0);
                sum = load::<f32, S>(simd, a, 0).mul_add(weights[0], sum);
                sum = load::<f32, S>(simd, b, 0).mul_add(weights[1], sum);
                sum = load::<f32, S>(simd, c, 0).mul_add(weights[2], sum);
                sum = load::<f32, S>(simd, d, 0).mul_add(weights[3], sum);
                sum.store_slice(partial);
            }
        }
        for (sum, partial) in sums.iter_mut().zip(partial.iter_mut()) {
            *sum += f64::from(std::mem::take(partial));
        }
    }
}
