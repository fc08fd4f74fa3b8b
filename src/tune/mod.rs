//! Searching C, gamma and the tube by cross-validation.

mod paths;
mod validate;

use crate::control::Control;
use crate::data::{ColumnMap, Dataset, Scaling, StoredRow};
use crate::error::{Error, Result};
use crate::memory;
use crate::model::{Model, Task};
use crate::threads::Threads;
use crate::train::study::{Group, Study};
use crate::train::{KernelKind, Params, train_with};
use paths::Path;
use validate::Split;
pub use validate::{Validation, cross_validate, folds};

/// The values that tuning tries. An empty list is chosen from the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// Values of C.
    pub c: Vec<f64>,
    /// Values of gamma, for kernels that have one.
    pub gamma: Vec<f64>,
    /// Values of the tube, for epsilon-SVR.
    pub tube: Vec<f64>,
}

/// One point of a [`Grid`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The parameters tried.
    pub params: Params,
    /// As [`Validation::score`]; `None` if a fold did not converge.
    pub score: Option<f64>,
}

/// What tuning found.
#[derive(Debug)]
pub struct Tuned {
    /// The best parameters' model, trained on all rows.
    pub model: Model,
    /// The best parameters.
    pub params: Params,
    /// Their score, as [`Validation::score`].
    pub score: f64,
    /// Every point tried.
    pub trials: Vec<Trial>,
}

/// Searches `grid` by cross-validation, with everything else as in `params`. Of equal scores, the
/// smoothest model wins: the least gamma, then the least C.
///
/// Scaling is fitted once, to all rows, so that the folds can share kernel values. It does not see
/// the labels.
pub fn tune(
    data: &Dataset,
    params: &Params,
    grid: &Grid,
    folds: usize,
    control: &Control,
) -> Result<Tuned> {
    if params.task == Task::OneClass {
        return Err(Error::Parameter("one-class models have no score to tune by".into()));
    }
    let study = Study::new(data, params)?;
    let all = study.all_groups(params)?;
    let split = Split::new(&study, params, folds)?;
    let footprint = data.rows().footprint();
    let (points, series) = memory::guarded(footprint, || grid.points(&study, params, &all))?;
    let mut trials = Vec::with_capacity(points.len());
    let work = study.work() * (points.len() * split.count) as f64;
    let mut failure = Error::Cancelled;
    for same_kernel in points.chunk_by(|a, b| a.gamma == b.gamma) {
        let before = trials.len() as f64;
        let report = |done: f64| {
            control.report((before + done * same_kernel.len() as f64) / points.len() as f64)
        };
        let control = Control { progress: control.progress.map(|_| &report as _), ..*control };
        let paths: Vec<&[Params]> = same_kernel.chunks(series).collect();
        let outcomes = Threads::run(&control, work, footprint, |threads| {
            study.in_space(&same_kernel[0], &all, split.passes(), threads, |space| {
                threads.map(&vec![1.0; paths.len()], |path, threads| {
                    Path { study: &study, split: &split, space, points: paths[path] }
                        .follow(threads)
                })
            })
        })?;
        for (path, outcomes) in paths.iter().zip(outcomes) {
            let mut folds: Vec<_> = outcomes.into_iter().map(Vec::into_iter).collect();
            for params in *path {
                let by_fold: Vec<_> = folds.iter_mut().filter_map(Iterator::next).collect();
                let by_fold = by_fold.into_iter().collect::<Result<Vec<_>>>();
                let score = by_fold.map(|by_fold| split.validation(params.task, &by_fold).score);
                let score = score.map_err(|error| failure = error).ok();
                trials.push(Trial { params: params.clone(), score });
            }
        }
    }
    let sign = if params.task.is_regression() { 1.0 } else { -1.0 };
    let scored = trials.iter().filter_map(|trial| Some((&trial.params, trial.score?)));
    let (best, score) =
        scored.min_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))).ok_or(failure)?;
    let params = Params { probability: params.probability, ..best.clone() };

    let model = train_with(data, &params, &Control { progress: None, ..*control })?;
    Ok(Tuned { model, params, score, trials })
}

