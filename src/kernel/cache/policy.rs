//! When kernel values are worth storing, and which problems share them.

use std::sync::{Arc, OnceLock};

use super::memory::{CacheMemory, Line};
use super::rows::{CachedRows, SharedCaches};
use crate::error::Result;
use crate::kernel::evaluate::{Gram, GramIn, Matrix, SignedTerms, sums_clear_of};
use crate::kernel::index::{Id, Place};
use crate::kernel::terms::Terms;
use crate::threads::Threads;

/// The costs of a kernel value from which a problem stores rows, folds share them, and class pairs
/// do.
const WORTH_STORING: usize = 40;
const WORTH_SHARING_FOLDS: usize = 20;
const WORTH_SHARING_PAIRS: usize = 200;
/// See [`KernelCache::is_small`].
const SMALL_ROWS_PER_COST: usize = 200;

/// A Gram matrix, with room to store some of its rows.
pub(crate) struct KernelCache<'a> {
    pub gram: &'a Gram<'a>,
    memory: Arc<CacheMemory>,
    shared: Option<SharedCaches>,
}

impl<'a> KernelCache<'a> {
    pub fn new(gram: &'a Gram<'a>, memory: Arc<CacheMemory>) -> Self {
        Self { gram, memory, shared: None }
    }

    /// Lets all problems share stored rows, if that pays. Each will be posed on rows of one or two
    /// of the `groups`, and if `repeats`, on mostly the same rows as others.
    pub fn share(&mut self, groups: &[Vec<u32>], repeats: bool, threads: Threads) {
        let gram = self.gram;
        let largest = groups.iter().map(|group| group.len()).max().unwrap_or(0);
        let pays = if repeats {
            !gram.is_linear() && gram.cost() >= WORTH_SHARING_FOLDS
        } else {
            // Class pairs gain a third at best, which small caches in reused memory make up for.
            groups.len() > 2 && gram.cost() >= WORTH_SHARING_PAIRS
        };
        // Seldom is more than half of the matrix needed, but every line has a place in each cache.
        let rows = gram.rows.len();
        let places = groups.len() as f64 * rows as f64 * size_of::<OnceLock<Line>>() as f64;
        let fits = self.has_room(rows, rows, 0.5, places);
        let matrix = gram.in_f32().filter(|_| pays && self.is_small(largest) && fits);
        self.shared =
            matrix.map(|matrix| SharedCaches::new(&matrix, &self.memory, groups, threads));
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// Fills the shared rows if all have room: for so many fits that most will be used.
    pub fn store_all(&self, threads: Threads) -> Result<()> {
        let rows = self.gram.rows.len();
        match self.shared.as_ref().zip(self.gram.in_f32()) {
            Some((shared, matrix)) if self.fits(rows, rows, 1.0) => {
                shared.store_all(&matrix, threads)
            }
            _ => Ok(()),
        }
    }

    /// The shared rows of a problem on `rows`, if there are any.
    pub fn shared_rows(&self, rows: &[u32]) -> Option<CachedRows> {
        self.shared.as_ref()?.rows_of(rows)
    }

    /// A new cache of the square that `places` span among `rows`.
    pub fn own_rows(
        &self,
        matrix: &GramIn<f32>,
        rows: &[u32],
        places: &[Place],
        threads: Threads,
    ) -> CachedRows {
        CachedRows::own(matrix, &self.memory, rows, places, threads)
    }

    /// Whether a kernel value costs more than storing it in fresh memory and reading it back.
    pub fn is_worth_storing(&self) -> bool {
        !self.gram.is_linear() && self.gram.cost() >= WORTH_STORING
    }

    /// Whether a problem has so few rows, for the cost of a kernel value, that whole rows of its
    /// matrix are better stored than avoided.
    pub fn is_small(&self, rows: usize) -> bool {
        rows <= SMALL_ROWS_PER_COST.saturating_mul(self.gram.cost())
    }

    /// The bytes that stored kernel values may take.
    pub fn limit(&self) -> usize {
        self.memory.limit()
    }

    /// Whether there is room for a `share` of a matrix of `rows` by `columns`.
    pub fn fits(&self, rows: usize, columns: usize, share: f64) -> bool {
        self.has_room(rows, columns, share, 0.0)
    }

    /// In f64, because the product can pass 32 bits.
    fn has_room(&self, rows: usize, columns: usize, share: f64, more_bytes: f64) -> bool {
        let values = (rows as f64 * columns as f64 * share).floor();
        values * size_of::<f32>() as f64 + more_bytes <= self.limit() as f64
    }

    /// Each query's sum against `terms`, exact enough to tell which side of `level` it is on. Most
    /// follow from the shared rows.
    pub fn sums_clear_of(
        &self,
        level: f64,
        terms: &Terms,
        queries: &[u32],
        threads: Threads,
    ) -> Result<Vec<f64>> {
        let rows = [&terms.ids, queries].concat();
        let bounded = self.gram.in_f32().zip(self.shared_rows(&rows)).map(|(matrix, cached)| {
            let places = Place::all(rows.len());
            let (own, others) = places.split_at(terms.len());
            let terms = Terms { ids: own.to_vec(), weights: terms.weights.clone() };
            let terms = SignedTerms::for_one_pass(&terms, matrix.points, |place| rows[place]);
            terms.bounded_sums(matrix.points, queries, |sign, sums| {
                cached.add_sums(&matrix, &terms.signs[sign], others, sums, threads)
            })
        });
        let mut sums = vec![0.0; queries.len()];
        sums_clear_of(
            level,
            bounded.transpose()?.as_deref(),
            queries,
            &mut sums,
            |queries, sums| self.gram.add_sums(terms, queries, sums, threads),
        )?;
        Ok(sums)
    }
}
