//! Cross-validation.

use super::folds::Folds;
use super::score::{Estimate, Scorer};
use super::splits::Splits;
use super::truth::{Answer, Truth};
use crate::control::Control;
use crate::data::{Dataset, Scale};
use crate::error::{Error, Result};
use crate::metrics::Metric;
use crate::model::{Prediction, Task};
use crate::threads::Threads;
use crate::train::Params;
use crate::train::assemble::{Part, Plan};
use crate::train::space::FeatureSpace;
use crate::train::stratifier::{CALIBRATION_FOLDS, Stratifier};
use crate::train::training_set::{Group, Passes, TrainingSet};

/// What cross-validation found.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// Each row's prediction by the model that did not see it. Classes are [`Dataset::classes`].
    pub predictions: Vec<Prediction>,
    /// Accuracy from 0 to 1, or for regression the root mean squared error; rows count by their
    /// weights. For one-class, the agreement with labels of +1 and -1, or without labels the share
    /// of rows found usual.
    pub score: f64,
}

/// Cross-validates over `folds` folds, stratified by class and seeded by [`Params::seed`].
/// Scaling is fitted inside each fold.
pub fn cross_validate(
    data: &Dataset,
    params: &Params,
    folds: usize,
    control: &Control,
) -> Result<Validation> {
    let (folds, metric) = (Folds::Stratified(folds), params.usual_metric());
    let Evaluation { estimate, predictions } = evaluate(data, params, &folds, metric, control)?;
    let predictions = predictions.into_iter().flatten().collect();
    Ok(Validation { predictions, score: estimate.plain })
}

/// What [`evaluate`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores.
    pub estimate: Estimate,
    /// Each row's prediction by the last split that tests it, if any does.
    pub predictions: Vec<Option<Prediction>>,
}

/// [`cross_validate`], with a choice of folds and metric.
pub fn evaluate(
    data: &Dataset,
    params: &Params,
    folds: &Folds,
    metric: Metric,
    control: &Control,
) -> Result<Evaluation> {
    let set = TrainingSet::new(data, params)?;
    set.all_groups(params)?;
    let (truth, splits) = divide(data, params, folds)?;
    let scorer = Scorer::new(&truth, &splits, metric)?;
    let answers = Validator { set: &set, splits: &splits }.answers(params, control)?;
    let mut predictions = vec![None; data.rows().len()];
    for (&row, answer) in splits.tests().iter().flatten().zip(answers.iter().flatten()) {
        predictions[row as usize] = Some(answer.prediction);
    }
    Ok(Evaluation { estimate: scorer.estimate(&answers), predictions })
}

/// The fold, from 0, that holds each row out in [`cross_validate`] and [`tune`](super::tune).
pub fn folds(data: &Dataset, params: &Params, folds: usize) -> Result<Vec<u32>> {
    params.check()?;
    Ok(divide(data, params, &Folds::Stratified(folds))?.1.fold_of().to_vec())
}

fn divide(data: &Dataset, params: &Params, folds: &Folds) -> Result<(Truth, Splits)> {
    let (mut truth, folds) = (Truth::new(data, params.task)?, folds.on(data)?);
    // One-class training does not read the labels, so neither do its folds.
    let labels = (params.task == Task::OneClass).then(|| std::mem::take(&mut truth.classes));
    let splits = Splits::new(&folds, (0..truth.real_rows as u32).collect(), &truth, params.seed)?;
    truth.classes = labels.unwrap_or(truth.classes);
    Ok((truth, splits))
}

/// Trains and tests on the splits of a data set.
#[derive(Clone, Copy)]
pub(super) struct Validator<'a> {
    pub set: &'a TrainingSet<'a>,
    pub splits: &'a Splits,
}