impl Grid {
    /// Every point, by gamma, then tube, then C; and how many values of C there are.
    fn points(
        &self,
        study: &Study,
        params: &Params,
        all: &[Group],
    ) -> Result<(Vec<Params>, usize)> {
        let task = params.task;
        let axis =
            |used: bool, fixed: f64, given: &[f64], unit: &dyn Fn() -> f64, steps: &[f64]| {
                let mut values = match given {
                    _ if !used => vec![fixed],
                    [] => steps.iter().map(|step| two_digits(step * unit())).collect(),
                    given => given.to_vec(),
                };
                values.sort_by(f64::total_cmp);
                values.dedup();
                values
            };
        let positive_or_one = |value: f64| if value.is_normal() { value } else { 1.0 };
        let deviation = positive_or_one(variance(study.numbers.iter().copied()).sqrt());
        let spread = positive_or_one(total_variance(study.data, params, all));
        let has_gamma = params.kernel_for(1).gamma().is_some();
        let (c_unit, c_steps): (f64, &[f64]) = match params.kernel {
            KernelKind::Linear => (deviation / spread, &[0.1, 1.0, 10.0, 100.0, 1000.0]),
            _ if task.is_regression() => (deviation, &[0.25, 1.0, 4.0, 16.0, 64.0]),
            _ => (1.0, &[0.25, 1.0, 4.0, 16.0, 64.0, 256.0]),
        };
        let gamma_steps: &[f64] = match params.kernel {
            KernelKind::Rbf => &[1.0 / 64.0, 1.0 / 16.0, 0.25, 1.0, 4.0, 16.0],
            _ => &[1.0 / 16.0, 0.25, 1.0],
        };
        let cs = axis(task.has_cost(), params.c, &self.c, &|| c_unit, c_steps);
        let gammas = axis(has_gamma, 0.0, &self.gamma, &|| 1.0 / spread, gamma_steps);
        let tubes = axis(
            task == Task::EpsilonSvr,
            params.tube,
            &self.tube,
            &|| deviation,
            &[0.02, 0.1, 0.3],
        );
        // The gap is in the targets' units, so small targets need a smaller one.
        let tolerance = params.tolerance * deviation.min(1.0);
        let mut points = Vec::new();
        for gamma in gammas {
            for &tube in &tubes {
                for &c in &cs {
                    let gamma = has_gamma.then_some(gamma);
                    let point =
                        Params { c, gamma, tube, tolerance, probability: false, ..params.clone() };
                    point.check()?;
                    points.push(point);
                }
            }
        }
        Ok((points, cs.len()))
    }
}

/// Rounded so that it can be read and typed again.
fn two_digits(value: f64) -> f64 {
    let is_power_of_two = value.log2().fract() == 0.0;
    let rounded = format!("{value:.1e}").parse().ok();
    rounded.filter(|_| !is_power_of_two).unwrap_or(value)
}

fn variance(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    values.map(|value| (value - mean).powi(2)).sum::<f64>() / count
}

/// The variances of the scaled columns, summed: half the mean squared distance between rows.
fn total_variance(data: &Dataset, params: &Params, groups: &[Group]) -> f64 {
    let ids = groups.iter().flat_map(|group| &group.ids).copied();
    let scaling = Scaling::fit(params.scale, data, ids);
    let (rows, count) = (data.rows(), data.rows().len() as f64);
    let mut columns = ColumnMap::new(rows, (0.0, count));
    for (column, value) in rows.stored_rows().flat_map(StoredRow::entries) {
        let (mean, zeros) = columns.at(column);
        (*mean, *zeros) = (*mean + value / count, *zeros - 1.0);
    }
    let factor =
        |column| scaling.as_ref().and_then(|s| s.of_column(column)).map_or(1.0, |s| s.factor);
    let squared = |column, value: f64| ((value - columns.get(column).0) * factor(column)).powi(2);
    let stored = rows
        .stored_rows()
        .flat_map(StoredRow::entries)
        .map(|(column, value)| squared(column, value));
    let absent = columns.entries().map(|(column, (_, zeros))| zeros * squared(column, 0.0));
    stored.chain(absent).sum::<f64>() / count
}
