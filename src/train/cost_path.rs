//! One decision function, also where its problem lies at the end of a path of rising C.
//!
//! A hard margin is C-SVC at any C that no variable reaches. nu-SVC is C-SVC at the C whose
//! coefficients sum to nu × C × the rows' weight, and as C rises that nu falls to the least one
//! that leaves a margin.

use super::example::Example;
use super::machine::Machine;
use super::params::Params;
use super::space::FeatureSpace;
use super::subproblem::Subproblem;
use crate::error::Result;
use crate::kernel::{Matrix, Terms, dot};
use crate::model::Task;
use crate::solver::{Ending, KernelScale, Patience, THIN_MARGIN};
use crate::threads::Threads;

/// Each C of a path is this many times the last.
const RISE: f64 = 8.0;
/// A cheap path takes this many multiply-adds, which is under a second, and this many first fits.
const CHEAP_WORK: f64 = 3e10;
const CHEAP_FITS: f64 = 25.0;
/// A hard margin may cost this many times as much, and more once few variables are at their bounds.
const FOR_HARD: f64 = 3.0;
const NEARLY_THERE: f64 = 30.0;
/// The greatest C for nu-SVC and for a hard margin, with features of ordinary size.
const GREATEST_FOR_NU: f64 = 1e5;
const GREATEST_FOR_HARD: f64 = 1e12;
/// nu has reached its least when it falls by under this share from one C to the next, past this C.
const LEVEL: f64 = 1e-3;
const LEAST_FOR_LEVEL: f64 = 1e2;

/// Where a fit starts.
#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Zero,
    /// A fit to the same examples with a smaller C.
    SmallerCost(&'a Machine),
    Near(&'a Terms),
}

impl Start<'_> {
    fn pose<'a>(
        self,
        space: &FeatureSpace,
        params: &'a Params,
        examples: &'a [Example],
    ) -> Result<Subproblem<'a>> {
        let mut problem = Subproblem::new(space, params, examples)?;
        match self {
            Self::Zero => {}
            Self::SmallerCost(machine) => _ = problem.start_from(machine),
            Self::Near(terms) => problem.start_near(terms),
        }
        Ok(problem)
    }
}

/// Trains on `examples`. A hard margin has its own start.
pub(super) fn train_machine(
    space: &FeatureSpace,
    params: &Params,
    examples: &[Example],
    start: Start,
    threads: Threads,
) -> Result<Machine> {
    if params.task == Task::NuSvc {
        return nu_svc(space, params, examples, start, threads);
    } else if params.task.has_cost() && params.c == f64::INFINITY {
        return hard_margin(space, params, examples, threads);
    }
    start.pose(space, params, examples)?.solve(space, None, Patience::Full, threads)
}

/// Ends in [`Ending::NoMargin`] if some variables stay at their bounds.
fn hard_margin(
    space: &FeatureSpace,
    params: &Params,
    examples: &[Example],
    threads: Threads,
) -> Result<Machine> {
    let variance = kernel_scale(space, examples).variance;
    let (least, greatest) = (examples.iter())
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), e| (a.min(e.target), b.max(e.target)));
    let mean_weight = examples.iter().map(|e| e.weight).sum::<f64>() / examples.len() as f64;
    let first = Some((greatest - least) / variance / mean_weight).filter(|c| c.is_normal());
    let mut path = CostPath::new(space, params.clone(), examples, first.unwrap_or(1.0), threads)?;
    let greatest = path.last.c * GREATEST_FOR_HARD * variance.max(1.0).sqrt();
    while path.last.report.at_bound > 0 && path.last.ending == Ending::Optimal {
        let is_near = 20 * path.last.report.at_bound <= path.last.report.support_vectors;
        if path.last.c > greatest || !path.rise(if is_near { NEARLY_THERE } else { FOR_HARD })? {
            path.last.ending = Ending::NoMargin;
        }
    }
    let mut machine = path.last;
    if machine.ending == Ending::Optimal && machine.terms.len() > 0 {
        let mut terms = machine.terms.ids.iter().zip(&machine.terms.weights).peekable();
        let needed = |e: &Example| Some(terms.next_if(|t| *t.0 == e.id)?.1.abs() / e.weight);
        machine.c = examples.iter().filter_map(needed).fold(0.0, f64::max);
    }
    Ok(machine)
}

