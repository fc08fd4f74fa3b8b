//! Momentum, for when SMO zigzags: every so often, the variables are extrapolated along the way
//! that they have just come. The gradient changes along it as it did before, so only a variable
//! that meets a bound needs kernel values.

use super::dual::{Dual, Variable, VariableId};
use crate::kernel::{Place, Real, Terms};
use crate::memory::Buffer;

/// When to extrapolate, and how far. Both are shares of the way since the last time.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// It starts when the objective would go on rising for this far, and ends when it would not
    /// rise.
    pub start: f64,
    pub length: f64,
}

/// Some variables and their gradient, as they were just before the last chance to extrapolate.
pub(super) struct Momentum<T> {
    pace: Pace,
    betas: Vec<f64>,
    gradient: Vec<T>,
    has_extrapolated: bool,
}

impl<T: Real> Momentum<T> {
    pub fn new(pace: Pace, variables: &[Variable], gradient: &[T]) -> Self {
        let betas = variables.iter().map(|variable| variable.beta).collect();
        Self { pace, betas, gradient: gradient.to_vec(), has_extrapolated: false }
    }

    /// Perhaps extrapolates, and returns the variables that a bound stopped, each with the rest of
    /// its way.
    /// The gradient is left as if none had been stopped.
    ///
    /// An extrapolation that lost more than the steps after it have won is taken back, so the
    /// objective never falls from one call to the next.
    pub fn extrapolate(
        &mut self,
        variables: &mut [Variable],
        gradient: &mut [T],
    ) -> Vec<(usize, f64)> {
        let (mut slope, mut first_slope) = (0.0, 0.0);
        for (i, (variable, beta)) in variables.iter().zip(&self.betas).enumerate() {
            slope += (variable.beta - beta) * gradient[i].wide();
            first_slope += (variable.beta - beta) * self.gradient[i].wide();
        }
        let had_extrapolated = std::mem::take(&mut self.has_extrapolated);
        if had_extrapolated && slope + first_slope < 0.0 {
            gradient.copy_from_slice(&self.gradient);
            variables
                .iter_mut()
                .zip(&self.betas)
                .for_each(|(variable, &beta)| variable.beta = beta);
            return Vec::new();
        }
        self.has_extrapolated =
            slope > 0.0 && (had_extrapolated || slope > self.pace.start * (first_slope - slope));
        let length = if self.has_extrapolated { self.pace.length } else { 0.0 };
        for (now, then) in gradient.iter_mut().zip(&mut self.gradient) {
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

/// Momentum across working sets, for more free variables than one working set holds.
pub(super) struct SweepMomentum {
    /// The variables that were active when it began.
    pub members: Vec<VariableId>,
    momentum: Momentum<f64>,
}

impl SweepMomentum {
    /// An extrapolation costs a little repair, so it waits for a clear sign of zigzags.
    const PACE: Pace = Pace { start: 0.7, length: 0.8 };

    pub fn new(members: Vec<VariableId>, dual: &Dual, sums: &[f64]) -> Self {
        let (variables, gradient) = state(&members, dual, sums);
        Self { momentum: Momentum::new(Self::PACE, &variables, &gradient), members }
    }

    /// Returns the members' new values, and the terms that their `sums` still lack.
    pub fn extrapolate(
        &mut self,
        dual: &Dual,
        sums: &mut [f64],
    ) -> (Buffer<Variable>, Terms<Place>) {
        let (mut variables, mut gradient) = state(&self.members, dual, sums);
        let (mut lacking, mut excess) = (Terms::default(), [0.0; 2]);
        for (i, rest) in self.momentum.extrapolate(&mut variables, &mut gradient) {
            lacking.push(dual.place(self.members[i]), -rest);
            excess[dual.group(self.members[i])] += rest;
        }
        // Others of the group take up what was stopped: free ones, if they can.
        for only_free in [true, false] {
            for (&v, variable) in self.members.iter().zip(variables.iter_mut()) {
                let excess = &mut excess[dual.group(v)];
                if *excess != 0.0 && (variable.is_free() || !only_free) {
                    lacking.push(dual.place(v), variable.take_up(excess));
                }
            }
        }
        for ((&v, variable), gradient) in self.members.iter().zip(&variables).zip(gradient) {
            sums[dual.place(v)] = variable.linear_term - gradient;
        }
        (variables, lacking)
    }
}

fn state(members: &[VariableId], dual: &Dual, sums: &[f64]) -> (Buffer<Variable>, Vec<f64>) {
    let state = |&v: &VariableId| {
        let variable = dual.variables[v];
        (variable, variable.linear_term - sums[dual.place(v)])
    };
    members.iter().map(state).unzip()
}
