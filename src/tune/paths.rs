//! Cross-validation along a path of rising C, where each fit starts from the one before.

use std::ops::RangeInclusive;

use super::truth::Answer;
use super::validate::{Validator, decide};
use crate::error::{Error, Result};
use crate::kernel::{Matrix, Terms};
use crate::memory;
use crate::solver::Patience;
use crate::threads::Threads;
use crate::train::Params;
use crate::train::assemble::{Part, Plan};
use crate::train::machine::Machine;
use crate::train::shortfall::shortfall;
use crate::train::space::FeatureSpace;
use crate::train::subproblem::Subproblem;
use crate::train::training_set::Group;

/// For each split and each point: a result, or why there is none.
type BySplit<T> = Vec<Vec<Result<T>>>;

/// How many fits are checked together. Fewer do not repay the whole kernel matrix, and each holds
/// about 50 bytes a row until then.
const FITS_TOGETHER: RangeInclusive<usize> = 10..=256;

pub(super) struct Path<'a> {
    validator: Validator<'a>,
    space: &'a FeatureSpace<'a>,
    /// Each split's last good fit, if the next can start from it.
    starts: Vec<Option<Vec<Part>>>,
}

impl<'a> Path<'a> {
    pub fn new(validator: Validator<'a>, space: &'a FeatureSpace<'a>) -> Self {
        Self { validator, space, starts: (0..validator.splits.count()).map(|_| None).collect() }
    }

    /// Whether no coefficient is at its bound, so that a greater C would change nothing.
    pub fn has_ended(&self) -> bool {
        let is_free = |part: &Part| part.machine.report.at_bound == 0;
        self.starts.iter().all(|parts| parts.as_ref().is_some_and(|p| p.iter().all(is_free)))
    }

    /// Goes on through `points`, which differ only in C. Returns each one's answers on every split.
    pub fn extend(
        &mut self,
        points: &[Params],
        threads: Threads,
    ) -> Result<Vec<Result<Vec<Vec<Answer>>>>> {
        let Self { validator, space, .. } = *self;
        let rows = validator.set.data.rows().len();
        let tested: usize = validator.splits.tests().iter().map(Vec::len).sum();
        memory::claim(
            2 * self.starts.len() * rows * size_of::<u32>()
                + points.len() * tested * size_of::<Answer>(),
        );
        let training = (0..self.starts.len()).map(|split| validator.training(&points[0], split));
        let training = training.collect::<Result<Vec<_>>>()?;
        let single = if points[0].task.is_classification() { 2 } else { 1 };
        let answers = if starts_warm(points)
            && space.cache.is_shared()
            && training.iter().all(|groups| groups.len() == single)
            && FITS_TOGETHER.contains(&(training.len() * points.len()))
        {
            self.together(points, &training, threads)?
        } else {
            in_turn(points, &mut self.starts, threads, |split, params, start, threads| {
                let plan = Plan { set: validator.set, params, groups: &training[split] };
                let parts = plan.solve(space, &[], start.map(Vec::as_slice), threads)?;
                Ok((validator.test(&plan, space, &parts, split, threads)?, parts))
            })?
        };
        let mut splits: Vec<_> = answers.into_iter().map(Vec::into_iter).collect();
        let mut next_point = || Vec::from_iter(splits.iter_mut().filter_map(Iterator::next));
        Ok(points.iter().map(|_| next_point().into_iter().collect()).collect())
    }

