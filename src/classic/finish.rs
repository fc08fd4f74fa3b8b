//! Judges a state, and takes it to the optimum with the main solver.

use super::scan::scanned_sum;
use super::{Sample, Settings, State, dot};
use crate::control::Control;
use crate::data::Rows;
use crate::error::Error;
use crate::kernel::{CacheMemory, Coordinates, Gram, Kernel, KernelCache};
use crate::solver::{self, Dual, Ending, Patience, Solution, Unit, Variable};
use crate::threads::Threads;

/// The finisher goes on to this share of the tolerance where rounding lets it.
const REFINEMENT: f64 = 1e-4;
/// A share of a value that is no more than rounding error.
const DUST: f64 = 1e-12;

/// A trained linear model: f(x) = w·x − b.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// One multiplier for each row.
    pub alpha: Vec<f64>,
    /// w, with one value for each feature.
    pub weights: Vec<f64>,
    /// The threshold.
    pub b: f64,
    /// The dual objective, Σ alpha − |w|²/2.
    pub objective: f64,
    /// Whether the main solver finished the run.
    pub finisher_ran: bool,
}

impl Fit {
    pub(super) fn new(sample: Sample, alpha: Vec<f64>, b: f64, finisher_ran: bool) -> Self {
        Self {
            weights: sample.weights(&alpha),
            objective: sample.objective(&alpha),
            alpha,
            b,
            finisher_ran,
        }
    }
}

/// The worst violation of the C's own test, with every f(x) recomputed: how far y·f(x) − 1 is
/// below 0 where alpha < C, or above 0 where alpha > 0. A right state has at most the tolerance.
///
/// It is infinite if an alpha or an f(x) is not finite.
pub fn violation(sample: Sample, settings: Settings, alpha: &[f64], b: f64) -> Result<f64, Error> {
    settings.check()?;
    sample.check()?;
    sample.check_length(alpha, "alpha")?;
    let decision = |row| scanned_sum(sample, alpha, sample.row(row)) - b;
    Ok(worst_violation(sample, settings, alpha, decision))
}

pub(super) fn worst_violation(
    sample: Sample,
    settings: Settings,
    alpha: &[f64],
    mut decision: impl FnMut(usize) -> f64,
) -> f64 {
    let violations = sample.y.iter().enumerate().map(|(row, y)| {
        let slack = y * (decision(row) - y);
        if slack.is_finite() && alpha[row].is_finite() {
            settings.violation(alpha[row], slack)
        } else {
            f64::INFINITY
        }
    });
    violations.fold(0.0, f64::max)
}

/// Takes any state to the optimum, and sets every error to f(x) − y. A failure changes nothing.
pub fn finish(sample: Sample, settings: Settings, state: State) -> Result<(), Error> {
    settings.check()?;
    sample.check()?;
    sample.check_length(state.alpha, "alpha")?;
    sample.check_length(state.errors, "the error cache")?;
    let fit = optimum(sample, settings, state.alpha, &Control::default())?;
    state.alpha.copy_from_slice(&fit.alpha);
    *state.b = fit.b;
    for (row, error) in state.errors.iter_mut().enumerate() {
        *error = dot(&fit.weights, sample.row(row)) - fit.b - sample.y[row];
    }
    Ok(())
}

/// The optimum of a checked problem, starting from `alpha`.
pub(super) fn optimum(
    sample: Sample,
    settings: Settings,
    alpha: &[f64],
    control: &Control,
) -> Result<Fit, Error> {
    let rows = Rows::dense(sample.values(), sample.features())?;
    crate::memory::guarded(rows.footprint(), || solve(sample, rows, settings, alpha, control))
}

fn solve(
    sample: Sample,
    rows: Rows,
    settings: Settings,
    alpha: &[f64],
    control: &Control,
) -> Result<Fit, Error> {
    let start = feasible(alpha, sample.y, settings.c);
    let variable = |(alpha, &y): (f64, &f64)| Variable {
        beta: alpha * y,
        ..Variable::up_to(settings.c * y, y)
    };
    let coordinates = Coordinates::new(Kernel::Linear, &rows);
    let gram = Gram::new(&coordinates, &rows, &rows, Threads::ONE)?;
    // A linear kernel's values are not worth storing.
    let cache = KernelCache::new(&gram, CacheMemory::new(0));
    let mut dual = Dual {
        rows: (0..sample.rows() as u32).collect(),
        variables: start.into_iter().zip(sample.y).map(variable).collect(),
        second_group: None,
        to_fill: 0.0,
    };
    let mut solve_to = |tolerance| -> Result<(Fit, Solution), Error> {
        let settings = solver::SolverOptions {
            tolerance,
            unit: Unit::One,
            shrinking: true,
            patience: Patience::Full,
            max_steps: u64::MAX,
        };
        // The legacy module's users do not expect threads, and this is a small part of a run.
        let alone = Control { threads: 1, ..*control };
        let solution = Threads::run(&alone, 0.0, rows.footprint(), |threads| {
            solver::solve(&cache, &mut dual, None, &settings, threads)
        })?;
        let alpha = dual.variables.iter().map(|variable| variable.beta.abs());
        Ok((Fit::new(sample, alpha.collect(), solution.b, true), solution))
    };
    let (good, Solution { ending, gap, .. }) = solve_to(settings.tolerance)?;
    if ending != Ending::Optimal {
        let advice = "scale the features, or try a smaller C or a larger tolerance".into();
        return Err(Error::NotConverged { gap, tolerance: settings.tolerance, advice });
    }
    let (refined, solution) = solve_to(settings.tolerance * REFINEMENT)?;
    Ok(if solution.gap <= settings.tolerance * REFINEMENT { refined } else { good })
}

/// Alphas near the given ones that lie within 0 to `c` and have Σ alpha·y = 0.
fn feasible(alpha: &[f64], y: &[f64], c: f64) -> Vec<f64> {
    let largest = alpha.iter().fold(0.0, |a, &b| b.max(a)).min(c);
    let bounded = alpha.iter().map(|&alpha| match alpha {
        _ if alpha >= c * (1.0 - DUST) => c,
        _ if alpha > largest * DUST => alpha,
        _ => 0.0,
    });
    let mut alpha: Vec<f64> = bounded.collect();
    let mut excess = dot(&alpha, y);
    if excess.abs() > largest * DUST {
        for (alpha, y) in alpha.iter_mut().zip(y) {
            let cut = (excess * y).clamp(0.0, *alpha);
            *alpha -= cut;
            excess -= cut * y;
        }
    }
    alpha
}
