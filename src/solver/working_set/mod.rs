//! Second-order SMO (Fan, Chen and Lin, 2005) on a working set, whose kernel matrix is at hand.

mod rows;
mod scans;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

pub(super) use self::rows::WorkingRows;
use self::scans::{lowest, nearest_free, select_low, update_and_select_up};
use super::dual::{Dual, Variable, VariableId};
use super::momentum::{Momentum, Pace};
use crate::kernel::{MatrixBuffer, Real, STRIDE_UNIT, TAGS, Vector, add_scaled, simd};

/// The most variables in a working set.
pub(super) const LARGEST: usize = TAGS;
/// Added to a gradient to take it out of a maximum. Finite, because infinity cannot be tagged.
const BARRED: f64 = 1e30;

/// A large working set's first steps go this far past their pair's optimum, which later steps would
/// mostly have pushed further anyway. It saves about a sixth of the steps.
const OVERSHOOT: f64 = 1.25;
const LEAST_OVERSHOOTING: usize = 128;

/// Momentum starts after a sweep, which is a step for each variable. Each further sweep has up to
/// this many extrapolations, with at least this many steps between them.
const EXTRAPOLATIONS_PER_SWEEP: usize = 10;
const LEAST_STINT: usize = 8;
const PACE: Pace = Pace { start: 0.0, length: 0.95 };

/// The buffers of one working set, kept from round to round.
#[derive(Default)]
pub(super) struct WorkingSet<T> {
    pub variables: Vec<Variable>,
    group_count: usize,
    /// Each variable's.
    groups: Vec<u8>,
    stride: usize,
    /// Rows of `stride`: gradient, the diagonal, and each group's bars to rising and to falling.
    lines: MatrixBuffer<T>,
}

impl<T: Real> WorkingSet<T> {
    /// Takes a copy of the variables `members`. Its values are held relative to their group's
    /// level, where few digits are needed.
    pub fn load(
        &mut self,
        rows: &WorkingRows<T>,
        dual: &Dual,
        sums: &[f64],
        members: &[VariableId],
        levels: [f64; 2],
    ) {
        let stride = members.len().next_multiple_of(STRIDE_UNIT);
        (self.stride, self.group_count) = (stride, dual.groups());
        self.variables.clear();
        self.variables.extend(members.iter().map(|&v| dual.variables[v]));
        self.groups.clear();
        self.groups.extend(members.iter().map(|&v| dual.group(v) as u8));
        self.lines.reuse((2 + 2 * self.group_count) * stride);
        let (values, bars) = self.lines.split_at_mut(2 * stride);
        values.fill(T::default());
        for (line, bars) in bars.chunks_exact_mut(stride).enumerate() {
            bars.fill(T::of([BARRED, f64::INFINITY][line % 2]));
        }

        for (i, (&v, variable)) in members.iter().zip(&self.variables).enumerate() {
            let group = dual.group(v);
            values[i] = T::of(variable.linear_term - sums[dual.place(v)] - levels[group]);
            values[stride + i] = rows.diagonal(i);
            set_bars(&mut bars[2 * group * stride..], stride, i, variable, values[stride + i]);
        }
    }

    /// Variable `i`'s gradient, relative to its group's level.
    pub fn gradient(&self, i: usize) -> f64 {
        self.lines[i].wide()
    }

    /// K(i, i)
    pub fn diagonal(&self, i: usize) -> f64 {
        self.lines[self.stride + i].wide()
    }

    /// Steps until the working set's gap is within `goal`, at most `limit` times. Returns the steps
    /// taken.
    pub fn solve(&mut self, rows: &WorkingRows<T>, goal: f64, limit: usize) -> usize {
        let size = self.variables.len();
        let (mut steps, mut stint, mut momentum) = (0, size, None);
        loop {
            let overshoot = if steps == 0 && size > LEAST_OVERSHOOTING { OVERSHOOT } else { 1.0 };
            let allowed = stint.min(limit - steps);
            let taken = dispatch!(simd::level(), simd => {
                self.take_steps(simd, rows, T::of(goal), allowed, overshoot)
            });
            steps += taken;
            if taken < allowed || steps == limit {
                return steps;
            }
            match &mut momentum {
                None => momentum = Some(Momentum::new(PACE, &self.variables, &self.lines[..size])),
                Some(momentum) => self.extrapolate(momentum, rows),
            }
            stint = size / EXTRAPOLATIONS_PER_SWEEP + LEAST_STINT;
        }
    }

