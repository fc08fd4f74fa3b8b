//! Stored rows of the kernel matrix, for variables that move again and again.
//!
//! A row that finds no room is computed each time and used in the same way, so that no result
//! depends on what other threads have stored.

use std::sync::{Arc, Mutex, OnceLock};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::panels::TILE;
use super::{Aligned, Panels, View, load, simd};
use crate::Result;
use crate::threads::{Threads, lock};

/// Rows are summed this many at a time in f32 before the sum is carried to f64.
const RUN: usize = 16;
/// Missing rows are computed together, up to this many values at a time.
const BATCH_VALUES: usize = 1 << 21;

/// The memory that all caches of one matrix draw on.
pub(super) struct Pool(Mutex<Stock>);

struct Stock {
    /// The bytes that may yet be stored.
    room: usize,
    /// Buffers that caches have handed back. Fresh memory costs as much as filling it.
    spare: Vec<Aligned<f32>>,
}

impl Pool {
    pub fn new(room: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Stock {
            room,
            spare: Vec::new(),
        })))
    }

    /// A buffer, and whether there is room to keep it. If so, its bytes are now counted.
    fn take(&self, len: usize) -> (Aligned<f32>, bool) {
        let mut stock = lock(&self.0);
        let mut buffer = stock.spare.pop().unwrap_or_default();
        let bytes = buffer.capacity_for(len) * size_of::<f32>();
        let has_room = stock.room >= bytes;
        stock.room -= if has_room { bytes } else { 0 };
        drop(stock);
        buffer.reuse(len);
        (buffer, has_room)
    }

    fn give_back(&self, buffers: impl Iterator<Item = (Aligned<f32>, bool)>) {
        let mut stock = lock(&self.0);
        for (buffer, was_counted) in buffers {
            stock.room += usize::from(was_counted) * buffer.capacity_for(0) * size_of::<f32>();
            stock.spare.push(buffer);
        }
    }
}

/// The square of the kernel matrix that some rows span, filled in as its rows are needed. It is
/// indexed by position among those rows.
pub(crate) struct Cache {
    ids: Vec<u32>,
    panels: Panels<f32>,
    /// Each with whether the pool has counted it.
    lines: Vec<OnceLock<(Aligned<f32>, bool)>>,
    pool: Arc<Pool>,
}