impl Validator<'_> {
    /// Each split's answers, with the scaling fitted to its own training rows.
    pub fn answers(self, params: &Params, control: &Control) -> Result<Vec<Vec<Answer>>> {
        let set = self.set;
        self.run(control, 1, |threads| {
            let each_split = |shared: Option<&FeatureSpace>| {
                threads.map(&vec![1.0; self.splits.count()], |split, threads| {
                    let groups = self.training(params, split)?;
                    let plan = Plan { set, params, groups: &groups };
                    let test = |space: &FeatureSpace| {
                        let mut stratifier = Stratifier::new(params.seed);
                        let folds =
                            plan.deal(&mut |strata| stratifier.deal(strata, CALIBRATION_FOLDS))?;
                        let parts = plan.solve(space, &folds, None, threads)?;
                        self.test(&plan, space, &parts, split, threads)
                    };
                    match shared {
                        Some(space) => test(space),
                        None => set.in_space(params, &groups, Passes::of(params), threads, test),
                    }
                })
            };
            match params.scale {
                Scale::None => {
                    self.in_shared_space(params, threads, |space| each_split(Some(space)))
                }
                _ => each_split(None),
            }
        })
    }

    /// Runs `job`, which is about `fits` fits on each split.
    pub fn run<R: Send>(
        self,
        control: &Control,
        fits: usize,
        job: impl FnOnce(Threads) -> Result<R> + Send,
    ) -> Result<R> {
        let work = self.set.work() * (fits * self.splits.count()) as f64;
        Threads::run(control, work, self.set.data.rows().footprint(), job)
    }

    /// Runs `job` with one scaling, and one store of kernel values, for all the splits.
    pub fn in_shared_space<R>(
        self,
        params: &Params,
        threads: Threads,
        job: impl FnOnce(&FeatureSpace) -> Result<R>,
    ) -> Result<R> {
        let groups = self.set.groups(params, self.splits.rows().iter().copied());
        self.set.in_space(params, &groups, Passes::Folds(self.splits.fold_of()), threads, job)
    }

    /// What a split trains on.
    pub fn training(self, params: &Params, split: usize) -> Result<Vec<Group>> {
        let groups = self.set.groups(params, self.splits.train(split).into_iter());
        match groups.is_empty() {
            true => Err(Error::data(format!("split {split} leaves no rows to train on"))),
            false => Ok(groups),
        }
    }

    /// What the model made of `parts` says about a split's test rows.
    pub fn test(
        self,
        plan: &Plan,
        space: &FeatureSpace,
        parts: &[Part],
        split: usize,
        threads: Threads,
    ) -> Result<Vec<Answer>> {
        let (rows, Params { task, probability, .. }) = (&self.splits.tests()[split], plan.params);
        if let ([part], false) = (parts, task.is_regression() || *probability) {
            // One decision function's signs mostly follow from the rows that training has stored.
            let b = part.machine.report.b;
            let sums = space.cache.sums_clear_of(b, &part.machine.terms, rows, threads)?;
            return Ok(sums.iter().map(|sum| decide(*task, plan.groups, sum - b)).collect());
        }
        let model = plan.assemble(space, parts)?.model;
        let rows = self.set.data.rows().select(rows);
        let control = Control { threads: 1, progress: None, ..threads.control };
        let (predictions, probabilities) = match model.probability_count() {
            0 => (model.predict_with(&rows, &control)?, Vec::new()),
            _ => model.probabilities(&rows, &control)?,
        };
        let answer = |(i, prediction)| match (prediction, model.probability_count()) {
            // The split may lack some classes.
            (Prediction::Class(class), count) => {
                let answer = Answer::from(Prediction::Class(plan.groups[class].class));
                let value = if count == 2 { probabilities[2 * i + 1] } else { answer.value };
                Answer { value, ..answer }
            }
            (_, 2) => Answer { prediction, value: probabilities[2 * i] },
            _ => Answer::from(prediction),
        };
        Ok(predictions.into_iter().enumerate().map(answer).collect())
    }
}

/// What a single decision value stands for.
pub(super) fn decide(task: Task, groups: &[Group], value: f64) -> Answer {
    let prediction = match groups {
        [earlier, later] => Prediction::Class(if value > 0.0 { later } else { earlier }.class),
        _ if task == Task::OneClass => Prediction::Value(if value > 0.0 { 1.0 } else { -1.0 }),
        _ => Prediction::Value(value),
    };
    Answer { prediction, value }
}
