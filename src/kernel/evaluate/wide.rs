//! The whole Gram matrix of few and very wide rows, as one symmetric product in f64.
//!
//! Nearly all such rows become support vectors, so the search would need every value in f32 and
//! the check would need it again. The rows are read once, a stretch of columns at a time, and
//! multiplied as they lie, since packing them would cost as much as the product.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::explicit::Explicit;
use crate::data::Rows;
use crate::error::Result;
use crate::kernel::function::Kernel;
use crate::kernel::layout::Coordinates;
use crate::kernel::vector::functions::{self, with_function};
use crate::kernel::vector::{Real, load, simd};
use crate::memory::Buffer;
use crate::threads::Threads;

/// Rows are wide if they have this many features for each row, and at least this many in all.
const FEATURES_PER_ROW: usize = 2;
const LEAST_FEATURES: usize = 512;
/// The columns read at a time, with a cache line between rows so that they fall in different sets.
const STRETCH: usize = 512;
const PITCH: usize = STRETCH + 8;
/// The products held in registers: those of this many rows of a band with this many others.
const TALL: usize = 3;
const BROAD: usize = 4;
/// The rows of one piece of work, which stay in the second-level cache.
const BAND: usize = 2 * TALL * BROAD;

/// The matrix, if the rows are wide and their products are accurate.
pub(super) fn whole_matrix(
    coordinates: &Coordinates,
    rows: &Rows,
    threads: Threads,
) -> Result<Option<Explicit<'static>>> {
    let is_wide = coordinates.width >= LEAST_FEATURES.max(FEATURES_PER_ROW * rows.len());
    if !is_wide || coordinates.slots.is_some() || coordinates.kernel == Kernel::Linear {
        return Ok(None);
    }
    // Whole bands, and whole pairs of the widest vectors.
    let (count, stride) = (rows.len(), rows.len().next_multiple_of(2 * BAND));
    let mut matrix = Buffer::<f64>::zeros(count.next_multiple_of(BAND) * stride);
    let mut points = Buffer::<f64>::zeros(count.next_multiple_of(BAND) * PITCH);
    for (first, centre) in (0..).step_by(STRETCH).zip(coordinates.centre.chunks(STRETCH)) {
        threads.control.check_cancelled()?;
        threads.pieces(&mut points[..count * PITCH], BAND * PITCH, |start, points| {
            for (point, row) in points.chunks_exact_mut(PITCH).zip(start / PITCH..) {
                let (point, rest) = point.split_at_mut(centre.len());
                rows.stored_row(row).copy_columns(first, point);
                point.iter_mut().zip(centre).for_each(|(x, c)| *x = (*x - c) * coordinates.scale);
                rest.fill(0.0);
            }
        });
        // The later bands have the most work, and go first.
        let mut bands = Vec::from_iter(matrix.chunks_exact_mut(BAND * stride).enumerate().rev());
        threads.pieces(&mut bands, 1, |_, piece| {
            let (band, products) = &mut piece[0];
            let points = &points[..(*band + 1) * BAND * PITCH];
            dispatch!(simd::level(), simd => add_band(simd, points, centre.len(), products));
        });
    }

    let lengths = Vec::from_iter((0..count).map(|i| matrix[i * stride + i]));
    let longest = lengths.iter().fold(0.0, |longest, &length| length.max(longest));
    let most = if coordinates.is_rbf() { f64::FAR } else { f64::MAX };
    if !(longest < most && coordinates.size(longest) < 1e150) {
        return Ok(None);
    }
    let biases = Vec::from_iter(lengths.iter().map(|&length| coordinates.bias(length)));
    for (i, j) in (0..count).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let product = matrix[i * stride + j] + (biases[i] + biases[j]);
        (matrix[i * stride + j], matrix[j * stride + i]) = (product, product);
    }
    threads.pieces(&mut matrix, BAND * stride, |_, band| {
        dispatch!(simd::level(), simd => {
            with_function!(coordinates.kernel, f => functions::in_place(simd, f, band));
        });
    });
    Ok(Some(Explicit::computed(Rows::of_dense(matrix.into(), stride)?, lengths)))
}

/// Adds the products of the last [`BAND`] of `points` with all of them, over `len` columns.
#[inline(always)]
fn add_band<S: Simd>(simd: S, points: &[f64], len: usize, products: &mut [f64]) {
    let (lanes, stride) = (S::f64s::LEN, products.len() / BAND);
    let (len, band) = (len.next_multiple_of(lanes), &points[points.len() - BAND * PITCH..]);
    for (j, others) in points.chunks_exact(BROAD * PITCH).enumerate() {
        for (i, own) in band.chunks_exact(TALL * PITCH).enumerate() {
            let (own, others) = (&own[..TALL * PITCH], &others[..BROAD * PITCH]);
            let mut sums = [[S::f64s::splat(simd, 0.0); BROAD]; TALL];
            for v in 0..len.min(STRETCH) / lanes {
                let mut x = [sums[0][0]; TALL];
                for (r, x) in x.iter_mut().enumerate() {
                    *x = load::<f64, S>(simd, &own[r * PITCH..][..STRETCH], v);
                }
                for c in 0..BROAD {
                    let y = load::<f64, S>(simd, &others[c * PITCH..][..STRETCH], v);
                    for r in 0..TALL {
                        sums[r][c] = x[r].mul_add(y, sums[r][c]);
                    }
                }
            }
            for (r, sums) in sums.iter().enumerate() {
                let out = &mut products[(i * TALL + r) * stride + j * BROAD..][..BROAD];
                for (out, sum) in out.iter_mut().zip(sums) {
                    *out += sum.reduce_sum();
                }
            }
        }
    }
}