/// Where nu leaves no margin, or one that is costly to find, trains at the least nu that is cheap.
fn nu_svc(
    space: &FeatureSpace,
    params: &Params,
    examples: &[Example],
    start: Start,
    threads: Threads,
) -> Result<Machine> {
    let mut problem = start.pose(space, params, examples)?;
    let direct = problem.solve(space, None, Patience::WideMargin, threads)?;
    if matches!(direct.ending, Ending::Optimal | Ending::StepLimit) || direct.gap == f64::INFINITY {
        return Ok(direct);
    }
    let variance = kernel_scale(space, examples).variance;
    if direct.report.margin > THIN_MARGIN * variance {
        return Ok(direct);
    }

    let weight: f64 = examples.iter().map(|e| e.weight).sum();
    let nu_of = |machine: &Machine| machine.report.total / (machine.c * weight);
    let first = examples.len() as f64 / weight / variance;
    let c_svc = Params { task: Task::CSvc, ..params.clone() };
    let mut path = CostPath::new(space, c_svc, examples, first, threads)?;
    let is_above = |machine: &Machine| nu_of(machine) > direct.nu;
    let has_ended = |CostPath { last, before, .. }: &CostPath| {
        let c = last.c / (first * variance.max(1.0));
        let is_level = before.as_ref().is_some_and(|b| nu_of(last) > (1.0 - LEVEL) * nu_of(b));
        !is_above(last) || c > GREATEST_FOR_NU || is_level && c > LEAST_FOR_LEVEL
    };
    while !has_ended(&path) && path.rise(1.0)? {}
    if !is_above(&path.last) && direct.ending == Ending::Stalled {
        // The margin is real, and no thinner than one that was cheap.
        let resumed = problem.solve(space, None, Patience::Full, threads)?;
        if resumed.ending == Ending::Optimal {
            return Ok(resumed);
        }
    }
    let mut machine = path.before.filter(|_| !is_above(&path.last)).unwrap_or(path.last);
    machine.nu = nu_of(&machine).min(1.0);
    machine.report.margin = 1.0 / machine.c;
    // Its objective is only -|w|²/2, which is lost in the rounding of C-SVC's.
    let Terms { ids, weights } = &machine.terms;
    let mut sums = vec![0.0; ids.len()];
    space.gram.add_sums(&machine.terms, ids, &mut sums, threads)?;
    machine.report.objective = -dot(weights, &sums) / 2.0;
    Ok(machine)
}

pub(super) fn kernel_scale(space: &FeatureSpace, examples: &[Example]) -> KernelScale {
    KernelScale::of(space.gram, &Vec::from_iter(examples.iter().map(|example| example.id)))
}

/// Fits at rising C, each of which starts from the last.
struct CostPath<'a> {
    space: &'a FeatureSpace<'a>,
    params: Params,
    examples: &'a [Example],
    threads: Threads<'a>,
    /// The first fit, or the last that was not given up.
    last: Machine,
    before: Option<Machine>,
    cheap: f64,
    spent: f64,
}

impl<'a> CostPath<'a> {
    fn new(
        space: &'a FeatureSpace<'a>,
        mut params: Params,
        examples: &'a [Example],
        c: f64,
        threads: Threads<'a>,
    ) -> Result<Self> {
        params.c = c;
        let threads = threads.quiet();
        let last = train_machine(space, &params, examples, Start::Zero, threads)?;
        let cheap = CHEAP_WORK + CHEAP_FITS * last.work;
        Ok(Self { space, params, examples, threads, last, before: None, cheap, spent: 0.0 })
    }

    /// Goes on to the next C, unless the path would then cost more than `times` what is cheap.
    fn rise(&mut self, times: f64) -> Result<bool> {
        self.params.c = RISE * self.last.c;
        if self.last.ending != Ending::Optimal || !self.params.c.is_finite() {
            return Ok(false);
        }
        let mut problem =
            Start::SmallerCost(&self.last).pose(self.space, &self.params, self.examples)?;
        let patience = Patience::Work(times * self.cheap - self.spent);
        let mut next = problem.solve(self.space, None, patience, self.threads)?;
        self.spent += next.work;
        let is_kept = matches!(next.ending, Ending::Optimal | Ending::StepLimit);
        if is_kept {
            next.report.steps += self.last.report.steps;
            self.before = Some(std::mem::replace(&mut self.last, next));
        }
        Ok(is_kept)
    }
}
