//! Second-order SMO on a block of variables whose kernel matrix is at hand.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::dual::{Dual, Variable};
use super::matrix::{OnDemand, SearchMatrix};
use crate::kernel::{Aligned, Real, TAGS, Vector, load, simd};
use crate::threads::Threads;

/// The most variables in a block.
pub(super) const LARGEST: usize = TAGS;
/// Added to a residual to take it out of a maximum. Finite, because infinity cannot be tagged.
const BARRED: f64 = 1e30;

/// A large block's first steps go this far past their pair's optimum, which later steps would
/// mostly have pushed further anyway. It saves about a sixth of the steps.
const OVERSHOOT: f64 = 1.25;
const LEAST_OVERSHOOTING: usize = 128;

/// The buffers of one block, kept from round to round.
#[derive(Default)]
pub(super) struct Block<T> {
    pub variables: Vec<Variable>,

    group_count: usize,
    matrix: Aligned<T>,
    stride: usize,
    /// Rows of `stride`: residuals, the diagonal, and each group's bars to rising and to falling.
    lines: Aligned<T>,
}

impl<T: Real> Block<T> {
    /// Takes a copy of the variables `members`. Residuals are held relative to their group's
    /// level, where few digits are needed.
    pub fn load(
        &mut self,
        matrix: &impl SearchMatrix<T>,
        dual: &Dual,
        sums: &[f64],
        members: &[u32],
        levels: [f64; 2],
        threads: Threads,
    ) {
        let on_demand = on_demand(matrix, dual, members);
        let stride = match on_demand {
            Some(_) => members.len().next_multiple_of(32),
            None => matrix.block(&dual.places(members), &mut self.matrix, threads),
        };
        (self.stride, self.group_count) = (stride, dual.groups());
        self.variables.clear();
        self.variables.extend(members.iter().map(|&v| dual.variables[v as usize]));
        self.lines.reuse((2 + 2 * self.group_count) * stride);
        let (values, bars) = self.lines.split_at_mut(2 * stride);
        values.fill(T::default());
        for (line, bars) in bars.chunks_exact_mut(stride).enumerate() {
            bars.fill(T::of([BARRED, f64::INFINITY][line % 2]));
        }

        for (i, (&v, variable)) in members.iter().zip(&self.variables).enumerate() {
            let group = dual.group(v);
            values[i] = T::of(variable.target - sums[dual.place(v)] - levels[group]);
            values[stride + i] =
                on_demand.map_or_else(|| self.matrix[i * stride + i], |whole| whole.diagonal(i));
            set_bars(&mut bars[2 * group * stride..], stride, i, variable, values[stride + i]);
        }
    }

    /// Variable `i`'s residual, relative to its group's level.
    pub fn residual(&self, i: usize) -> f64 {
        self.lines[i].wide()
    }

    /// K(i, i)
    pub fn diagonal(&self, i: usize) -> f64 {
        self.lines[self.stride + i].wide()
    }

    /// Steps until the block's gap is within `goal`, at most `limit` times. Returns the steps taken.
    pub fn solve(&mut self, on_demand: Option<&dyn OnDemand<T>>, goal: f64, limit: usize) -> usize {
        dispatch!(simd::level(), simd => self.solve_with(simd, on_demand, T::of(goal), limit))
    }

    #[inline(always)]
    fn solve_with<S: Simd>(
        &mut self,
        simd: S,
        on_demand: Option<&dyn OnDemand<T>>,
        goal: T,
        limit: usize,
    ) -> usize {
        let (stride, matrix) = (self.stride, &self.matrix[..]);
        let used = self.variables.len().next_multiple_of(2 * Vector::<T, S>::LEN);
        let row = |i: usize| {
            &on_demand.map_or_else(|| &matrix[i * stride..], |whole| whole.row(i))[..used]
        };
        let (residuals, lines) = self.lines.split_at_mut(stride);
        let (diagonal, bars) = lines.split_at_mut(stride);
        let (residuals, diagonal) = (&mut residuals[..used], &diagonal[..used]);

        // Groups take turns. Each step's change to the residuals is applied during the next search.
        let (mut steps, mut idle, mut group) = (0, 0, 0);
        let mut pending = (T::default(), diagonal, diagonal);
        // Just below the greatest residual: a tagged zero is subnormal, which some programs flush.
        let mut levels = [-goal; 2];
        let overshooting = if used > LEAST_OVERSHOOTING { used } else { 0 };
        while idle < self.group_count {
            group = if group + 1 == self.group_count { 0 } else { group + 1 };
            idle += 1;
            let bars = &mut bars[2 * group * stride..][..2 * stride];
            let (step, row_i, row_j) = (std::mem::take(&mut pending.0), pending.1, pending.2);
            let i = update_and_find_riser(
                simd,
                residuals,
                step,
                row_i,
                row_j,
                &bars[..used],
                levels[group],
            );
            if steps == limit {
                break;
            } else if bars[i] != T::default() {
                continue;
            }
            levels[group] = residuals[i] - goal;
            let row_i = row(i);
            let least_curvature =
                T::of(4.0 * T::ROUNDING * diagonal[i].wide().abs() + 1.0 / BARRED);
            let j = find_faller(
                simd,
                residuals,
                row_i,
                &bars[stride..][..used],
                (residuals[i], diagonal[i]),
                least_curvature,
            );
            let slope = residuals[i] - residuals[j];
            let is_open =
                slope > goal || residuals[i] - lowest(simd, residuals, &bars[stride..]) > goal;
            if !(is_open && slope > T::default() && bars[stride + j].wide() < f64::INFINITY) {
                continue;
            }
            let curvature = (diagonal[i] - row_i[j]) + (diagonal[j] - row_i[j]);
            let curvature = if curvature > least_curvature { curvature } else { least_curvature };
            let (riser, faller) = (self.variables[i], self.variables[j]);
            let room = (riser.high - riser.beta).min(faller.beta - faller.low);
            let step = ((slope / curvature).wide()
                * if steps < overshooting { OVERSHOOT } else { 1.0 })
            .min(room);
            self.variables[i].advance(step);
            self.variables[j].advance(-step);
            if self.variables[i].beta == riser.beta && self.variables[j].beta == faller.beta {
                continue;
            }
            set_bars(bars, stride, i, &self.variables[i], diagonal[i]);
            set_bars(bars, stride, j, &self.variables[j], diagonal[j]);
            pending = (T::of(step), row_i, row(j));
            (steps, idle) = (steps + 1, 0);
        }
        steps
    }
}

