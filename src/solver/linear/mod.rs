//! The linear kernel's own methods, whose work goes as the non-zeros. They bring the variables near
//! the optimum, and the general solver checks them there, and goes on if it must.
//!
//! Both work in rounds, on the variables that are near a violation, and between rounds every row's
//! sum is brought up to date. Only speed depends on the constants in this folder.

mod descent;
mod hessian;
mod primal;
mod shape;
mod state;

use descent::Descent;
use primal::Primal;
use shape::Methods;
use state::Iterate;

use super::progress::Progress;
use super::{Dual, Solution, SolverOptions};
use crate::control::Control;
use crate::error::Result;
use crate::kernel::KernelCache;
use crate::memory::Buffer;
use crate::threads::Threads;

/// A run is undone unless it leaves at most this share of the gap.
const HEADWAY: f64 = 0.25;
/// Rounds in a row that may fail to halve the gap.
const PATIENCE: u32 = 8;
/// The share of a solve's progress that these methods report.
const SHARE: f64 = 0.9;

trait Method {
    /// Moves the variables that are near a violation, and brings all sums up to date.
    fn round(&mut self, state: &mut Iterate) -> Result<Round>;
}

/// How a round ended.
#[derive(PartialEq, Debug)]
enum Round {
    /// The sums are only roughly those of the variables.
    Approximate,
    /// The variables that took part are within the goal.
    Fine,
    Stuck,
}

/// [`solve`](super::solve), by way of the linear kernel's own methods where they suit the problem.
pub(crate) fn solve_by_shape(
    cache: &KernelCache,
    dual: &mut Dual,
    sums: Option<Vec<f64>>,
    options: &SolverOptions,
    threads: Threads,
) -> Result<Solution> {
    let matrix = cache.gram.in_f32().filter(|_| cache.gram.is_linear() && sums.is_none());
    let chosen = matrix.and_then(|matrix| Some((Methods::that_suit(matrix.points, dual)?, matrix)));
    let Some((methods, matrix)) = chosen else {
        return super::solve(cache, dual, sums, options, threads);
    };
    let control = threads.control;
    let [first, last] = [(0.0, SHARE), (SHARE, 1.0 - SHARE)]
        .map(|(start, share)| move |done: f64| control.report(start + share * done));
    let [first, last] = [&first, &last]
        .map(|report| Control { progress: control.progress.map(|_| report as _), ..control });

    let mut state = Iterate::new(&matrix, dual, options, Progress::new(first), threads)?;
    let mut is_near = methods.descent && attempt(&mut state, Descent::new)?;
    is_near |= methods.newton && attempt(&mut state, Primal::new)?;
    let Iterate { sums, steps, work, .. } = state;
    // Without sums the general solver lets rows join gradually, as a start from afar needs.
    let sums = is_near.then_some(sums);
    let options = options.after(steps, work);
    let mut threads = threads;
    threads.control = last;
    let rest = super::solve(cache, dual, sums, &options, threads)?;
    Ok(Solution { steps: steps + rest.steps, work: work + rest.work, ..rest })
}

/// Runs a method for as long as it makes headway, and says whether it made any. Each run starts
/// from exact sums, and so mends what f32 cost the one before.
fn attempt<M: Method>(state: &mut Iterate, new: fn(&Iterate) -> M) -> Result<bool> {
    let mut has_gained = false;
    while !(state.is_within_tolerance() || state.is_spent()) {
        let moved = state.dual.numbered().filter(|(_, variable)| variable.beta != 0.0);
        let start: Buffer<_> = moved.map(|(v, variable)| (v, variable.beta)).collect();
        let first_gap = state.gap;
        state.aim();
        let round = run(new(state), state)?;
        state.make_feasible();
        state.make_sums_exact()?;
        let is_better = state.gap < HEADWAY * first_gap || state.is_within_tolerance();
        if !(is_better || state.is_spent() && state.dual.objective(&state.sums) > 0.0) {
            state.dual.variables.iter_mut().for_each(|variable| variable.beta = 0.0);
            start.iter().for_each(|&(v, beta)| state.dual.variables[v].beta = beta);
            state.make_sums_exact()?;
            return Ok(has_gained);
        } else if round == Round::Stuck {
            break;
        }
        has_gained = true;
    }
    Ok(true)
}

/// Rounds of `method`, until the gap is within the goal or they are stuck.
fn run(mut method: impl Method, state: &mut Iterate) -> Result<Round> {
    let (mut least_gap, mut failures) = (f64::INFINITY, 0);
    loop {
        let round = method.round(state)?;
        failures = if state.gap < least_gap / 2.0 { 0 } else { failures + 1 };
        least_gap = least_gap.min(state.gap);
        if round == Round::Fine && state.gap <= state.goal {
            return Ok(round);
        } else if round == Round::Stuck || failures > PATIENCE || state.is_spent() {
            return Ok(Round::Stuck);
        }
    }
}
