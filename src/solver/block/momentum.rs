//! Momentum for a block on which SMO zigzags: every so many steps, the variables leap on along the
//! way that they have just come. The residuals change along it as they did before, so only a
//! variable that meets a bound needs kernel values.

use fearless_simd::dispatch;

use super::scans::nearest_free;
use super::{Block, BlockRows};
use crate::kernel::{Real, add_scaled, simd};

/// The share of the way since the last leap began that the next one goes again.
const KEPT: f64 = 0.95;

/// The variables and their residuals just before the last leap.
pub(super) struct Momentum<T> {
    betas: Vec<f64>,
    residuals: Vec<T>,
}

impl<T: Real> Momentum<T> {
    pub fn at(block: &Block<T>) -> Self {
        let betas: Vec<f64> = block.variables.iter().map(|variable| variable.beta).collect();
        Self { residuals: block.lines[..betas.len()].to_vec(), betas }
    }

    /// Leaps if the way still leads uphill. If the last leap lost more than the steps since have
    /// won, it is taken back, so the objective never falls from one call to the next.
    pub fn leap(&mut self, block: &mut Block<T>, rows: &BlockRows<T>) {
        let (mut slope, mut first_slope) = (0.0, 0.0);
        for (i, (variable, beta)) in block.variables.iter().zip(&self.betas).enumerate() {
            slope += (variable.beta - beta) * block.residual(i);
            first_slope += (variable.beta - beta) * self.residuals[i].wide();
        }
        if slope + first_slope < 0.0 {
            block.lines[..self.betas.len()].copy_from_slice(&self.residuals);
            for (i, &beta) in self.betas.iter().enumerate() {
                block.variables[i].beta = beta;
                block.set_bars(i);
            }
            return;
        }
        let length = if slope > 0.0 { KEPT } else { 0.0 };
        for (now, then) in block.lines.iter_mut().zip(&mut self.residuals) {
            *now = *now + T::of(length) * (*now - std::mem::replace(then, *now));
        }
        let mut overshot = Vec::new();
        for (i, then) in self.betas.iter_mut().enumerate() {
            let variable = &mut block.variables[i];
            let wanted =
                variable.beta + length * (variable.beta - std::mem::replace(then, variable.beta));
            if wanted != variable.beta {
                variable.beta = wanted.clamp(variable.low, variable.high);
                if !variable.is_free() {
                    overshot.push((i, wanted - variable.beta));
                    block.set_bars(i);
                }
            }
        }
        for (i, excess) in overshot {
            block.hand_on(rows, i, excess);
        }
    }
}

impl<T: Real> Block<T> {
    /// Gives what variable `i` could not take to the most similar ones of its group that can.
    fn hand_on(&mut self, rows: &BlockRows<T>, i: usize, mut excess: f64) {
        let (size, group) = (self.variables.len(), self.groups[i]);
        while excess != 0.0 {
            let bars =
                self.lines[2 * self.stride * (1 + usize::from(group))..].split_at(self.stride);
            let nearest =
                dispatch!(simd::level(), simd => nearest_free(simd, rows.row(i), bars.0, bars.1));
            let has_room = |&j: &usize| {
                let variable = &self.variables[j];
                self.groups[j] == group
                    && if excess > 0.0 { variable.can_rise() } else { variable.can_fall() }
            };
            // With none, the excess is only rounding.
            let Some(j) = [nearest].into_iter().filter(|&j| j < size).chain(0..size).find(has_room)
            else {
                return;
            };
            let variable = &mut self.variables[j];
            let step = excess.clamp(variable.low - variable.beta, variable.high - variable.beta);
            variable.advance(step);
            self.set_bars(j);
            add_scaled(&mut self.lines[..size], T::of(step), rows.row(i));
            add_scaled(&mut self.lines[..size], T::of(-step), rows.row(j));
            excess -= step;
        }
    }
}
