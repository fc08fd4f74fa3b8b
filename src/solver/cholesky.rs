//! The Cholesky factor L of a block of the kernel matrix.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::submatrix::SubmatrixF64;
use crate::kernel::{Matrix, MatrixBuffer, Place, add_scaled, dot, load, simd};
use crate::threads::Threads;

/// Rows are eliminated this many at a time, so that each finished row is read once for them all.
const BAND: usize = 64;

/// L by rows, with L Lᵀ the block plus a ridge of a few roundings.
pub(super) struct Factor {
    rows: MatrixBuffer<f64>,
    stride: usize,
}

impl Factor {
    /// `None` if the block is far from positive definite, as a sigmoid kernel's can be.
    pub fn of_block(matrix: &SubmatrixF64, places: &[Place], threads: Threads) -> Option<Self> {
        Self::of(places.len(), |rows| matrix.block(places, rows, threads), threads)
    }

    /// That of the symmetric matrix with `value(i, j)` for each j up to i.
    pub fn of_lower_triangle(
        size: usize,
        value: impl Fn(usize, usize) -> f64,
        threads: Threads,
    ) -> Option<Self> {
        let write = |rows: &mut MatrixBuffer<f64>| {
            rows.reuse(size * size);
            for (i, row) in rows.chunks_exact_mut(size).enumerate() {
                (0..=i).for_each(|j| row[j] = value(i, j));
            }
            size
        };
        Self::of(size, write, threads)
    }

    /// `write` writes the matrix, and returns the stride of its rows.
    fn of(
        size: usize,
        write: impl Fn(&mut MatrixBuffer<f64>) -> usize,
        threads: Threads,
    ) -> Option<Self> {
        let mut factor = Self { rows: MatrixBuffer::default(), stride: 0 };
        for roundings in [2.0, 200.0, 2e4] {
            factor.stride = write(&mut factor.rows);
            if factor.decompose(roundings * f64::EPSILON * size as f64, threads) {
                return Some(factor);
            }
        }
        None
    }

    fn decompose(&mut self, relative_ridge: f64, threads: Threads) -> bool {
        let (stride, size) = (self.stride, self.rows.len() / self.stride);
        let largest = (0..size).map(|i| self.rows[i * stride + i]).fold(0.0, f64::max);
        for first in (0..size).step_by(BAND) {
            if threads.control.check_cancelled().is_err() {
                return false;
            }
            let count = BAND.min(size - first);
            let (done, band) = self.rows.split_at_mut(first * stride);
            let share = threads.share(count, first * first).next_multiple_of(4);
            threads.pieces(&mut band[..count * stride], share * stride, |_, rows| {
                dispatch!(simd::level(), simd => eliminate(simd, done, rows, stride));
            });
            for i in first..first + count {
                let (done, row) = self.rows.split_at_mut(i * stride);
                substitute(done, stride, &mut row[..i], 0, first);
                let pivot = row[i] + relative_ridge * largest - dot(&row[..i], &row[..i]);
                row[i] = pivot.sqrt();
                if !row[i].is_normal() {
                    return false;
                }
            }
        }
        true
    }

    /// x ← L⁻¹ x
    pub fn forward(&self, x: &mut [f64]) {
        let first = x.iter().position(|&x| x != 0.0).unwrap_or(x.len());
        substitute(&self.rows, self.stride, x, first, first);
    }

    /// x ← L⁻ᵀ x
    pub fn backward(&self, x: &mut [f64]) {
        for (i, row) in self.rows.chunks_exact(self.stride).enumerate().rev() {
            let (earlier, own) = x.split_at_mut(i);
            own[0] /= row[i];
            add_scaled(earlier, -own[0], row);
        }
    }
}

/// Solves the lower triangle of `rows` for `x` in place, given that `x` starts with `zeros` zeros
/// and is solved up to `solved`.
fn substitute(rows: &[f64], stride: usize, x: &mut [f64], zeros: usize, solved: usize) {
    for i in solved..x.len() {
        let row = &rows[i * stride..];
        x[i] = (x[i] - dot(&row[zeros..i], &x[zeros..i])) / row[i];
    }
}

/// [`substitute`] on the even number of rows `done`, for four of `rows` against two of those at a
/// time.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, done: &[f64], rows: &mut [f64], stride: usize) {
    let lanes = S::f64s::LEN;
    for (pair, pivots) in done.chunks_exact(2 * stride).enumerate() {
        let (j, (upper, lower)) = (2 * pair, pivots.split_at(stride));
        let whole = j - j % lanes;
        for four in rows.chunks_mut(4 * stride) {
            let last = four.len() / stride - 1;
            let row = |r: usize| four[r.min(last) * stride..][..whole].chunks_exact(lanes);
            let pivots = upper[..whole].chunks_exact(lanes).zip(lower[..whole].chunks_exact(lanes));
            let mut sums = [[S::f64s::splat(simd, 0.0); 2]; 4];
            let (mut a, mut b, mut c, mut d) = (row(0), row(1), row(2), row(3));
            for (upper, lower) in pivots {
                let (Some(a), Some(b), Some(c), Some(d)) = (a.next(), b.next(), c.next(), d.next())
                else {
                    break;
                };
                let (upper, lower) =
                    (load::<f64, S>(simd, upper, 0), load::<f64, S>(simd, lower, 0));
                for (sums, x) in sums.iter_mut().zip(&[a, b, c, d]) {
                    let x = load::<f64, S>(simd, x, 0);
                    *sums = [x.mul_add(upper, sums[0]), x.mul_add(lower, sums[1])];
                }
            }
            for (x, sums) in four.chunks_exact_mut(stride).zip(&sums) {
                for (j, pivots, sum) in [(j, upper, sums[0]), (j + 1, lower, sums[1])] {
                    let rest: f64 = (whole..j).map(|k| x[k] * pivots[k]).sum();
                    x[j] = (x[j] - sum.reduce_sum() - rest) / pivots[j];
                }
            }
        }
    }
}
