//! A block of the kernel matrix, picked out of stored rows.

use std::cell::{OnceCell, RefCell};
use std::slice::ChunksExactMut;
use std::sync::Arc;

use super::lines::Cache;
use crate::kernel::evaluate::GramIn;
use crate::kernel::index::{Id, pick};
use crate::kernel::layout::{Panels, STRIDE_UNIT};
use crate::kernel::vector::MatrixBuffer;
use crate::memory::Buffer;
use crate::threads::Threads;

/// From this cost, kernel values are costly enough to pick out every stored row for its column.
const WORTH_MIRRORING: usize = 200;

/// A square matrix whose rows are made when first read.
pub(crate) trait OnDemand<T> {
    fn row(&self, i: usize) -> &[T];
    fn diagonal(&self, i: usize) -> T;
}

/// A stored row is picked out when it is first read, which about half never are.
pub(crate) struct Gathered<'a> {
    caches: &'a [Arc<Cache>],
    matrix: &'a GramIn<'a, f32>,
    ids: Vec<u32>,
    lines: Vec<u32>,
    /// For each cache, its columns in the block with their places there.
    columns: Vec<Vec<(u32, u32)>>,
    rows: Vec<OnceCell<&'a [f32]>>,
    room: RefCell<ChunksExactMut<'a, f32>>,
}

impl<'a> Gathered<'a> {
    /// The rows `ids` have these `lines` in every cache, and these `homes`: a cache and a column.
    pub fn new(
        caches: &'a [Arc<Cache>],
        matrix: &'a GramIn<f32>,
        ids: Vec<u32>,
        lines: Vec<u32>,
        homes: impl Iterator<Item = (u32, u32)>,
        buffer: &'a mut MatrixBuffer<f32>,
        threads: Threads,
    ) -> Self {
        let mut columns = vec![Vec::new(); caches.len()];
        for (i, (cache, column)) in (0..).zip(homes) {
            columns[cache as usize].push((column, i));
        }
        // In order, for the prefetcher.
        columns.iter_mut().for_each(|columns| columns.sort_unstable());
        let stride = ids.len().next_multiple_of(STRIDE_UNIT);
        buffer.reuse(ids.len() * stride);
        let (rows, room) =
            (vec![OnceCell::new(); ids.len()], buffer.chunks_exact_mut(stride).into());
        let block = Self { caches, matrix, ids, lines, columns, rows, room };
        block.make_unstored(threads);
        block
    }

    /// A row that is not stored may never be needed again, so only its part within the block is
    /// made.
    fn make_unstored(&self, threads: Threads) {
        let is_stored = |&i: &u32| {
            self.caches.iter().all(|cache| cache.stored(self.lines[i as usize]).is_some())
        };
        let (stored, unstored): (Vec<u32>, Vec<u32>) =
            u32::all(self.ids.len()).into_iter().partition(is_stored);
        if unstored.is_empty() {
            return;
        }
        // The matrix is symmetric to the bit, except where a row needs plain values. So a stored
        // row gives its column too.
        let is_plain = |&i: &u32| !self.matrix.points.needs_plain_values(self.ids[i as usize]);
        let all_plain = self.matrix.gram.cost() >= WORTH_MIRRORING && unstored.iter().all(is_plain);
        let (mirrored, mut computed): (Vec<u32>, Vec<u32>) =
            stored.into_iter().partition(|i| all_plain && is_plain(i));
        computed.extend(&unstored);

        let panels = Panels::new(self.matrix.points, &pick(&self.ids, &computed), threads);
        let mut values = Buffer::zeros(unstored.len() * panels.stride());
        let mut values = Vec::from_iter(values.chunks_exact_mut(panels.stride()));
        self.matrix.fill(&panels, &pick(&self.ids, &unstored), &mut values, threads);
        let mirrors: Vec<&[f32]> = mirrored.iter().map(|&j| self.row(j as usize)).collect();
        for (&i, values) in unstored.iter().zip(values) {
            let row = self.next_room();
            computed.iter().zip(values).for_each(|(&j, value)| row[j as usize] = *value);
            mirrored
                .iter()
                .zip(&mirrors)
                .for_each(|(&j, mirror)| row[j as usize] = mirror[i as usize]);
            self.rows[i as usize].get_or_init(|| row);
        }
    }

    fn next_room(&self) -> &'a mut [f32] {
        self.room.borrow_mut().next().unwrap_or_default()
    }
}

impl OnDemand<f32> for Gathered<'_> {
    fn row(&self, i: usize) -> &[f32] {
        self.rows[i].get_or_init(|| {
            let row = self.next_room();
            for (cache, columns) in self.caches.iter().zip(&self.columns) {
                let line = cache.stored(self.lines[i]).unwrap_or_default();
                columns.iter().for_each(|&(column, j)| row[j as usize] = line[column as usize]);
            }
            row
        })
    }

    fn diagonal(&self, i: usize) -> f32 {
        self.matrix.diagonal(self.ids[i])
    }
}