    fn extrapolate(&mut self, momentum: &mut Momentum<T>, rows: &WorkingRows<T>) {
        let size = self.variables.len();
        let stopped = momentum.extrapolate(&mut self.variables, &mut self.lines[..size]);
        (0..size).for_each(|i| self.set_bars(i));
        for (i, mut excess) in stopped {
            // With no partner, the excess is only rounding.
            while let Some(j) = self.partner(rows, i, excess) {
                let step = self.variables[j].take_up(&mut excess);
                self.set_bars(j);
                add_scaled(&mut self.lines[..size], T::of(step), rows.row(i));
                add_scaled(&mut self.lines[..size], T::of(-step), rows.row(j));
            }
        }
    }

    /// A variable of `i`'s group that can take some of its `excess`: the most similar free one, if
    /// any.
    fn partner(&self, rows: &WorkingRows<T>, i: usize, excess: f64) -> Option<usize> {
        if excess == 0.0 {
            return None;
        }
        let (size, group) = (self.variables.len(), self.groups[i]);
        let bars = self.lines[2 * self.stride * (1 + usize::from(group))..].split_at(self.stride);
        let nearest =
            dispatch!(simd::level(), simd => nearest_free(simd, rows.row(i), bars.0, bars.1));
        let has_room = |&j: &usize| {
            let variable = &self.variables[j];
            self.groups[j] == group
                && if excess > 0.0 { variable.can_rise() } else { variable.can_fall() }
        };
        Some(nearest).filter(|&j| j < size).into_iter().chain(0..size).find(has_room)
    }

    /// Brings variable `i`'s bars into line with its value.
    fn set_bars(&mut self, i: usize) {
        let (stride, diagonal) = (self.stride, self.lines[self.stride + i]);
        let bars = &mut self.lines[2 * stride * (1 + usize::from(self.groups[i]))..];
        set_bars(bars, stride, i, &self.variables[i], diagonal);
    }

    #[inline(always)]
    fn take_steps<S: Simd>(
        &mut self,
        simd: S,
        rows: &WorkingRows<T>,
        goal: T,
        limit: usize,
        overshoot: f64,
    ) -> usize {
        let stride = self.stride;
        let used = self.variables.len().next_multiple_of(2 * Vector::<T, S>::LEN);
        let row = |i: usize| &rows.row(i)[..used];
        let (gradient, lines) = self.lines.split_at_mut(stride);
        let (diagonal, bars) = lines.split_at_mut(stride);
        let (gradient, diagonal) = (&mut gradient[..used], &diagonal[..used]);

        // Groups take turns. Each step's change to the gradient is applied during the next search.
        let (mut steps, mut idle, mut group) = (0, 0, 0);
        let mut pending = (T::default(), diagonal, diagonal);
        // Just below the greatest gradient: a tagged zero is subnormal, which some programs flush.
        let mut levels = [-goal; 2];

        while idle < self.group_count {
            group = if group + 1 == self.group_count { 0 } else { group + 1 };
            idle += 1;
            let bars = &mut bars[2 * group * stride..][..2 * stride];
            let (step, row_i, row_j) = (std::mem::take(&mut pending.0), pending.1, pending.2);
            let i = update_and_select_up(
                simd,
                gradient,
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
            levels[group] = gradient[i] - goal;
            let row_i = row(i);
            let least_curvature =
                T::of(4.0 * T::ROUNDING * diagonal[i].wide().abs() + 1.0 / BARRED);
            let j = select_low(
                simd,
                gradient,
                row_i,
                &bars[stride..][..used],
                (gradient[i], diagonal[i]),
                least_curvature,
            );
            let slope = gradient[i] - gradient[j];
            let is_open =
                slope > goal || gradient[i] - lowest(simd, gradient, &bars[stride..]) > goal;
            if !(is_open && slope > T::default() && bars[stride + j].wide() < f64::INFINITY) {
                continue;
            }
            let curvature = (diagonal[i] - row_i[j]) + (diagonal[j] - row_i[j]);
            let curvature = if curvature > least_curvature { curvature } else { least_curvature };
            let (up, low) = (self.variables[i], self.variables[j]);
            let room = (up.high - up.beta).min(low.beta - low.low);
            let step = ((slope / curvature).wide() * overshoot).min(room);
            self.variables[i].advance(step);
            self.variables[j].advance(-step);
            if self.variables[i].beta == up.beta && self.variables[j].beta == low.beta {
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

/// A variable that cannot rise has its gradient lowered out of reach. One that cannot fall has an
/// infinite diagonal, so that no step with it gains anything.
#[inline(always)]
fn set_bars<T: Real>(bars: &mut [T], stride: usize, i: usize, variable: &Variable, diagonal: T) {
    bars[i] = [T::of(BARRED), T::default()][usize::from(variable.can_rise())];
    bars[stride + i] = [T::of(f64::INFINITY), diagonal][usize::from(variable.can_fall())];
}