impl Cache {
    pub fn new(view: &View<f32>, ids: Vec<u32>, threads: Threads) -> Self {
        Self {
            panels: Panels::new(view.points, &ids, threads),
            lines: ids.iter().map(|_| OnceLock::new()).collect(),
            ids,
            pool: view.gram.pool.clone(),
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    fn stored(&self, position: u32) -> Option<&[f32]> {
        self.lines[position as usize].get().map(|line| &line.0[..])
    }

    /// A row, stored whatever the room: for a cache no larger than a block's own matrix.
    pub fn row(&self, view: &View<f32>, position: usize) -> &[f32] {
        let line = self.lines[position].get_or_init(|| {
            let mut line = self.pool.take(self.panels.stride());
            let target = &self.ids[position..=position];
            self.panels
                .values(view.gram.sources, view.points, target, &mut [&mut line.0]);
            line
        });
        &line.0
    }

    /// The sum of the rows at `positions` times their `weights`.
    pub fn sums(
        &self,
        view: &View<f32>,
        positions: &[u32],
        weights: &[f64],
        threads: Threads,
    ) -> Result<Vec<f64>> {
        let stride = self.panels.stride();
        let mut sums = vec![0.0; stride];
        let batch = (BATCH_VALUES / stride).max(1).next_multiple_of(3 * RUN);
        for (positions, weights) in positions.chunks(batch).zip(weights.chunks(batch)) {
            threads.control.check_cancelled()?;
            let unstored = self.compute_missing(view, positions, threads);
            let passing = |position| unstored.binary_search_by_key(&position, |line| line.0).ok();
            let row = |&p: &u32| {
                self.stored(p)
                    .or_else(|| passing(p).map(|i| &unstored[i].1[..]))
            };
            let rows: Vec<&[f32]> = positions.iter().filter_map(row).collect();
            // Long pieces, because reading rows from memory is fastest in long stretches.
            let size = threads.share(stride, 4 * rows.len()).next_multiple_of(64);
            threads.pieces(&mut sums, size, |start, sums| {
                dispatch!(simd::level(), simd => add_rows(simd, &rows, weights, start, sums));
            });
            self.pool
                .give_back(unstored.into_iter().map(|line| (line.1, false)));
        }
        Ok(sums)
    }

    /// Computes the rows among `positions` that are not stored, and returns those that found no
    /// room, in order of position.
    fn compute_missing(
        &self,
        view: &View<f32>,
        positions: &[u32],
        threads: Threads,
    ) -> Vec<(u32, Aligned<f32>)> {
        let mut missing: Vec<u32> = positions
            .iter()
            .copied()
            .filter(|&p| self.stored(p).is_none())
            .collect();
        missing.sort_unstable();
        missing.dedup();
        let stride = self.panels.stride();
        let mut lines: Vec<_> = missing.iter().map(|_| Default::default()).collect();
        let size = threads
            .share(missing.len(), stride * view.gram.cost())
            .next_multiple_of(TILE);
        threads.pieces(&mut lines, size, |start, lines| {
            let targets: Vec<u32> = missing[start..][..lines.len()]
                .iter()
                .map(|&p| self.ids[p as usize])
                .collect();
            lines.fill_with(|| self.pool.take(stride));
            let mut rows: Vec<&mut [f32]> = lines.iter_mut().map(|line| &mut line.0[..]).collect();
            self.panels
                .values(view.gram.sources, view.points, &targets, &mut rows);
        });
        let mut unstored = Vec::new();
        for (position, (line, has_room)) in missing.into_iter().zip(lines) {
            if !has_room {
                unstored.push((position, line));
            } else if let Err(twin) = self.lines[position as usize].set((line, true)) {
                self.pool.give_back([twin].into_iter());
            }
        }
        unstored
    }

    /// As [`Matrix::block`](super::Matrix::block). A row that is not stored may never be needed
    /// again, so only its part within the block is computed.
    pub fn block(
        &self,
        view: &View<f32>,
        positions: &[u32],
        out: &mut Aligned<f32>,
        threads: Threads,
    ) -> usize {
        let lines: Vec<Option<&[f32]>> = positions.iter().map(|&p| self.stored(p)).collect();
        let ids: Vec<u32> = positions.iter().map(|&p| self.ids[p as usize]).collect();
        let panels = lines
            .contains(&None)
            .then(|| Panels::new(view.points, &ids, threads));
        let stride = panels
            .as_ref()
            .map_or(ids.len().next_multiple_of(32), Panels::stride);
        out.reuse(ids.len() * stride);
        let size = threads.share(ids.len(), 32 * stride);
        threads.pieces(out, size * stride, |start, out| {
            let (mut targets, mut rows) = (Vec::new(), Vec::new());
            for (i, out) in (start / stride..).zip(out.chunks_exact_mut(stride)) {
                if let Some(line) = lines[i] {
                    for (out, &position) in out.iter_mut().zip(positions) {
                        *out = line[position as usize];
                    }
                } else {
                    targets.push(ids[i]);
                    rows.push(out);
                }
            }
            if let Some(panels) = &panels {
                panels.values(view.gram.sources, view.points, &targets, &mut rows);
            }
        });
        stride
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.pool
            .give_back(self.lines.drain(..).filter_map(OnceLock::into_inner));
    }
}

/// Adds the weighted `rows`, from column `start`, to `sums`.
#[inline(always)]
fn add_rows<S: Simd>(simd: S, rows: &[&[f32]], weights: &[f64], start: usize, sums: &mut [f64]) {
    let (lanes, len) = (S::f32s::LEN, sums.len());
    let mut partial = Aligned::<f32>::zeros(len);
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
