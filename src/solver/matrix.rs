//! A problem's kernel matrix in each precision, indexed by place in [`Dual::rows`](super::Dual::rows).

use super::block;
use crate::Result;
use crate::kernel::{
    Aligned, Gram, Matrix, OnDemand, Terms, View, Window, add_to_some, counting, pick,
};
use crate::memory::Buffer;
use crate::threads::Threads;

/// The most work in a row whose packed points stay in the second-level cache.
const ONE_BLOCK_WORK: usize = 100_000;
/// The largest copy of rows that is made to halve their exact sums.
const MUTUAL_BYTES: usize = 16 << 20;
/// Fewer rows than this do not repay the copy.
const LEAST_MUTUAL_ROWS: usize = 64;

/// Where the kernel values of the active rows' sums come from.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Supply {
    Computed,
    /// A row, once used, is at hand for the active places,
    Focused,
    /// or for every place.
    Stored,
    /// Every row is at hand from the start.
    Complete,
}

/// What the search needs beyond a [`Matrix`].
pub(super) trait SearchMatrix<T: Copy>: Matrix<T> {
    /// Says that the rows at `places` are active, and that about `free` of them will keep moving.
    fn focus(&mut self, _places: &[u32], _free: usize, _threads: Threads) {}

    fn supply(&self) -> Supply {
        Supply::Computed
    }

    /// Whether a block of all rows has them computed one at a time, as steps ask for them.
    fn is_one_block(&self) -> bool {
        false
    }

    /// The matrix of the block that `places` span.
    fn rows<'a>(
        &'a self,
        places: &[u32],
        buffer: &'a mut Aligned<T>,
        threads: Threads,
    ) -> BlockRows<'a, T> {
        BlockRows::ready(self, places, buffer, threads)
    }
}

/// A block's matrix.
pub(super) enum BlockRows<'a, T> {
    Ready { values: &'a [T], stride: usize },
    OnDemand(Box<dyn OnDemand<T> + 'a>),
}

impl<'a, T: Copy> BlockRows<'a, T> {
    fn ready(
        matrix: &(impl Matrix<T> + ?Sized),
        places: &[u32],
        buffer: &'a mut Aligned<T>,
        threads: Threads,
    ) -> Self {
        let stride = matrix.block(places, buffer, threads);
        Self::Ready { values: buffer, stride }
    }

    /// Row `i`, and perhaps more.
    #[inline(always)]
    pub fn row(&self, i: usize) -> &[T] {
        match self {
            Self::Ready { values, stride } => &values[i * stride..],
            Self::OnDemand(rows) => rows.row(i),
        }
    }

    pub fn diagonal(&self, i: usize) -> T {
        match self {
            Self::Ready { values, stride } => values[i * stride + i],
            Self::OnDemand(rows) => rows.diagonal(i),
        }
    }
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
        let pays =
            self.gram.is_worth_storing() && terms.len().min(targets.len()) >= LEAST_MUTUAL_ROWS;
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

    /// See [`View::bounded_sums`].
    pub fn bounded_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
    ) -> Result<Buffer<(f64, f64)>> {
        let add_sums =
            |terms: &Terms, sums: &mut [f64]| self.add_sums(terms, targets, sums, threads);
        self.view.bounded_sums(add_sums, self.rows, terms, targets)
    }
}

impl SearchMatrix<f32> for Rough<'_> {
    fn supply(&self) -> Supply {
        match &self.window {
            _ if self.view.gram.is_linear() => Supply::Computed,
            Some(window) if window.is_complete() => Supply::Complete,
            Some(window) if window.is_whole() => Supply::Stored,
            Some(_) => Supply::Focused,
            None => Supply::Computed,
        }
    }

    fn is_one_block(&self) -> bool {
        self.rows.len() <= block::LARGEST
            && self.rows.len() * self.view.gram.cost() <= ONE_BLOCK_WORK
    }

    fn rows<'a>(
        &'a self,
        places: &[u32],
        buffer: &'a mut Aligned<f32>,
        threads: Threads,
    ) -> BlockRows<'a, f32> {
        let is_all = || places.iter().copied().eq(0..self.rows.len() as u32);
        match &self.window {
            Some(window) if self.is_one_block() && is_all() => {
                BlockRows::OnDemand(Box::new(window.whole(&self.view)))
            }
            Some(window) if window.is_worth_gathering(&self.view, places) => {
                let ids = pick(self.rows, places);
                BlockRows::OnDemand(Box::new(
                    window.block(&self.view, places, ids, buffer, threads),
                ))
            }
            _ => BlockRows::ready(self, places, buffer, threads),
        }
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
        self.view.block(&pick(self.rows, places), out, threads)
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
        if targets.iter().any(|&place| window.has(place)) {
            window.add_sums(&self.view, &inside, targets, sums, threads)?;
        }
        add_to_some(
            targets,
            sums,
            |i| !window.has(targets[i]),
            |targets, sums| directly(&inside, targets, sums),
        )
    }
}
