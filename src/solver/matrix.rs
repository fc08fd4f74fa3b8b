//! A problem's kernel matrix in each precision, indexed by place in [`Dual::rows`](super::Dual::rows).

use super::block;
use crate::Result;
use crate::kernel::{Aligned, Gram, Matrix, Terms, View, Window, counting, pick};
use crate::threads::Threads;

/// The most work in a row whose packed points stay in the second-level cache.
const ONE_BLOCK_WORK: usize = 100_000;
/// A cheaper kernel value is quicker computed again than picked out of a stored row.
const WORTH_GATHERING: usize = 100;
/// The largest copy of rows that is made to halve their exact sums.
const MUTUAL_BYTES: usize = 16 << 20;

/// What the search needs beyond a [`Matrix`].
pub(super) trait SearchMatrix<T>: Matrix<T> {
    /// Says that the rows at `places` are active, and that about `free` of them will keep moving.
    fn focus(&mut self, _places: &[u32], _free: usize, _threads: Threads) {}

    /// Whether the active rows' sums come from stored rows.
    fn is_focused(&self) -> bool {
        false
    }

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
#[derive(Clone, Copy)]
pub(super) struct Exact<'a> {
    pub gram: &'a Gram<'a>,
    pub rows: &'a [u32],
}

/// In single precision, with stored rows where that pays.
pub(super) struct Rough<'a> {
    view: View<'a, f32>,
    rows: &'a [u32],
    window: Option<Window>,
}

/// [`Matrix::add_sums`] on a matrix that is indexed by `rows`.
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
    let terms = Terms { ids: pick(rows, &terms.ids), weights: terms.weights.clone() };
    matrix.add_sums(&terms, &pick(rows, targets), sums, threads)
}

impl Matrix<f64> for Exact<'_> {
    fn block(&self, places: &[u32], out: &mut Aligned<f64>, threads: Threads) -> usize {
        self.gram.block(&pick(self.rows, places), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let fits = targets.len() * self.gram.cost() * size_of::<f64>() <= MUTUAL_BYTES;
        let pays = self.gram.is_worth_storing() && terms.len().min(targets.len()) >= 64;
        if !(pays && fits && targets.is_sorted()) {
            return add_sums(self.gram, self.rows, terms, targets, sums, threads);
        }
        // Rows that are both terms and targets need only half of the values among them.
        let (mut weights, mut others) = (vec![0.0; targets.len()], Terms::default());
        for (place, &weight) in terms.ids.iter().zip(&terms.weights) {
            match targets.binary_search(place) {
                Ok(i) => weights[i] += weight,
                Err(_) => others.push(*place, weight),
            }
        }
        add_sums(self.gram, self.rows, &others, targets, sums, threads)?;
        let Terms { ids: mut order, weights: mutual } = Terms::of(weights.iter().copied());
        order.extend((0..targets.len() as u32).filter(|&i| weights[i as usize] == 0.0));
        let found =
            self.gram.sums_among(&pick(self.rows, &pick(targets, &order)), &mutual, threads)?;
        order.into_iter().zip(found).for_each(|(i, sum)| sums[i as usize] += sum);
        Ok(())
    }
}

impl SearchMatrix<f64> for Exact<'_> {}

impl<'a> Rough<'a> {
    pub fn new(gram: &'a Gram<'a>, rows: &'a [u32], threads: Threads) -> Option<Self> {
        let mut rough = Self { view: gram.single()?, rows, window: None };
        if rough.is_one_block() {
            rough.window = Some(Window::own(&rough.view, rows, &counting(rows.len()), threads));
        } else if let Some(shared) = gram.shared_window(rows) {
            rough.window = Some(shared);
        } else if gram.is_small(rows.len()) {
            rough.focus(&counting(rows.len()), rows.len() / 4, threads);
        }
        Some(rough)
    }

    /// Whether the rows make one block and are cheap to compute one at a time.
    fn is_one_block(&self) -> bool {
        self.rows.len() <= block::LARGEST
            && self.rows.len() * self.view.gram.cost() <= ONE_BLOCK_WORK
    }

    /// See [`View::bounded_sums`].
    pub fn bounded_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
    ) -> Result<Vec<(f64, f64)>> {
        let add_sums =
            |terms: &Terms, sums: &mut [f64]| self.add_sums(terms, targets, sums, threads);
        self.view.bounded_sums(add_sums, self.rows, terms, targets)
    }
}

impl OnDemand<f32> for Rough<'_> {
    fn row(&self, place: usize) -> &[f32] {
        self.window.as_ref().map_or(&[], |window| window.row(&self.view, place))
    }

    fn diagonal(&self, place: usize) -> f32 {
        self.view.diagonal(self.rows[place]) as f32
    }
}

impl SearchMatrix<f32> for Rough<'_> {
    fn is_focused(&self) -> bool {
        self.window.is_some()
    }

    fn is_stored(&self) -> bool {
        self.window.as_ref().is_some_and(Window::is_whole) && !self.view.gram.is_linear()
    }

    fn on_demand(&self) -> Option<&dyn OnDemand<f32>> {
        self.is_one_block().then_some(self)
    }

    fn focus(&mut self, places: &[u32], free: usize, threads: Threads) {
        let gram = self.view.gram;
        let still_serves = |window: &Window| {
            let outside = places.iter().filter(|&&place| !window.has(place)).count();
            // Reading a stored value costs about as much as 6 multiply-adds.
            window.is_whole()
                || 6 * window.width() < gram.cost() * places.len() && 4 * outside < places.len()
        };
        if !self.window.as_ref().is_some_and(still_serves) {
            self.window = None;
            // With room for even a quarter of the rows, storing them beats computing each time.
            if gram.is_worth_storing()
                && free * places.len() * size_of::<f32>() / 4 <= gram.memory()
            {
                self.window = Some(Window::own(&self.view, self.rows, places, threads));
            }
        }
    }
}

impl Matrix<f32> for Rough<'_> {
    fn block(&self, places: &[u32], out: &mut Aligned<f32>, threads: Threads) -> usize {
        let ids = pick(self.rows, places);
        match &self.window {
            Some(window)
                if self.view.gram.cost() >= WORTH_GATHERING
                    && places.iter().all(|&place| window.has(place)) =>
            {
                window.block(&self.view, places, &ids, out, threads)
            }
            _ => self.view.block(&ids, out, threads),
        }
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        let directly = |terms: &Terms, targets: &[u32], sums: &mut [f64]| {
            add_sums(&self.view, self.rows, terms, targets, sums, threads)
        };
        let Some(window) = self.window.as_ref().filter(|_| !self.view.gram.is_linear()) else {
            return directly(terms, targets, sums);
        };
        if window.is_whole() {
            return window.add_sums(&self.view, terms, targets, sums, threads);
        }
        let mut parts = [Terms::default(), Terms::default()];
        for (&place, &weight) in terms.ids.iter().zip(&terms.weights) {
            parts[usize::from(window.has(place))].push(place, weight);
        }
        let [outside, inside] = parts;
        directly(&outside, targets, sums)?;
        let beyond: Vec<usize> = (0..targets.len()).filter(|&i| !window.has(targets[i])).collect();
        if beyond.len() < targets.len() {
            window.add_sums(&self.view, &inside, targets, sums, threads)?;
        }
        let mut rest = vec![0.0; beyond.len()];
        directly(&inside, &Vec::from_iter(beyond.iter().map(|&i| targets[i])), &mut rest)?;
        beyond.into_iter().zip(rest).for_each(|(i, rest)| sums[i] += rest);
        Ok(())
    }
}
