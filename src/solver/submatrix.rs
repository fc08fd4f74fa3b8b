//! A problem's kernel matrix in each precision, indexed by place in
//! [`Dual::rows`](super::Dual::rows).

use super::working_set::{self, WorkingRows};
use crate::error::Result;
use crate::kernel::{
    Bounded, CachedRows, Gram, GramIn, Id, KernelCache, Matrix, MatrixBuffer, Place, SignedTerms,
    Terms, add_to_some, pick,
};
use crate::memory::Buffer;
use crate::threads::Threads;

/// The most work in a row whose packed points stay in the second-level cache.
const ONE_SET_WORK: usize = 100_000;
/// The largest copy of rows that is made to halve their exact sums.
const SYMMETRIC_BYTES: usize = 16 << 20;
/// Fewer rows than this, or cheaper kernel values, do not repay the copy.
const LEAST_SYMMETRIC_ROWS: usize = 64;
const LEAST_SYMMETRIC_COST: usize = 40;

/// Where the kernel values of the active rows' sums come from.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Storage {
    Computed,
    /// A row, once used, is at hand for the active places,
    Focused,
    /// or for every place.
    Stored,
    /// Every row is at hand from the start.
    Complete,
}

/// What the search needs beyond a [`Matrix`].
pub(super) trait SearchMatrix<T: Copy>: Matrix<T, Place> {
    /// Says that the rows at `places` are active, and that about `free` of them will keep moving.
    fn focus(&mut self, _places: &[Place], _free: usize, _threads: Threads) {}

    fn storage(&self) -> Storage {
        Storage::Computed
    }

    /// Whether a working set of all rows has them computed one at a time, as steps ask for them.
    fn is_one_set(&self) -> bool {
        false
    }

    /// The matrix of the working set that `places` span.
    fn rows<'a>(
        &'a self,
        places: &[Place],
        buffer: &'a mut MatrixBuffer<T>,
        threads: Threads,
    ) -> WorkingRows<'a, T> {
        WorkingRows::ready(self, places, buffer, threads)
    }
}

/// In f64.
#[derive(Clone, Copy)]
pub(super) struct SubmatrixF64<'a> {
    pub gram: &'a Gram<'a>,
    pub rows: &'a [u32],
}

/// In f32, with stored rows where that pays.
pub(super) struct SubmatrixF32<'a> {
    cache: &'a KernelCache<'a>,
    in_f32: GramIn<'a, f32>,
    rows: &'a [u32],
    cached: Option<CachedRows>,
}

/// [`Matrix::add_sums`] on a matrix that is indexed by `rows`.
fn add_sums<T>(
    matrix: &impl Matrix<T>,
    rows: &[u32],
    terms: &Terms<Place>,
    queries: &[Place],
    sums: &mut [f64],
    threads: Threads,
) -> Result<()> {
    if terms.ids.is_empty() || queries.is_empty() {
        return Ok(());
    }
    matrix.add_sums(&terms.renamed(rows), &pick(rows, queries), sums, threads)
}

impl Matrix<f64, Place> for SubmatrixF64<'_> {
    fn block(&self, places: &[Place], out: &mut MatrixBuffer<f64>, threads: Threads) -> usize {
        self.gram.block(&pick(self.rows, places), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms<Place>,
        queries: &[Place],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let fits =
            queries.len().saturating_mul(self.gram.cost()) <= SYMMETRIC_BYTES / size_of::<f64>();
        let is_costly = !self.gram.is_linear() && self.gram.cost() >= LEAST_SYMMETRIC_COST;
        let pays = is_costly && terms.len().min(queries.len()) >= LEAST_SYMMETRIC_ROWS;
        if !(pays && fits && queries.is_sorted()) {
            return add_sums(self.gram, self.rows, terms, queries, sums, threads);
        }
        // Rows that are both terms and queries need only half of the values among them.
        let (mut weights, mut others) = (vec![0.0; queries.len()], Terms::default());
        for (place, &weight) in terms.ids.iter().zip(&terms.weights) {
            match queries.binary_search(place) {
                Ok(i) => weights[i] += weight,
                Err(_) => others.push(*place, weight),
            }
        }
        add_sums(self.gram, self.rows, &others, queries, sums, threads)?;
        let Terms::<u32> { ids: mut order, weights: symmetric } =
            Terms::of(weights.iter().copied());
        order.extend((0..queries.len() as u32).filter(|&i| weights[i as usize] == 0.0));
        let found = self.gram.symmetric_sums(
            &pick(self.rows, &pick(queries, &order)),
            &symmetric,
            threads,
        )?;
        order.into_iter().zip(found).for_each(|(i, sum)| sums[i as usize] += sum);
        Ok(())
    }
}

impl SearchMatrix<f64> for SubmatrixF64<'_> {}

