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
mod newton;
mod queue;
mod schedule;
mod search;

use check::Ledger;

pub(crate) use dual::{Dual, Variable};
use matrix::{Exact, Rough};
use search::{End, Search};

use crate::kernel::Gram;
use crate::threads::Threads;
use crate::{Error, Result};

pub(crate) fn knob(name: &'static str, default: f64) -> f64 {
    static KNOBS: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::var("K")
            .unwrap_or_default()
            .split(',')
            .filter_map(|p| p.split_once('='))
            .map(|(k, v)| (k.to_owned(), v.parse().unwrap()))
            .collect()
    });
    KNOBS.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}
pub(crate) static COUNTS: [std::sync::atomic::AtomicUsize; 12] =
    [const { std::sync::atomic::AtomicUsize::new(0) }; 12];
pub(crate) fn count(i: usize, n: usize) {
    COUNTS[i].fetch_add(n, std::sync::atomic::Ordering::Relaxed);
}

/// Checks in a row that may fail to lower the gap: in f32 before f64 takes over, and then in f64.
const PATIENCE: [u32; 2] = [2, 50];

/// A smaller [`Solution::margin`] cannot be told from none, so it ends a search that is relative to it.
pub(crate) const LEAST_MARGIN: f64 = 1e-8;

/// Below this many multiply-adds, f64 on every row is quicker than sorting the rows out.
const WORTH_SCREENING: usize = 1 << 20;

pub(crate) struct Settings {
    /// The largest KKT gap that counts as converged.
    pub tolerance: f64,
    /// Whether the tolerance is relative to [`Solution::margin`], where that is below 1.
    pub relative_to_margin: bool,
    pub shrinking: bool,
}

impl Settings {
    /// Hundreds of times what any problem that converges has been seen to need.
    fn step_limit(&self, dual: &Dual) -> u64 {
        200_000 + 20_000 * dual.variables.len() as u64
    }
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
pub(crate) fn solve(
    gram: &Gram,
    dual: &mut Dual,
    settings: &Settings,
    threads: Threads,
) -> Result<Solution> {
    let mut ledger = Ledger::new(dual.rows.len(), settings.tolerance);
    let rows = dual.rows.clone();
    let exact = Exact { gram, rows: &rows };
    let mut search = Search::new(&exact, dual, settings, threads);
    let mut single = Rough::new(gram, &rows, threads);

    let mut tolerance = settings.tolerance;
    let (mut least_gap, mut failures) = (f64::INFINITY, 0);
    let mut refreshed = false;
    loop {
        // A little below the tolerance, so that rounding seldom fails the check.
        let goal = 0.9 * tolerance;
        let end = match &mut single {
            Some(single) => search.run(single, goal)?,
            None => search.run(&mut Exact { gram, rows: &rows }, goal)?,
        };
        let fresh = search.activate_all();
        let work = search.support * search.sums.len() * gram.cost();
        let screen = single
            .as_ref()
            .filter(|_| work > WORTH_SCREENING && !gram.is_linear());
        if let Some(single) = screen
            && (end == End::Stale
                || end == End::Settled && !refreshed && fresh.len() < search.sums.len())
        {
            refreshed = true;
            count(10, 1);
            ledger.refresh(
                &exact,
                search.dual,
                &mut search.sums,
                &fresh,
                single,
                threads,
            )?;
            let gap = search.survey().gap;
            if knob("TRACE", 0.0) > 0.0 {
                eprintln!("refresh {end:?} {gap}");
            }
            if gap > tolerance {
                continue;
            }
        }
        ledger.check(
            &exact,
            search.dual,
            &mut search.sums,
            &fresh,
            screen,
            threads,
        )?;
        count(6, 1);
        let solution = measure(&mut search);
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!("check {end:?} single {}  {solution:?}", single.is_some());
        }
        if settings.relative_to_margin {
            tolerance = settings.tolerance * solution.margin.clamp(LEAST_MARGIN, 1.0);
            if solution.margin + solution.gap < LEAST_MARGIN {
                return Ok(solution);
            }
        }
        let finite =
            search.sums.iter().all(|sum| sum.is_finite()) && solution.objective.is_finite();
        if finite && solution.gap <= tolerance {
            return Ok(solution);
        }
        failures = if solution.gap < 0.9 * least_gap {
            0
        } else {
            failures + u32::from(end != End::Stale)
        };
        least_gap = least_gap.min(solution.gap);
        if single.is_some() && finite && (end == End::Drowned || failures > PATIENCE[0]) {
            (single, failures) = (None, 0);
        } else if !finite || end == End::OutOfSteps || failures > PATIENCE[1] {
            return Err(Error::NotConverged {
                gap: if finite { solution.gap } else { f64::INFINITY },
                tolerance,
            });
        }
    }
}

fn measure(search: &mut Search) -> Solution {
    let survey = search.survey();
    let (dual, sums) = (&*search.dual, &search.sums);

    let (first, last) = (survey.levels[0], survey.levels[dual.groups() - 1]);
    let gain = |(v, variable): (u32, &Variable)| {
        variable.beta * (variable.target - sums[dual.place(v)] / 2.0)
    };
    Solution {
        b: 0.0 - (first / 2.0 + last / 2.0),
        margin: first / 2.0 - last / 2.0,
        objective: (0..).zip(&dual.variables).map(gain).sum(),
        gap: survey.gap,
        steps: search.steps,
    }
}
