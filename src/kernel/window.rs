//! One problem's view of stored rows: of a [`Cache`] of its own, or of those that problems share.

use std::sync::Arc;

use super::cache::Cache;
use super::{Aligned, Panels, Terms, View, counting, pick};
use crate::Result;
use crate::threads::Threads;

const OUTSIDE: u32 = u32::MAX;

/// A cache for each group of a data set's rows, with a line for every row. Class pairs and folds
/// that have a group in common compute its values once.
pub(super) struct Shared {
    caches: Vec<Arc<Cache>>,
    /// Each row's group, and its column in that group's cache.
    homes: Vec<(u32, u32)>,
}

/// Indexed by place among a problem's rows.
pub(crate) struct Window {
    caches: Vec<Arc<Cache>>,
    /// Each place's line in every cache.
    lines: Vec<u32>,
    /// Each place's cache, and its column there.
    homes: Vec<(u32, u32)>,
    is_whole: bool,
}

impl Shared {
    pub fn new(view: &View<f32>, groups: &[&[u32]], threads: Threads) -> Self {
        let rows = view.points.len();
        let mut homes = vec![(OUTSIDE, OUTSIDE); rows];
        for (group, ids) in (0..).zip(groups) {
            (0..).zip(*ids).for_each(|(column, &id)| homes[id as usize] = (group, column));
        }
        let cache = |ids: &&[u32]| Arc::new(Cache::new(view, counting(rows), ids, threads));
        Self { caches: groups.iter().map(cache).collect(), homes }
    }

    /// The window on `rows`, if all are in some group.
    pub fn window(&self, rows: &[u32]) -> Option<Window> {
        if rows.iter().any(|&id| self.homes[id as usize].0 == OUTSIDE) {
            return None;
        }
        let (mut caches, mut used) = (Vec::new(), vec![OUTSIDE; self.caches.len()]);
        let home = |&id: &u32| {
            let (group, column) = self.homes[id as usize];
            if used[group as usize] == OUTSIDE {
                used[group as usize] = caches.len() as u32;
                caches.push(self.caches[group as usize].clone());
            }
            (used[group as usize], column)
        };
        let homes = rows.iter().map(home).collect();
        Some(Window { caches, lines: rows.to_vec(), homes, is_whole: true })
    }
}

impl Window {
    /// A new cache of the square that `places` span among `rows`.
    pub fn own(view: &View<f32>, rows: &[u32], places: &[u32], threads: Threads) -> Self {
        let mut lines = vec![OUTSIDE; rows.len()];
        (0..).zip(places).for_each(|(line, &place)| lines[place as usize] = line);
        let ids = pick(rows, places);
        Self {
            caches: vec![Arc::new(Cache::new(view, ids.clone(), &ids, threads))],
            homes: lines.iter().map(|&line| (0, line)).collect(),
            lines,
            is_whole: places.len() == rows.len(),
        }
    }

    pub fn has(&self, place: u32) -> bool {
        self.lines[place as usize] != OUTSIDE
    }

    /// Whether it has every place.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The values in a stored row.
    pub fn width(&self) -> usize {
        self.caches.iter().map(|cache| cache.stride()).sum()
    }

    /// See [`Cache::line`]. For a whole window of its own.
    pub fn row(&self, view: &View<f32>, place: usize) -> &[f32] {
        self.caches[0].line(view, place)
    }

    /// Adds `terms`, which must be inside, to the sums of those `targets` that are.
    pub fn add_sums(
        &self,
        view: &View<f32>,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let lines = pick(&self.lines, &terms.ids);
        let each =
            self.caches.iter().map(|cache| cache.sums(view, &lines, &terms.weights, threads));
        let found = each.collect::<Result<Vec<_>>>()?;
        for (sum, &place) in sums.iter_mut().zip(targets) {
            let (cache, column) = self.homes[place as usize];
            *sum += found[cache as usize].get(column as usize).unwrap_or(&0.0);
        }
        Ok(())
    }

    /// As [`Matrix::block`](super::Matrix::block), for `places` inside, which are the rows `ids`. A
    /// row that is not stored may never be needed again, so only its part within the block is computed.
    pub fn block(
        &self,
        view: &View<f32>,
        places: &[u32],
        ids: &[u32],
        out: &mut Aligned<f32>,
        threads: Threads,
    ) -> usize {
        let is_stored = |&place: &u32| {
            self.caches.iter().all(|cache| cache.stored(self.lines[place as usize]).is_some())
        };
        let stored: Vec<bool> = places.iter().map(is_stored).collect();
        let panels = stored.contains(&false).then(|| Panels::new(view.points, ids, threads));
        let stride = panels.as_ref().map_or(ids.len().next_multiple_of(32), Panels::stride);
        // For each cache, its columns in the block with their places there, in order for the prefetcher.
        let mut columns = vec![Vec::new(); self.caches.len()];
        for (i, &place) in (0u32..).zip(places) {
            let (cache, column) = self.homes[place as usize];
            columns[cache as usize].push((column, i));
        }
        columns.iter_mut().for_each(|columns| columns.sort_unstable());
        out.reuse(ids.len() * stride);
        threads.pieces(out, threads.share(ids.len(), 32 * stride) * stride, |start, out| {
            let (mut targets, mut rows) = (Vec::new(), Vec::new());
            for (i, out) in (start / stride..).zip(out.chunks_exact_mut(stride)) {
                if !stored[i] {
                    targets.push(ids[i]);
                    rows.push(out);
                    continue;
                }
                for (cache, columns) in self.caches.iter().zip(&columns) {
                    let line = cache.stored(self.lines[places[i] as usize]).unwrap_or_default();
                    columns.iter().for_each(|&(column, j)| out[j as usize] = line[column as usize]);
                }
            }
            if let Some(panels) = &panels {
                panels.values(view.gram.sources, view.points, &targets, &mut rows);
            }
        });
        stride
    }
}