impl<'a> SubmatrixF32<'a> {
    pub fn new(cache: &'a KernelCache<'a>, rows: &'a [u32], threads: Threads) -> Option<Self> {
        let mut new = Self { cache, in_f32: cache.gram.in_f32()?, rows, cached: None };
        if new.is_one_set() {
            new.cached = Some(cache.own_rows(&new.in_f32, rows, &Place::all(rows.len()), threads));
        } else if let Some(shared) = cache.shared_rows(rows) {
            new.cached = Some(shared);
        } else if cache.is_small(rows.len()) {
            new.focus(&Place::all(rows.len()), rows.len() / 4, threads);
        }
        Some(new)
    }

    /// Each query's sum against `terms`, and how far off it can be.
    pub fn bounded_sums(
        &self,
        terms: &Terms<Place>,
        queries: &[Place],
        threads: Threads,
    ) -> Result<Buffer<Bounded>> {
        let points = self.in_f32.points;
        let terms = SignedTerms::for_one_pass(terms, points, |place| self.rows[place]);
        terms.bounded_sums(points, &pick(self.rows, queries), |sign, sums| {
            self.add_sums(&terms.signs[sign], queries, sums, threads)
        })
    }
}

impl SearchMatrix<f32> for SubmatrixF32<'_> {
    fn storage(&self) -> Storage {
        match &self.cached {
            _ if self.in_f32.gram.is_linear() => Storage::Computed,
            Some(cached) if cached.is_complete() => Storage::Complete,
            Some(cached) if cached.is_whole() => Storage::Stored,
            Some(_) => Storage::Focused,
            None => Storage::Computed,
        }
    }

    fn is_one_set(&self) -> bool {
        self.rows.len() <= working_set::LARGEST
            && self.rows.len().saturating_mul(self.in_f32.gram.cost()) <= ONE_SET_WORK
    }

    fn rows<'a>(
        &'a self,
        places: &[Place],
        buffer: &'a mut MatrixBuffer<f32>,
        threads: Threads,
    ) -> WorkingRows<'a, f32> {
        let is_all = || places.iter().copied().eq((0..self.rows.len()).map(Place::new));
        match &self.cached {
            Some(cached) if self.is_one_set() && is_all() => {
                WorkingRows::OnDemand(Box::new(cached.whole(&self.in_f32)))
            }
            Some(cached) if cached.is_worth_gathering(&self.in_f32, places) => {
                let ids = pick(self.rows, places);
                WorkingRows::OnDemand(Box::new(cached.block(
                    &self.in_f32,
                    places,
                    ids,
                    buffer,
                    threads,
                )))
            }
            _ => WorkingRows::ready(self, places, buffer, threads),
        }
    }

    fn focus(&mut self, places: &[Place], free: usize, threads: Threads) {
        let gram = self.in_f32.gram;
        let still_serves = |cached: &CachedRows| {
            let outside = places.iter().filter(|&&place| !cached.has(place)).count();
            // Reading a stored value costs about as much as 6 multiply-adds.
            cached.is_whole()
                || 6 * cached.width() < gram.cost().saturating_mul(places.len())
                    && 4 * outside < places.len()
        };
        if !self.cached.as_ref().is_some_and(still_serves) {
            self.cached = None;
            // With room for even a quarter of the rows, storing them beats computing each time.
            if self.cache.is_worth_storing() && self.cache.fits(free, places.len(), 0.25) {
                self.cached = Some(self.cache.own_rows(&self.in_f32, self.rows, places, threads));
            }
        }
    }
}

impl Matrix<f32, Place> for SubmatrixF32<'_> {
    fn block(&self, places: &[Place], out: &mut MatrixBuffer<f32>, threads: Threads) -> usize {
        self.in_f32.block(&pick(self.rows, places), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms<Place>,
        queries: &[Place],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let directly = |terms: &Terms<Place>, queries: &[Place], sums: &mut [f64]| {
            add_sums(&self.in_f32, self.rows, terms, queries, sums, threads)
        };
        let Some(cached) = self.cached.as_ref().filter(|_| !self.in_f32.gram.is_linear()) else {
            return directly(terms, queries, sums);
        };
        if cached.is_whole() {
            return cached.add_sums(&self.in_f32, terms, queries, sums, threads);
        }
        let mut parts = [Terms::default(), Terms::default()];
        for (&place, &weight) in terms.ids.iter().zip(&terms.weights) {
            parts[usize::from(cached.has(place))].push(place, weight);
        }
        let [outside, inside] = parts;
        directly(&outside, queries, sums)?;
        if queries.iter().any(|&place| cached.has(place)) {
            cached.add_sums(&self.in_f32, &inside, queries, sums, threads)?;
        }
        add_to_some(
            queries,
            sums,
            |i| !cached.has(queries[i]),
            |queries, sums| directly(&inside, queries, sums),
        )
    }
}
