//! Momentum, for when SMO zigzags: every so often, the variables leap on along the way that they
//! have just come. The residuals change along it as they did before, so only a variable that meets
//! a bound needs kernel values.

use super::dual::{Dual, Variable};
use crate::kernel::{Real, Terms};
use crate::memory::Buffer;

/// When to leap, and how far. Both are shares of the way since the last leap began.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// Leaps start when the objective would go on rising for this far, and end when it would not rise.
    pub start: f64,
    pub length: f64,
}

/// Some variables and their residuals, as they were just before the last chance to leap.
pub(super) struct Momentum<T> {
    pace: Pace,
    betas: Vec<f64>,
    residuals: Vec<T>,
    has_leapt: bool,
}

impl<T: Real> Momentum<T> {
    pub fn new(pace: Pace, variables: &[Variable], residuals: &[T]) -> Self {
        let betas = variables.iter().map(|variable| variable.beta).collect();
        Self { pace, betas, residuals: residuals.to_vec(), has_leapt: false }
    }

    /// Perhaps leaps, and returns the variables that a bound stopped, each with the rest of its way.
    /// The residuals are left as if none had been stopped.
    ///
    /// A leap that lost more than the steps after it have won is taken back, so the objective never
    /// falls from one call to the next.
    pub fn leap(&mut self, variables: &mut [Variable], residuals: &mut [T]) -> Vec<(usize, f64)> {
        let (mut slope, mut first_slope) = (0.0, 0.0);
        for (i, (variable, beta)) in variables.iter().zip(&self.betas).enumerate() {
            slope += (variable.beta - beta) * residuals[i].wide();
            first_slope += (variable.beta - beta) * self.residuals[i].wide();
        }
        let had_leapt = std::mem::take(&mut self.has_leapt);
        if had_leapt && slope + first_slope < 0.0 {
            residuals.copy_from_slice(&self.residuals);
            variables
                .iter_mut()
                .zip(&self.betas)
                .for_each(|(variable, &beta)| variable.beta = beta);
            return Vec::new();
        }
        self.has_leapt =
            slope > 0.0 && (had_leapt || slope > self.pace.start * (first_slope - slope));
        let length = if self.has_leapt { self.pace.length } else { 0.0 };
        for (now, then) in residuals.iter_mut().zip(&mut self.residuals) {
            *now = *now + T::of(length) * (*now - std::mem::replace(then, *now));
        }
        let mut stopped = Vec::new();
        for (i, (variable, then)) in variables.iter_mut().zip(&mut self.betas).enumerate() {
            let wanted =
                variable.beta + length * (variable.beta - std::mem::replace(then, variable.beta));
            variable.beta = wanted.clamp(variable.low, variable.high);
            if variable.beta != wanted {
                stopped.push((i, wanted - variable.beta));
            }
        }
        stopped
    }
}

/// Momentum across blocks, for more free variables than one block holds.
pub(super) struct Drift {
    /// The variables that were active when it began.
    pub members: Vec<u32>,
    momentum: Momentum<f64>,
}

impl Drift {
    /// A leap costs a little repair, so it waits for a clear sign of zigzags.
    const PACE: Pace = Pace { start: 0.7, length: 0.8 };

    pub fn new(members: Vec<u32>, dual: &Dual, sums: &[f64]) -> Self {
        let (variables, residuals) = state(&members, dual, sums);
        Self { momentum: Momentum::new(Self::PACE, &variables, &residuals), members }
    }

    /// Returns the members' new values, and the terms that their `sums` still lack.
    pub fn leap(&mut self, dual: &Dual, sums: &mut [f64]) -> (Buffer<Variable>, Terms) {
        let (mut variables, mut residuals) = state(&self.members, dual, sums);
        let (mut lacking, mut excess) = (Terms::default(), [0.0; 2]);
        for (i, rest) in self.momentum.leap(&mut variables, &mut residuals) {
            lacking.push(dual.place(self.members[i]) as u32, -rest);
            excess[dual.group(self.members[i])] += rest;
        }
        // Others of the group take up what was stopped: free ones, if they can.
        for only_free in [true, false] {
            for (&v, variable) in self.members.iter().zip(variables.iter_mut()) {
                let excess = &mut excess[dual.group(v)];
                if *excess != 0.0 && (variable.is_free() || !only_free) {
                    lacking.push(dual.place(v) as u32, variable.take_up(excess));
                }
            }
        }
        for ((&v, variable), residual) in self.members.iter().zip(&variables).zip(residuals) {
            sums[dual.place(v)] = variable.target - residual;
        }
        (variables, lacking)
    }
}

fn state(members: &[u32], dual: &Dual, sums: &[f64]) -> (Buffer<Variable>, Vec<f64>) {
    let state = |&v: &u32| {
        let variable = dual.variables[v as usize];
        (variable, variable.target - sums[dual.place(v)])
    };
    members.iter().map(state).unzip()
}
