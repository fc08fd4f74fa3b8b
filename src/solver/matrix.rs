//! A problem's kernel matrix in each precision, indexed by place in [`Dual::rows`](super::Dual::rows).

use std::sync::Arc;

use super::knob;
use crate::Result;
use crate::kernel::{Aligned, Cache, Gram, Matrix, Terms, View};
use crate::threads::Threads;

const OUTSIDE: u32 = u32::MAX;

/// What the search needs beyond a [`Matrix`].
pub(super) trait SearchMatrix<T>: Matrix<T> {
    /// Says that the rows at `places` are active, and that about `free` of them will keep moving.
    fn focus(&mut self, _places: &[u32], _free: usize, _threads: Threads) {}

    /// Whether a row, once used, is at hand for every place.
    fn is_stored(&self) -> bool {
        false
    }

    /// The whole matrix, if it is small enough to compute a row at a time as steps ask for them.
    fn on_demand(&self) -> Option<&dyn OnDemand<T>> {
        None
    }
}

/// A matrix whose rows are computed when first read.
pub(super) trait OnDemand<T> {
    fn row(&self, place: usize) -> &[T];
    fn diagonal(&self, place: usize) -> T;
}

/// In double precision.
pub(super) struct Exact<'a> {
    pub gram: &'a Gram<'a>,
    pub rows: &'a [u32],
}

/// In single precision, with a cache where that pays.
pub(super) struct Rough<'a> {
    view: View<'a, f32>,
    rows: &'a [u32],
    window: Option<Window>,
}

/// A cache, and each place's position in it.
struct Window {
    cache: Arc<Cache>,
    positions: Vec<u32>,
    is_whole: bool,
}

/// Whether the rows make one block, whose packed points stay in the second-level cache.
fn is_tiny(gram: &Gram, rows: usize) -> bool {
    rows <= super::block::LARGEST && rows * gram.cost() <= knob("TINY", 1e5) as usize
}

fn ids(rows: &[u32], places: &[u32]) -> Vec<u32> {
    places.iter().map(|&place| rows[place as usize]).collect()
}

fn add_sums<T>(
    matrix: &impl Matrix<T>,
    rows: &[u32],
    terms: &Terms,
    targets: &[u32],
    sums: &mut [f64],
    threads: Threads,
) -> Result<()> {
    if terms.ids.is_empty() || targets.is_empty() {
        return Ok(());
    }
    super::count(
        if size_of::<T>() == 4 { 11 } else { 9 },
        terms.len() * targets.len(),
    );
    let terms = Terms {
        ids: ids(rows, &terms.ids),
        weights: terms.weights.clone(),
    };
    matrix.add_sums(&terms, &ids(rows, targets), sums, threads)
}

impl Matrix<f64> for Exact<'_> {
    fn block(&self, places: &[u32], out: &mut Aligned<f64>, threads: Threads) -> usize {
        self.gram.block(&ids(self.rows, places), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        add_sums(self.gram, self.rows, terms, targets, sums, threads)
    }
}

impl SearchMatrix<f64> for Exact<'_> {}

impl<'a> Rough<'a> {
    pub fn new(gram: &'a Gram<'a>, rows: &'a [u32], threads: Threads) -> Option<Self> {
        let mut rough = Self {
            view: gram.single()?,
            rows,
            window: None,
        };
        let all = || crate::kernel::counting(rows.len());
        if is_tiny(gram, rows.len()) {
            rough.open_window(&all(), threads);
        } else if let Some(cache) = gram.shared_cache() {
            rough.window = Some(Window {
                cache,
                positions: rows.to_vec(),
                is_whole: true,
            });
        } else if gram.is_small(rows.len()) {
            rough.focus(&all(), rows.len() / 4, threads);
        }
        Some(rough)
    }

    /// See [`View::bounded_sums`].
    pub fn bounded_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
    ) -> Result<Vec<(f64, f64)>> {
        self.view
            .bounded_sums(self, self.rows, terms, targets, threads)
    }
}

