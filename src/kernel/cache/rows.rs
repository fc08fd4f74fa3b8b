//! One problem's stored rows: of a [`Cache`] of its own, or of those that problems share.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::gather::{Gathered, OnDemand};
use super::lines::{Cache, SPAN_UNIT};
use super::memory::CacheMemory;
use crate::error::Result;
use crate::kernel::evaluate::GramIn;
use crate::kernel::index::{Id, Place, pick};
use crate::kernel::terms::Terms;
use crate::kernel::vector::MatrixBuffer;
use crate::memory::{Buffer, CACHE_LINE};
use crate::threads::Threads;

const OUTSIDE: u32 = u32::MAX;
/// Reading a cache line from memory takes as long as this many multiply-adds.
const CACHE_LINE_WORK: usize = 64;
/// For a problem that runs alone, other threads would help to compute, but not to read.
const LONE_CACHE_LINE_WORK: usize = 200;

/// A cache for each group of a data set's rows, with a line for every row. Class pairs and folds
/// that have a group in common compute its values once.
pub(crate) struct SharedCaches {
    caches: Vec<Arc<Cache>>,
    /// Each row's group, and its column in that group's cache.
    homes: Buffer<(u32, u32)>,
    is_filled: AtomicBool,
}

pub(crate) struct CachedRows {
    caches: Vec<Arc<Cache>>,
    /// Each place's line in every cache.
    lines: Vec<u32>,
    /// Each place's cache, and its column there.
    homes: Buffer<(u32, u32)>,
    /// For each cache, the stretches of columns that some place has.
    spans: Vec<Vec<Range<usize>>>,
    is_whole: bool,
    is_shared: bool,
    is_complete: bool,
}

impl SharedCaches {
    pub fn new(
        matrix: &GramIn<f32>,
        memory: &Arc<CacheMemory>,
        groups: &[Vec<u32>],
        threads: Threads,
    ) -> Self {
        let rows = matrix.points.len();
        let mut homes = Buffer::filled((OUTSIDE, OUTSIDE), rows);
        for (group, ids) in (0..).zip(groups) {
            (0..).zip(ids).for_each(|(column, &id)| homes[id as usize] = (group, column));
        }
        let cache =
            |ids: &Vec<u32>| Arc::new(Cache::new(matrix, memory, u32::all(rows), ids, threads));
        Self { caches: groups.iter().map(cache).collect(), homes, is_filled: false.into() }
    }

    /// Only the first call does anything.
    pub fn store_all(&self, matrix: &GramIn<f32>, threads: Threads) -> Result<()> {
        if self.is_filled.swap(true, Relaxed) {
            return Ok(());
        }
        self.caches.iter().try_for_each(|cache| cache.store_all(matrix, threads))
    }

    /// Those of a problem on `rows`, if all are in some group.
    pub fn rows_of(&self, rows: &[u32]) -> Option<CachedRows> {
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
        let homes: Buffer<(u32, u32)> = rows.iter().map(home).collect();
        let mut is_used: Vec<Vec<bool>> =
            caches.iter().map(|cache| vec![false; cache.stride().div_ceil(SPAN_UNIT)]).collect();
        for &(cache, column) in &homes {
            is_used[cache as usize][column as usize / SPAN_UNIT] = true;
        }
        let spans = caches
            .iter()
            .zip(&is_used)
            .map(|(cache, is_used)| spans(is_used, cache.stride()))
            .collect();
        Some(CachedRows {
            caches,
            lines: rows.to_vec(),
            homes,
            spans,
            is_whole: true,
            is_shared: true,
            is_complete: self.is_filled.load(Relaxed),
        })
    }
}

/// The runs of units in use, as columns below `stride`.
fn spans(is_used: &[bool], stride: usize) -> Vec<Range<usize>> {
    let mut end = 0;
    let span = |run: &[bool]| {
        let start = end;
        end += run.len() * SPAN_UNIT;
        run[0].then_some(start..end.min(stride))
    };
    is_used.chunk_by(|a, b| a == b).filter_map(span).collect()
}

impl CachedRows {
    /// A new cache of the square that `places` span among `rows`.
    pub(super) fn own(
        matrix: &GramIn<f32>,
        memory: &Arc<CacheMemory>,
        rows: &[u32],
        places: &[Place],
        threads: Threads,
    ) -> Self {
        let mut lines = vec![OUTSIDE; rows.len()];
        (0..).zip(places).for_each(|(line, &place)| lines[place] = line);
        let ids = pick(rows, places);
        let cache = Cache::new(matrix, memory, ids.clone(), &ids, threads);
        Self {
            spans: vec![Vec::from_iter(std::iter::once(0..cache.stride()))],
            caches: vec![Arc::new(cache)],
            homes: lines.iter().map(|&line| (0, line)).collect(),
            lines,
            is_whole: places.len() == rows.len(),
            is_shared: false,
            is_complete: false,
        }
    }

    pub fn has(&self, place: Place) -> bool {
        self.lines[place] != OUTSIDE
    }

    /// Whether it has every place.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether all of its rows have been asked for already.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The values in a stored row.
    pub fn width(&self) -> usize {
        self.caches.iter().map(|cache| cache.stride()).sum()
    }

    /// The whole matrix, if it has every place in a cache of its own: see [`Cache::line`].
    pub fn whole<'a>(&'a self, matrix: &'a GramIn<f32>) -> impl OnDemand<f32> + 'a {
        Whole { cache: &self.caches[0], matrix }
    }

    /// Adds `terms`, which must be inside, to the sums of those `queries` that are.
    pub fn add_sums(
        &self,
        matrix: &GramIn<f32>,
        terms: &Terms<Place>,
        queries: &[Place],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let lines = pick(&self.lines, &terms.ids);
        let each = (self.caches.iter().zip(&self.spans))
            .map(|(cache, spans)| cache.sums(matrix, &lines, &terms.weights, spans, threads));
        let found = each.collect::<Result<Vec<_>>>()?;
        for (sum, &place) in sums.iter_mut().zip(queries) {
            let (cache, column) = self.homes[place];
            *sum += found[cache as usize].get(column as usize).unwrap_or(&0.0);
        }
        Ok(())
    }

    /// Whether the block that `places` span is inside, and quicker picked out than computed.
    pub fn is_worth_gathering(&self, matrix: &GramIn<f32>, places: &[Place]) -> bool {
        let work = if self.is_shared { CACHE_LINE_WORK } else { LONE_CACHE_LINE_WORK };
        let cache_lines = places.len().min(self.width() * size_of::<f32>() / CACHE_LINE);
        places.len() * matrix.gram.cost() >= work * cache_lines
            && places.iter().all(|&place| self.has(place))
    }

    /// The block that `places` inside span, which are the rows `ids`.
    pub fn block<'a>(
        &'a self,
        matrix: &'a GramIn<f32>,
        places: &[Place],
        ids: Vec<u32>,
        buffer: &'a mut MatrixBuffer<f32>,
        threads: Threads,
    ) -> impl OnDemand<f32> + use<'a> {
        let homes = places.iter().map(|&place| self.homes[place]);
        Gathered::new(&self.caches, matrix, ids, pick(&self.lines, places), homes, buffer, threads)
    }
}

struct Whole<'a> {
    cache: &'a Cache,
    matrix: &'a GramIn<'a, f32>,
}

impl OnDemand<f32> for Whole<'_> {
    fn row(&self, i: usize) -> &[f32] {
        self.cache.line(self.matrix, i)
    }

    fn diagonal(&self, i: usize) -> f32 {
        self.matrix.diagonal(self.cache.id(i))
    }
}
