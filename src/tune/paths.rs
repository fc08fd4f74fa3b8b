//! Cross-validation along a path of rising C, where each fit starts from the one before.

use std::ops::RangeInclusive;

use super::validate::{Split, decide};
use crate::error::{Error, Result};
use crate::kernel::{Matrix, Terms};
use crate::memory::{self, Buffer};
use crate::model::Prediction;
use crate::solver::Patience;
use crate::threads::Threads;
use crate::train::Params;
use crate::train::assemble::{Part, Plan};
use crate::train::pose::{Example, Machine, Posed};
use crate::train::shortfall::shortfall;
use crate::train::study::{Group, Space, Study};

/// For each fold and each point of a path: the predictions for the rows held out, or why there are none.
pub(super) type Outcomes = Vec<Vec<Result<Vec<Prediction>>>>;

/// How many fits are checked together. Fewer do not repay the whole kernel matrix, and each holds
/// about 50 bytes a row until then.
const FITS_TOGETHER: RangeInclusive<usize> = 10..=256;

pub(super) struct Path<'a> {
    pub study: &'a Study<'a>,
    pub split: &'a Split<'a>,
    pub space: &'a Space<'a>,
    /// They differ only in C.
    pub points: &'a [Params],
}

/// The fits of one fold so far, and what the next one starts from.
struct Walk<Fit, Start> {
    fits: Vec<Result<Fit>>,
    last: Option<Start>,
}

impl Path<'_> {
    pub fn follow(&self, threads: Threads) -> Result<Outcomes> {
        let first = &self.points[0];
        memory::claim(2 * self.split.count * self.study.data.rows().len() * size_of::<u32>());
        let folds: Vec<Vec<Group>> =
            (0..self.split.count).map(|fold| self.split.seen(first, fold)).collect();
        let single = if first.task.is_classification() { 2 } else { 1 };
        if self.starts_warm()
            && self.space.cache.is_shared()
            && folds.iter().all(|groups| groups.len() == single)
            && FITS_TOGETHER.contains(&(folds.len() * self.points.len()))
        {
            return self.together(&folds, threads);
        }
        self.walk(threads, |fold, params, last: Option<&Vec<Part>>, threads| {
            let plan = Plan { study: self.study, params, groups: &folds[fold] };
            let parts = plan.solve(self.space, &[], last.map(Vec::as_slice), threads)?;
            Ok((self.split.predict(&plan, self.space, &parts, fold, threads)?, parts))
        })
    }

    /// nu fixes the sum of the variables, so a stretched solution would not be feasible, and a
    /// hard margin has a path of its own.
    fn starts_warm(&self) -> bool {
        self.points.iter().all(|point| !point.task.has_nu() && point.c.is_finite())
    }

    /// Calls `fit` for each fold and point, with the start that the fold's last good fit left.
    fn walk<'a, Fit: Send, Start: Send>(
        &'a self,
        threads: Threads,
        fit: impl Fn(usize, &'a Params, Option<&Start>, Threads) -> Result<(Fit, Start)> + Sync,
    ) -> Result<Vec<Vec<Result<Fit>>>> {
        let sizes = vec![1.0; self.split.count];
        let mut walks: Vec<_> =
            sizes.iter().map(|_| Walk { fits: Vec::new(), last: None }).collect();
        threads.take_turns(
            &mut walks,
            &sizes,
            self.points.len(),
            |fold, point, walk, threads| {
                let result =
                    unless_cancelled(fit(fold, &self.points[point], walk.last.as_ref(), threads))?;
                walk.fits.push(result.map(|(fit, start)| {
                    walk.last = Some(start).filter(|_| self.starts_warm());
                    fit
                }));
                Ok(())
            },
        )?;
        Ok(walks.into_iter().map(|walk| walk.fits).collect())
    }

    /// Drafts every fit in f32, then makes all their sums in f64 from one pass over the kernel
    /// values. Those sums check each fit, which goes on if it must, and predict its held-out rows.
    fn together(&self, folds: &[Vec<Group>], threads: Threads) -> Result<Outcomes> {
        let gram = &self.space.gram;
        self.space.cache.store_all(threads)?;
        let examples: Vec<Buffer<Example>> =
            folds.iter().map(|groups| self.study.examples(&Vec::from_iter(groups))).collect();
        let drafts =
            self.walk(threads, |fold, params, last: Option<&(Machine, Vec<f64>)>, threads| {
                let mut posed = Posed::new(self.space, params, &examples[fold])?;
                let sums = last.map(|(machine, sums)| {
                    let stretch = posed.start_from(machine);
                    sums.iter().map(|sum| sum * stretch).collect()
                });
                let (machine, sums) = posed.draft(self.space, sums, threads)?;
                Ok(((posed, Vec::new()), (machine, sums)))
            })?;
        let mut fits: Vec<Result<(Posed, Vec<Prediction>)>> =
            drafts.into_iter().flatten().collect();
        memory::claim(fits.len() * self.study.data.rows().len() * size_of::<(u32, f64)>());
        let terms: Vec<Terms> = fits
            .iter()
            .map(|fit| fit.as_ref().map(|fit| fit.0.terms()).unwrap_or_default())
            .collect();
        let sums = gram.sums_of_each(&terms, threads)?;

        let sizes = vec![1.0; fits.len()];
        threads.quiet().take_turns(&mut fits, &sizes, 1, |i, _, fit, threads| {
            let Ok((posed, predictions)) = fit else { return Ok(()) };
            let sums_at =
                |ids: &[u32]| ids.iter().map(|&id| sums[id as usize * terms.len() + i]).collect();
            let (fold, params) = (i / self.points.len(), &self.points[i % self.points.len()]);
            let start = Some(sums_at(posed.rows()));
            let machine = posed.solve(self.space, start, Patience::Full, threads)?;
            if let Some(error) = shortfall(&machine, self.space, params, &examples[fold], &[]) {
                *fit = Err(error);
                return Ok(());
            }
            let held = self.split.held(fold);
            let mut sums: Vec<f64> = sums_at(&held);
            gram.add_sums(&posed.terms().less(&terms[i]), &held, &mut sums, threads)?;
            predictions.extend(sums.iter().map(|sum| decide(&folds[fold], sum - machine.report.b)));
            Ok(())
        })?;
        let mut outcomes = fits.into_iter().map(|fit| fit.map(|fit| fit.1));
        Ok(folds.iter().map(|_| outcomes.by_ref().take(self.points.len()).collect()).collect())
    }
}

/// Cancellation and lack of memory end the whole search, and any other error only its own point.
fn unless_cancelled<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error @ (Error::Cancelled | Error::OutOfMemory)) => Err(error),
        other => Ok(other),
    }
}
