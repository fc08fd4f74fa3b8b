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
mod progress;
mod queue;
mod schedule;
mod search;

use check::Ledger;
pub(crate) use dual::{Dual, Variable};
use matrix::{Exact, Rough};
use progress::Progress;
use search::{End, Search};

use crate::kernel::Gram;
use crate::threads::Threads;
use crate::{Error, Result};

/// A search aims a little below the tolerance, so that rounding seldom fails the check.
const AIM: f64 = 0.9;
/// Checks in a row that may fail to lower the gap: in f32 before f64 takes over, and then in f64.
const ROUGH_PATIENCE: u32 = 2;
const EXACT_PATIENCE: u32 = 200;
/// Below this many multiply-adds, f64 on every row is quicker than sorting the rows out.
const WORTH_SCREENING: usize = 1 << 17;
/// With features of ordinary size, a smaller [`Solution::margin`] cannot be told from none.
const LEAST_MARGIN: f64 = 1e-8;

pub(crate) struct Settings {
    /// The largest KKT gap that counts as converged.
    pub tolerance: f64,
    /// Whether the gap is taken relative to [`Solution::margin`] where that is below 1, or to a
    /// millionth of it where that is above. A margin too small to find then comes back as 0.
    pub relative_to_margin: bool,
    pub shrinking: bool,
}

/// What is known of a solved [`Dual`], besides its variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solution {
    /// The offset in f = Kβ - b.
    pub b: f64,
    /// With two groups, half the distance between their offsets: the second's less the first's.
    pub margin: f64,
    pub objective: f64,
    /// The KKT gap, from the data.
    pub gap: f64,
    pub steps: u64,
}

/// Moves the variables of `dual` from a feasible start to within the tolerance of the optimum.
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
    let mut search = Search::new(exact, dual, sums, settings.shrinking, &progress, threads);
    if is_checked && !settings.relative_to_margin {
        let solution = measure(&mut search);
        if solution.gap <= settings.tolerance && solution.objective.is_finite() {
            return Ok(solution);
        }
    }
    let (mut tolerance, mut first_size) = (settings.tolerance, None);
    let (mut least_gap, mut failures, mut has_looked) = (f64::INFINITY, 0, false);
    loop {
        let end = match &mut rough {
            Some(rough) => search.run(rough, AIM * tolerance)?,
            None => search.run(&mut { exact }, AIM * tolerance)?,
        };
        let fresh = search.activate_all();
        let work = search.support * rows.len() * gram.cost();
        let screen = rough.as_ref().filter(|_| work > WORTH_SCREENING && !gram.is_linear());

        // The first look at the rows set aside nearly always finds some, and f32 can tell.
        let is_first_look = end == End::Settled && !has_looked && fresh.len() < rows.len();
        if let Some(rough) = screen.filter(|_| is_first_look || end == End::Stale) {
            has_looked = true;
            ledger.refresh(search.dual, &mut search.sums, &fresh, rough)?;
            if search.survey().gap > tolerance {
                continue;
            }
        }
        ledger.check(search.dual, &mut search.sums, &fresh, screen)?;
        let solution = measure(&mut search);
        if !(solution.objective.is_finite() && search.sums.iter().all(|sum| sum.is_finite())) {
            return Err(Error::NotConverged { gap: f64::INFINITY, tolerance });
        }
        if settings.relative_to_margin {
            // Margins go as the square of the features' scale, which the first check shows.
            let size = *first_size.get_or_insert(solution.gap + solution.margin.abs());
            let least_margin = LEAST_MARGIN * (1e3 * size).min(1.0);
            if solution.margin + solution.gap <= least_margin {
                return Ok(Solution { margin: 0.0, ..solution });
            }
            tolerance = settings.tolerance
                * solution.margin.clamp(least_margin, 1.0).max(1e-6 * solution.margin);
        }
        if solution.gap <= tolerance {
            return Ok(Solution {
                gap: solution.gap * (settings.tolerance / tolerance),
                ..solution
            });
        }

        failures = if solution.gap < 0.9 * least_gap {
            0
        } else {
            failures + u32::from(end != End::Stale)
        };
        least_gap = least_gap.min(solution.gap);
        if rough.is_some() && (end == End::Drowned || failures > ROUGH_PATIENCE) {
            (rough, failures) = (None, 0);
        } else if end == End::OutOfSteps || failures > EXACT_PATIENCE {
            return Err(Error::NotConverged { gap: solution.gap, tolerance });
        }
    }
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
    let mut search = Search::new(exact, dual, sums, false, &progress, threads);
    if let Some(mut rough) = Rough::new(gram, &rows, threads) {
        search.run(&mut rough, AIM * settings.tolerance)?;
    }
    Ok((measure(&mut search), search.sums))
}

fn measure(search: &mut Search) -> Solution {
    let survey = search.survey();
    let (first, last) = (survey.levels[0], survey.levels[search.dual.groups() - 1]);
    Solution {
        b: 0.0 - (first / 2.0 + last / 2.0),
        margin: first / 2.0 - last / 2.0,
        objective: search.dual.objective(&search.sums),
        gap: survey.gap,
        steps: search.steps,
    }
}
