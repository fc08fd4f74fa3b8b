//! Dot products with the C's bits: each one adds its terms in order and never fuses a multiply
//! with an add. The speed comes from working on several of them side by side.

use std::array::from_fn;

use fearless_simd::{f64x2, f64x4, prelude::*};

use super::Sample;

/// Rows worked on side by side: two vectors of sums, which hides the latency of an add.
const BATCH: usize = 8;
/// Products shorter than this overlap well enough when taken one after another.
const MIN_BATCHED_FEATURES: usize = 6;

/// The dot product, summed from the first term to the last.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// a·a, a·b and b·b.
#[inline]
pub(super) fn pair_products(a: &[f64], b: &[f64]) -> [f64; 3] {
    (a.iter().zip(b)).fold([0.0; 3], |[aa, ab, bb], (a, b)| {
        [aa + a * a, ab + a * b, bb + b * b]
    })
}

/// Calls `visit` with each of `rows`, in order, and its products with the `points`.
#[inline(always)]
pub(super) fn each_product<S: Simd, const POINTS: usize>(
    simd: S,
    sample: Sample,
    mut rows: impl Iterator<Item = usize>,
    points: [&[f64]; POINTS],
    mut visit: impl FnMut(usize, [f64; POINTS]),
) {
    if sample.features() < MIN_BATCHED_FEATURES {
        for row in rows {
            visit(row, from_fn(|point| dot(sample.row(row), points[point])));
        }
        return;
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
            visit(batch[lane], from_fn(|point| products[point][lane]));
        }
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
    (
        a.zip_low(b).combine(c.zip_low(d)),
        a.zip_high(b).combine(c.zip_high(d)),
    )
}