impl OnDemand<f32> for Rough<'_> {
    fn row(&self, place: usize) -> &[f32] {
        self.window
            .as_ref()
            .map_or(&[], |window| window.cache.row(&self.view, place))
    }

    fn diagonal(&self, place: usize) -> f32 {
        self.view.diagonal(self.rows[place]) as f32
    }
}

impl SearchMatrix<f32> for Rough<'_> {
    fn is_stored(&self) -> bool {
        self.window.as_ref().is_some_and(|window| window.is_whole)
    }

    fn on_demand(&self) -> Option<&dyn OnDemand<f32>> {
        is_tiny(self.view.gram, self.rows.len()).then_some(self)
    }

    fn focus(&mut self, places: &[u32], free: usize, threads: Threads) {
        let gram = self.view.gram;
        if let Some(window) = &self.window {
            let outside = places
                .iter()
                .filter(|&&p| window.positions[p as usize] == OUTSIDE);
            let too_wide = window.cache.len() as f64
                > knob("WIDE", 0.15) * (gram.cost() * places.len()) as f64;
            if window.is_whole || !too_wide && 4 * outside.count() < places.len() {
                return;
            }
        }
        self.window = None;
        let bytes = (free * places.len() * size_of::<f32>()) as f64;
        let pays = gram.cost() as f64 >= knob("DEAR", 60.0);
        if !gram.is_linear() && pays && bytes <= 4.0 * gram.memory() as f64 {
            self.open_window(places, threads);
        }
    }
}

impl Rough<'_> {
    fn open_window(&mut self, places: &[u32], threads: Threads) {
        let mut positions = vec![OUTSIDE; self.rows.len()];
        for (position, &place) in (0..).zip(places) {
            positions[place as usize] = position;
        }
        let cache = Arc::new(Cache::new(&self.view, ids(self.rows, places), threads));
        self.window = Some(Window {
            cache,
            positions,
            is_whole: places.len() == self.rows.len(),
        });
    }
}

impl Matrix<f32> for Rough<'_> {
    fn block(&self, places: &[u32], out: &mut Aligned<f32>, threads: Threads) -> usize {
        if let Some(window) = &self.window {
            let positions = ids(&window.positions, places);
            if !positions.contains(&OUTSIDE) && self.view.gram.cost() as f64 >= knob("GATHER", 24.0)
            {
                return window.cache.block(&self.view, &positions, out, threads);
            }
        }
        self.view.block(&ids(self.rows, places), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let Some(Window {
            cache,
            positions,
            is_whole,
        }) = self.window.as_ref().filter(|_| !self.view.gram.is_linear())
        else {
            return add_sums(&self.view, self.rows, terms, targets, sums, threads);
        };
        if *is_whole {
            let cached = cache.sums(
                &self.view,
                &ids(positions, &terms.ids),
                &terms.weights,
                threads,
            )?;
            for (sum, &place) in sums.iter_mut().zip(targets) {
                *sum += cached[positions[place as usize] as usize];
            }
            return Ok(());
        }
        let (mut inside, mut outside) = (Terms::with_capacity(terms.len()), Terms::default());
        for (&place, &weight) in terms.ids.iter().zip(&terms.weights) {
            let is_inside = positions[place as usize] != OUTSIDE;
            if is_inside { &mut inside } else { &mut outside }.push(place, weight);
        }
        add_sums(&self.view, self.rows, &outside, targets, sums, threads)?;
        let is_beyond = |place: &u32| positions[*place as usize] == OUTSIDE;
        let beyond: Vec<u32> = targets.iter().copied().filter(is_beyond).collect();
        let mut direct = vec![0.0; beyond.len()];
        add_sums(
            &self.view,
            self.rows,
            &inside,
            &beyond,
            &mut direct,
            threads,
        )?;
        let cached = match targets.len() - beyond.len() {
            0 => Vec::new(),
            _ => cache.sums(
                &self.view,
                &ids(positions, &inside.ids),
                &inside.weights,
                threads,
            )?,
        };
        let mut direct = direct.into_iter();
        for (sum, &place) in sums.iter_mut().zip(targets) {
            let cached = cached.get(positions[place as usize] as usize).copied();
            *sum += cached.or_else(|| direct.next()).unwrap_or_default();
        }
        Ok(())
    }
}
