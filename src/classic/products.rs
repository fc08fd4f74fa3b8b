//! Dot products with the C's bits: each one adds its terms in order and never fuses a multiply
//! with an add. The speed comes from working on several of them side by side.

use std::array::from_fn;

use fearless_simd::{dispatch, f64x2, f64x4, prelude::*};

use super::Sample;
use crate::kernel::simd::level;

/// Rows worked on side by side: two vectors of sums, which hides the latency of an add.
const BATCH: usize = 8;
/// Products shorter than this overlap well enough when taken one after another.
const MIN_BATCHED_FEATURES: usize = 8;
/// A sample with fewer values than this is done before vector code could start.
const MIN_VECTORIZED_VALUES: usize = 128;

/// The dot product, summed from the first term to the last.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a_pairs, a_last), (b_pairs, b_last)) = (a[..len].as_chunks(), b[..len].as_chunks());
    // Two at a time, so that one instruction can make both products.
    let sum = (a_pairs.iter().zip(b_pairs))
        .fold(0.0, |sum, ([a0, a1], [b0, b1])| sum + a0 * b0 + a1 * b1);
    (a_last.iter().zip(b_last)).fold(sum, |sum, (a, b)| sum + a * b)
}

/// a·a, a·b and b·b.
#[inline]
pub(super) fn pair_products(a: &[f64], b: &[f64]) -> [f64; 3] {
    (a.iter().zip(b)).fold([0.0; 3], |[aa, ab, bb], (a, b)| [aa + a * a, ab + a * b, bb + b * b])
}

/// Some rows, in rising order. Any iterator is one; a scan of the alphas can use vectors too.
pub(super) trait Selection: Sized {
    fn plain(self) -> impl Iterator<Item = usize>;

    #[inline(always)]
    fn vectorized<S: Simd>(self, _simd: S) -> impl Iterator<Item = usize> {
        Inlined(self.plain())
    }
}

impl<I: Iterator<Item = usize>> Selection for I {
    #[inline(always)]
    fn plain(self) -> impl Iterator<Item = usize> {
        self
    }
}

/// An iterator whose `fold` is always inlined, so that it sees a constant length of row.
struct Inlined<I>(I);

impl<I: Iterator> Iterator for Inlined<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    #[inline(always)]
    fn fold<T, F: FnMut(T, I::Item) -> T>(self, mut total: T, mut add: F) -> T {
        for item in self.0 {
            total = add(total, item);
        }
        total
    }
}

/// Folds `add` over each of `rows`, in order, and its products with the `points`.
#[inline(always)]
pub(super) fn fold_products<T, const POINTS: usize>(
    sample: Sample,
    rows: impl Selection,
    points: [&[f64]; POINTS],
    total: T,
    add: impl FnMut(T, usize, [f64; POINTS]) -> T,
) -> T {
    if sample.values().len() < MIN_VECTORIZED_VALUES {
        fold_products_singly(sample, Inlined(rows.plain()), points, total, add)
    } else {
        dispatch!(level(), simd => {
            fold_products_with(simd, sample, rows.vectorized(simd), points, total, add)
        })
    }
}

#[inline(always)]
fn fold_products_with<S: Simd, T, const POINTS: usize>(
    simd: S,
    sample: Sample,
    mut rows: impl Iterator<Item = usize>,
    points: [&[f64]; POINTS],
    mut total: T,
    mut add: impl FnMut(T, usize, [f64; POINTS]) -> T,
) -> T {
    if sample.features() < MIN_BATCHED_FEATURES {
        return fold_products_singly(sample, rows, points, total, add);
    }
    while let Some(first) = rows.next() {
        // A short batch repeats its first row.
        let mut batch = [first; BATCH];
        let mut len = 1;
        while len < BATCH
            && let Some(row) = rows.next()
        {
            batch[len] = row;
            len += 1;
        }
        let products = batch_products(simd, from_fn(|lane| sample.row(batch[lane])), points);
        for lane in 0..len {
            total = add(total, batch[lane], from_fn(|point| products[point][lane]));
        }
    }
    total
}

/// [`fold_products`] without vectors, for short rows or few of them.
#[inline(always)]
fn fold_products_singly<T, const POINTS: usize>(
    sample: Sample,
    rows: impl Iterator<Item = usize>,
    points: [&[f64]; POINTS],
    total: T,
    add: impl FnMut(T, usize, [f64; POINTS]) -> T,
) -> T {
    #[inline(always)]
    fn of_length<T, const POINTS: usize>(
        features: usize,
        values: &[f64],
        rows: impl Iterator<Item = usize>,
        points: [&[f64]; POINTS],
        total: T,
        mut add: impl FnMut(T, usize, [f64; POINTS]) -> T,
    ) -> T {
        let points: [_; POINTS] = from_fn(|point| &points[point][..features]);
        rows.fold(
            total,
            #[inline(always)]
            |total, row| {
                let values = &values[row * features..][..features];
                add(total, row, from_fn(|point| dot(values, points[point])))
            },
        )
    }
    // Setting up a loop costs more than these few terms, and a known length removes it.
    match sample.features() {
        2 => of_length(2, sample.values(), rows, points, total, add),
        3 => of_length(3, sample.values(), rows, points, total, add),
        4 => of_length(4, sample.values(), rows, points, total, add),
        5 => of_length(5, sample.values(), rows, points, total, add),
        6 => of_length(6, sample.values(), rows, points, total, add),
        7 => of_length(7, sample.values(), rows, points, total, add),
        features => of_length(features, sample.values(), rows, points, total, add),
    }
}

/// One row to a lane. Features are read two at a time and transposed in registers.
#[inline(always)]
fn batch_products<S: Simd, const POINTS: usize>(
    simd: S,
    rows: [&[f64]; BATCH],
    points: [&[f64]; POINTS],
) -> [[f64; BATCH]; POINTS] {
    let features = rows[0].len();
    let row_pairs: [_; BATCH] = from_fn(|lane| &rows[lane].as_chunks::<2>().0[..features / 2]);
    let point_pairs: [_; POINTS] = from_fn(|at| &points[at].as_chunks::<2>().0[..features / 2]);
    let mut sums = [[f64x4::splat(simd, 0.0); 2]; POINTS];
    for pair in 0..features / 2 {
        for half in 0..2 {
            let load = |lane: usize| f64x2::load_array(simd, row_pairs[4 * half + lane][pair]);
            let (even, odd) = transpose(load(0), load(1), load(2), load(3));
            for (sums, point) in sums.iter_mut().zip(point_pairs) {
                sums[half] = sums[half] + even * point[pair][0] + odd * point[pair][1];
            }
        }
    }
    let mut products = [[0.0; BATCH]; POINTS];
    for ((products, [low, high]), point) in products.iter_mut().zip(sums).zip(points) {
        *products = low.combine(high).to_array();
        if features % 2 == 1 {
            for (product, row) in products.iter_mut().zip(rows) {
                *product += row[features - 1] * point[features - 1];
            }
        }
    }
    products
}

#[inline(always)]
fn transpose<S: Simd>(a: f64x2<S>, b: f64x2<S>, c: f64x2<S>, d: f64x2<S>) -> (f64x4<S>, f64x4<S>) {
    (a.zip_low(b).combine(c.zip_low(d)), a.zip_high(b).combine(c.zip_high(d)))
}
