//! One solver for one dual problem. It knows nothing of classes or files.
//!
//! It searches in f32 where that is good enough, then checks the KKT gap from the data in f64, and
//! goes on until the check passes.

mod active_set;
mod check;
mod cholesky;
mod dual;
mod linear;
mod momentum;
mod newton;
mod options;
mod patience;
mod progress;
mod queue;
mod rounding;
mod scale;
mod schedule;
mod search;
mod solution;
mod submatrix;
mod tolerance;
mod working_set;

use std::ops::ControlFlow::{self, Break, Continue};

use check::Checker;
pub(crate) use dual::{Dual, Variable, kkt_gap};
pub(crate) use linear::solve_by_shape;
pub(crate) use options::{Patience, SolverOptions, Unit};
pub(crate) use patience::THIN_MARGIN;
use progress::Progress;
pub(crate) use scale::KernelScale;
use search::{Decomposition, End};
pub(crate) use solution::{Ending, Solution};
use submatrix::{SubmatrixF32, SubmatrixF64};
use tolerance::Tolerance;

use crate::error::Result;
use crate::kernel::KernelCache;
use crate::threads::Threads;

/// A search aims a little below the tolerance, so that rounding seldom fails the check.
const AIM: f64 = 0.9;
/// Checks in a row that may fail to lower the gap: in f32 before f64 takes over, and then in f64.
const F32_PATIENCE: u32 = 2;
const F64_PATIENCE: u32 = 200;
/// Below this many multiply-adds, f64 on every row is quicker than sorting the rows out.
const WORTH_SCREENING: usize = 1 << 17;
/// A gap is proved only if it is this many times the rounding error of the sums.
const ABOVE_ROUNDING: f64 = 4.0;

/// Moves the variables of `dual` from a feasible start towards the optimum: see [`Ending`].
/// `sums` are each row's Kβ at the start, if they have been computed from the data in f64.
pub(crate) fn solve(
    cache: &KernelCache,
    dual: &mut Dual,
    sums: Option<Vec<f64>>,
    options: &SolverOptions,
    threads: Threads,
) -> Result<Solution> {
    let (gram, rows) = (cache.gram, dual.rows.clone());
    let in_f64 = SubmatrixF64 { gram, rows: &rows };
    let mut in_f32 = SubmatrixF32::new(cache, &rows, threads);
    let progress = Progress::new(threads.control);
    let mut checker = Checker::new(in_f64, options.tolerance, &progress, threads);
    // Linear sums are never screened, so their check keeps nothing.
    if let Some(sums) = sums.as_ref().filter(|_| !gram.is_linear()) {
        checker.enter(dual, sums);
    }
    let is_checked = sums.is_some();
    let mut tolerance = Tolerance::new(options.tolerance, options.unit, in_f64, dual);
    let mut search = Decomposition::new(cache, &rows, dual, sums, options, &progress, threads);
    if is_checked && let Break(solution) = judge(&mut search, in_f64, &mut tolerance, threads)? {
        return Ok(solution);
    }
    let (mut least_gap, mut failures, mut has_looked) = (f64::INFINITY, 0, false);
    loop {
        let end = match &mut in_f32 {
            Some(in_f32) => search.run(in_f32, AIM * tolerance.gap)?,
            None => search.run(&mut { in_f64 }, AIM * tolerance.gap)?,
        };
        let fresh = search.activate_all();
        let work = search.support.saturating_mul(rows.len()).saturating_mul(gram.cost());
        let screen = in_f32.as_ref().filter(|_| work > WORTH_SCREENING && !gram.is_linear());

        // The first look at the rows set aside nearly always finds some, and f32 can tell.
        let is_first_look = end == End::Settled && !has_looked && fresh.len() < rows.len();
        if let Some(in_f32) = screen.filter(|_| is_first_look || end == End::Stale) {
            has_looked = true;
            checker.refresh(search.dual, &mut search.sums, &fresh, in_f32)?;
            if search.kkt_state().gap > tolerance.gap {
                continue;
            }
        }
        checker.check(search.dual, &mut search.sums, &fresh, screen)?;
        let solution = match judge(&mut search, in_f64, &mut tolerance, threads)? {
            Break(last) => return Ok(last),
            Continue(so_far) => so_far,
        };

        if solution.steps >= options.max_steps {
            return Ok(Solution { ending: Ending::StepLimit, ..solution });
        }
        failures = if solution.gap < 0.9 * least_gap {
            0
        } else {
            failures + u32::from(end != End::Stale)
        };
        least_gap = least_gap.min(solution.gap);
        if in_f32.is_some() && (end == End::RoundingLimit || failures > F32_PATIENCE) {
            (in_f32, failures) = (None, 0);
        } else if end == End::GivenUp || failures > F64_PATIENCE {
            return Ok(solution);
        }
    }
}

/// Judges checked sums: the solution, and whether more search could improve it.
fn judge(
    search: &mut Decomposition,
    in_f64: SubmatrixF64,
    tolerance: &mut Tolerance,
    threads: Threads,
) -> Result<ControlFlow<Solution, Solution>> {
    let solution = measure(search);
    if !(solution.objective.is_finite() && search.sums.iter().all(|sum| sum.is_finite())) {
        return Ok(Break(Solution { gap: f64::INFINITY, ..solution }));
    } else if !tolerance.follow(&solution) {
        return Ok(Break(Solution { ending: Ending::NoMargin, ..solution }));
    }
    let state = (solution.gap, [solution.margin - solution.b, -solution.margin - solution.b]);
    let rounding =
        rounding::refine(in_f64, search.dual, &mut search.sums, state, tolerance.gap, threads)?;
    let mut solution = if rounding.is_refined { measure(search) } else { solution };
    solution.inclusive_b -= tolerance.gap / 100.0 + rounding.fast + ABOVE_ROUNDING * rounding.left;
    let provable = ABOVE_ROUNDING * rounding.left;
    Ok(if provable > tolerance.gap && solution.gap <= provable.max(rounding.fast) {
        Break(Solution { ending: Ending::Unprovable(provable / tolerance.gap), ..solution })
    } else if solution.gap + rounding.left <= tolerance.gap {
        Break(Solution { ending: Ending::Optimal, ..solution })
    } else {
        Continue(solution)
    })
}

/// The search of [`solve`] alone, in f32 and with no check: a start for it. `sums` need only be as
/// good as the running sums that this returns.
pub(crate) fn draft(
    cache: &KernelCache,
    dual: &mut Dual,
    sums: Option<Vec<f64>>,
    options: &SolverOptions,
    threads: Threads,
) -> Result<(Solution, Vec<f64>)> {
    let rows = dual.rows.clone();
    let progress = Progress::new(threads.control);
    let options = &SolverOptions { shrinking: false, ..*options };
    let mut search = Decomposition::new(cache, &rows, dual, sums, options, &progress, threads);
    if let Some(mut in_f32) = SubmatrixF32::new(cache, &rows, threads) {
        search.run(&mut in_f32, AIM * options.tolerance)?;
    }
    Ok((measure(&mut search), search.sums.to_vec()))
}

fn measure(search: &mut Decomposition) -> Solution {
    let state = search.kkt_state();
    let (first, last) = (state.levels[0], state.levels[search.dual.groups() - 1]);
    let b = 0.0 - (first / 2.0 + last / 2.0);
    Solution {
        ending: Ending::Stalled,
        b,
        inclusive_b: b.min(-state.rise),
        margin: first / 2.0 - last / 2.0,
        objective: search.dual.objective(&search.sums),
        gap: state.gap,
        steps: search.steps,
        work: search.work(),
    }
}
