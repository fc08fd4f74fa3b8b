//! One solver for one dual problem. It knows nothing of classes or files.
//!
//! It searches in f32 where that is good enough, then checks the KKT gap from the data in f64, and
//! goes on until the check passes.

mod active;
mod block;
mod check;
mod cholesky;
mod dual;
mod matrix;
mod momentum;
mod newton;
mod patience;
mod progress;
mod queue;
mod rounding;
mod scale;
mod schedule;
mod search;
mod solution;
mod tolerance;

use std::ops::ControlFlow::{self, Break, Continue};

use check::Ledger;
pub(crate) use dual::{Dual, Variable, kkt_gap};
use matrix::{Exact, Rough};
use patience::Review;
pub(crate) use patience::{Patience, THIN_MARGIN};
use progress::Progress;
pub(crate) use scale::KernelScale;
use search::{End, Search};
pub(crate) use solution::{Ending, Solution};
use tolerance::Tolerance;
pub(crate) use tolerance::Unit;

use crate::error::Result;
use crate::kernel::Gram;
use crate::threads::Threads;

/// A search aims a little below the tolerance, so that rounding seldom fails the check.
const AIM: f64 = 0.9;
/// Checks in a row that may fail to lower the gap: in f32 before f64 takes over, and then in f64.
const ROUGH_PATIENCE: u32 = 2;
const EXACT_PATIENCE: u32 = 200;
/// Below this many multiply-adds, f64 on every row is quicker than sorting the rows out.
const WORTH_SCREENING: usize = 1 << 17;
/// A gap is proved only if it is this many times the rounding error of the sums.
const ABOVE_ROUNDING: f64 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// The largest KKT gap that counts as converged.
    pub tolerance: f64,
    pub unit: Unit,
    pub shrinking: bool,
    pub patience: Patience,
    pub max_steps: u64,
}

/// Moves the variables of `dual` from a feasible start towards the optimum: see [`Ending`].
/// `sums` are each row's Kβ at the start, if they have been computed from the data in f64.
pub(crate) fn solve(
    gram: &Gram,
    dual: &mut Dual,
    sums: Option<Vec<f64>>,
    settings: &Settings,
    threads: Threads,
) -> Result<Solution> {
    let rows = dual.rows.clone();
    let exact = Exact { gram, rows: &rows };
    let mut rough = Rough::new(gram, &rows, threads);
    let progress = Progress::new(threads.control);
    let mut ledger = Ledger::new(exact, settings.tolerance, &progress, threads);
    if let Some(sums) = &sums {
        ledger.enter(dual, sums);
    }
    let is_checked = sums.is_some();
    let mut tolerance = Tolerance::new(settings.tolerance, settings.unit, exact, dual);
    let mut search = Search::new(
        exact,
        dual,
        sums,
        settings.shrinking,
        Review::new(settings.patience, settings.max_steps),
        &progress,
        threads,
    );
    if is_checked && let Break(solution) = judge(&mut search, exact, &mut tolerance, threads)? {
        return Ok(solution);
    }
    let (mut least_gap, mut failures, mut has_looked) = (f64::INFINITY, 0, false);
    loop {
        let end = match &mut rough {
            Some(rough) => search.run(rough, AIM * tolerance.gap)?,
            None => search.run(&mut { exact }, AIM * tolerance.gap)?,
        };
        let fresh = search.activate_all();
        let work = search.support * rows.len() * gram.cost();
        let screen = rough.as_ref().filter(|_| work > WORTH_SCREENING && !gram.is_linear());

        // The first look at the rows set aside nearly always finds some, and f32 can tell.
        let is_first_look = end == End::Settled && !has_looked && fresh.len() < rows.len();
        if let Some(rough) = screen.filter(|_| is_first_look || end == End::Stale) {
            has_looked = true;
            ledger.refresh(search.dual, &mut search.sums, &fresh, rough)?;
            if search.survey().gap > tolerance.gap {
                continue;
            }
        }
        ledger.check(search.dual, &mut search.sums, &fresh, screen)?;
        let solution = match judge(&mut search, exact, &mut tolerance, threads)? {
            Break(last) => return Ok(last),
            Continue(so_far) => so_far,
        };

        if solution.steps >= settings.max_steps {
            return Ok(Solution { ending: Ending::StepLimit, ..solution });
        }
        failures = if solution.gap < 0.9 * least_gap {
            0
        } else {
            failures + u32::from(end != End::Stale)
        };
        least_gap = least_gap.min(solution.gap);
        if rough.is_some() && (end == End::Drowned || failures > ROUGH_PATIENCE) {
            (rough, failures) = (None, 0);
        } else if end == End::GivenUp || failures > EXACT_PATIENCE {
            return Ok(solution);
        }
    }
}

/// Judges checked sums: the solution, and whether more search could improve it.
fn judge(
    search: &mut Search,
    exact: Exact,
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
        rounding::refine(exact, search.dual, &mut search.sums, state, tolerance.gap, threads)?;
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
    gram: &Gram,
    dual: &mut Dual,
    sums: Option<Vec<f64>>,
    settings: &Settings,
    threads: Threads,
) -> Result<(Solution, Vec<f64>)> {
    let rows = dual.rows.clone();
    let (exact, progress) = (Exact { gram, rows: &rows }, Progress::new(threads.control));
    let mut search = Search::new(
        exact,
        dual,
        sums,
        false,
        Review::new(settings.patience, settings.max_steps),
        &progress,
        threads,
    );
    if let Some(mut rough) = Rough::new(gram, &rows, threads) {
        search.run(&mut rough, AIM * settings.tolerance)?;
    }
    Ok((measure(&mut search), search.sums.to_vec()))
}

fn measure(search: &mut Search) -> Solution {
    let survey = search.survey();
    let (first, last) = (survey.levels[0], survey.levels[search.dual.groups() - 1]);
    let b = 0.0 - (first / 2.0 + last / 2.0);
    Solution {
        ending: Ending::Stalled,
        b,
        inclusive_b: b.min(-survey.rise),
        margin: first / 2.0 - last / 2.0,
        objective: search.dual.objective(&search.sums),
        gap: survey.gap,
        steps: search.steps,
        work: search.work(),
    }
}