    /// Drafts every fit in f32, then makes all their sums in f64 from one pass over the kernel
    /// values. Those sums check each fit, which goes on if it must, and predict its test rows.
    fn together(
        &mut self,
        points: &[Params],
        training: &[Vec<Group>],
        threads: Threads,
    ) -> Result<BySplit<Vec<Answer>>> {
        let Self { validator: Validator { set, splits }, space, .. } = *self;
        space.cache.store_all(threads)?;
        let examples: Vec<_> =
            training.iter().map(|groups| set.examples(&Vec::from_iter(groups))).collect();
        let without_sums =
            |parts: &mut Option<Vec<Part>>| Some((parts.take()?.pop()?.machine, None));
        let mut starts: Vec<Option<(Machine, Option<Vec<f64>>)>> =
            self.starts.iter_mut().map(without_sums).collect();
        let drafts = in_turn(points, &mut starts, threads, |split, params, start, threads| {
            let mut problem = Subproblem::new(space, params, &examples[split])?;
            let sums = start.and_then(|(machine, sums)| {
                let stretch = problem.start_from(machine);
                Some(sums.as_ref()?.iter().map(|sum| sum * stretch).collect())
            });
            let (machine, sums) = problem.draft(space, sums, threads)?;
            Ok(((problem, Vec::new()), (machine, Some(sums))))
        })?;
        let as_start = |start: Option<(Machine, _)>| Some(vec![Part::of(start?.0)]);
        self.starts = starts.into_iter().map(as_start).collect();
        let mut fits: Vec<Result<(Subproblem, Vec<Answer>)>> =
            drafts.into_iter().flatten().collect();
        memory::claim(fits.len() * set.data.rows().len() * size_of::<(u32, f64)>());
        let terms: Vec<Terms> = fits
            .iter()
            .map(|fit| fit.as_ref().map(|fit| fit.0.terms()).unwrap_or_default())
            .collect();
        let sums = space.gram.sums_of_each(&terms, threads)?;

        let sizes = vec![1.0; fits.len()];
        threads.quiet().take_turns(&mut fits, &sizes, 1, |i, _, fit, threads| {
            let Ok((problem, answers)) = fit else { return Ok(()) };
            let sums_at =
                |ids: &[u32]| ids.iter().map(|&id| sums[id as usize * terms.len() + i]).collect();
            let (split, params) = (i / points.len(), &points[i % points.len()]);
            let start = Some(sums_at(problem.rows()));
            let machine = problem.solve(space, start, Patience::Full, threads)?;
            if let Some(error) = shortfall(&machine, space, params, &examples[split], &[]) {
                *fit = Err(error);
                return Ok(());
            }
            let rows = &splits.tests()[split];
            let mut sums: Vec<f64> = sums_at(rows);
            space.gram.add_sums(&problem.terms().less(&terms[i]), rows, &mut sums, threads)?;
            let answer = |sum: &f64| decide(params.task, &training[split], sum - machine.report.b);
            answers.extend(sums.iter().map(answer));
            Ok(())
        })?;
        let mut answers = fits.into_iter().map(|fit| fit.map(|fit| fit.1));
        Ok(training.iter().map(|_| answers.by_ref().take(points.len()).collect()).collect())
    }
}

/// nu fixes the sum of the variables, so a stretched solution would not be feasible, and a hard
/// margin has a path of its own.
fn starts_warm(points: &[Params]) -> bool {
    points.iter().all(|point| !point.task.has_nu() && point.c.is_finite())
}

/// Calls `fit` for each split and point, with the start that the split's last good fit left.
fn in_turn<'a, Fit: Send, Start: Send>(
    points: &'a [Params],
    starts: &mut [Option<Start>],
    threads: Threads,
    fit: impl Fn(usize, &'a Params, Option<&Start>, Threads) -> Result<(Fit, Start)> + Sync,
) -> Result<BySplit<Fit>> {
    let sizes = vec![1.0; starts.len()];
    let mut states: Vec<_> = starts.iter_mut().map(|start| (start, Vec::new())).collect();
    threads.take_turns(
        &mut states,
        &sizes,
        points.len(),
        |split, point, (start, fits), threads| {
            match fit(split, &points[point], start.as_ref(), threads) {
                // These end the whole search, and any other error only its own point.
                Err(error @ (Error::Cancelled | Error::OutOfMemory)) => return Err(error),
                Err(error) => fits.push(Err(error)),
                Ok((fit, next)) => {
                    **start = Some(next).filter(|_| starts_warm(points));
                    fits.push(Ok(fit));
                }
            }
            Ok(())
        },
    )?;
    Ok(states.into_iter().map(|state| state.1).collect())
}