/// The matrix's own rows, if they serve as those of a block of `members`.
pub(super) fn on_demand<'a, T>(
    matrix: &'a impl SearchMatrix<T>,
    dual: &Dual,
    members: &[u32],
) -> Option<&'a dyn OnDemand<T>> {
    let is_whole = members.len() == dual.variables.len() && members.len() == dual.rows.len();
    matrix.on_demand().filter(|_| is_whole)
}

/// A variable that cannot rise has its residual lowered out of reach. One that cannot fall has an
/// infinite diagonal, so that no step with it gains anything.
#[inline(always)]
fn set_bars<T: Real>(bars: &mut [T], stride: usize, i: usize, variable: &Variable, diagonal: T) {
    bars[i] = [T::of(BARRED), T::default()][usize::from(variable.can_rise())];
    bars[stride + i] = [T::of(f64::INFINITY), diagonal][usize::from(variable.can_fall())];
}

/// Applies a step from variable j to i, and finds the greatest residual that can rise. Residuals
/// are compared relative to `level`, so that tags overwrite no digit that matters.
#[inline(always)]
fn update_and_find_riser<T: Real, S: Simd>(
    simd: S,
    residuals: &mut [T],
    step: T,
    row_i: &[T],
    row_j: &[T],
    bars: &[T],
    level: T,
) -> usize {
    let lanes = Vector::<T, S>::LEN;
    let mut tags = T::first_tags(simd);
    let mut best = [Vector::<T, S>::splat(simd, T::of(-2.0 * BARRED)); 2];
    let rows = row_i.chunks_exact(2 * lanes).zip(row_j.chunks_exact(2 * lanes));
    let own = residuals.chunks_exact_mut(2 * lanes).zip(bars.chunks_exact(2 * lanes));
    for ((residuals, bars), (row_i, row_j)) in own.zip(rows) {
        for (v, best) in best.iter_mut().enumerate() {
            let change = load::<T, S>(simd, row_j, v) - load::<T, S>(simd, row_i, v);
            let residual = change.mul_add(step, load::<T, S>(simd, residuals, v));
            residual.store_slice(&mut residuals[v * lanes..][..lanes]);
            let height = residual - (load::<T, S>(simd, bars, v) + level);
            *best = best.max(T::tagged::<S>(height, tags));
            tags = T::next_tags::<S>(tags);
        }
    }
    best[0].max(best[1]).reduce_max().tag().min(residuals.len() - 1)
}

/// The partner of `i` that gains most.
#[inline(always)]
fn find_faller<T: Real, S: Simd>(
    simd: S,
    residuals: &[T],
    row_i: &[T],
    diagonal: &[T],
    (top, own): (T, T),
    least_curvature: T,
) -> usize {
    let lanes = Vector::<T, S>::LEN;
    let zero = Vector::<T, S>::splat(simd, T::default());
    let (top, own) = (zero + top, zero + own);
    let mut tags = T::first_tags(simd);
    let mut best = [zero; 2];
    let kernel = diagonal.chunks_exact(2 * lanes).zip(row_i.chunks_exact(2 * lanes));
    for (residuals, (diagonal, row_i)) in residuals.chunks_exact(2 * lanes).zip(kernel) {
        for (v, best) in best.iter_mut().enumerate() {
            let slope = (top - load::<T, S>(simd, residuals, v)).max(zero);
            let both = own + load::<T, S>(simd, diagonal, v);
            let curvature = load::<T, S>(simd, row_i, v).mul_add(T::of(-2.0), both);
            let gain = slope * slope * curvature.max(least_curvature).approximate_recip();
            *best = best.max(T::tagged::<S>(gain, tags));
            tags = T::next_tags::<S>(tags);
        }
    }
    best[0].max(best[1]).reduce_max().tag().min(residuals.len() - 1)
}

/// The least residual that can fall.
#[inline(always)]
fn lowest<T: Real, S: Simd>(simd: S, residuals: &[T], bars: &[T]) -> T {
    let lanes = Vector::<T, S>::LEN;
    let mut lowest = Vector::<T, S>::splat(simd, T::of(BARRED));
    for (residuals, bars) in residuals.chunks_exact(lanes).zip(bars.chunks_exact(lanes)) {
        let is_barred = load::<T, S>(simd, bars, 0).simd_eq(T::of(f64::INFINITY));
        lowest = lowest.min(is_barred.select(lowest, load::<T, S>(simd, residuals, 0)));
    }
    lowest.reduce_min()
}
