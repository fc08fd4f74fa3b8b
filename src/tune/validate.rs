//! Cross-validation.

use crate::control::Control;
use crate::data::{Dataset, Scale};
use crate::error::{Error, Result};
use crate::model::{Prediction, Task};
use crate::threads::Threads;
use crate::train::assemble::{Part, Plan};
use crate::train::deck::Deck;
use crate::train::pose::Machine;
use crate::train::study::{Group, Passes, Space, Study};
use crate::train::{CALIBRATION_FOLDS, Params};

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
    let study = Study::new(data, params)?;
    let all = study.all_groups(params)?;
    let split = Split::new(&study, params, folds)?;
    let work = study.work() * split.count as f64;
    let predictions = Threads::run(control, work, data.rows().footprint(), |threads| {
        let each_fold = |shared: Option<&Space>| {
            threads.map(&vec![1.0; split.count], |fold, threads| {
                let groups = split.seen(params, fold);
                let plan = Plan { study: &study, params, groups: &groups };
                let predict = |space: &Space| {
                    let mut deck = Deck::new(params.seed);
                    let folds = plan.deal(&mut |strata| deck.deal(strata, CALIBRATION_FOLDS))?;
                    let parts = plan.solve(space, &folds, None, threads)?;
                    split.predict(&plan, space, &parts, fold, threads)
                };
                match shared {
                    Some(space) => predict(space),
                    None => study.in_space(params, &groups, Passes::of(params), threads, predict),
                }
            })
        };
        match params.scale {
            Scale::None => study
                .in_space(params, &all, split.passes(), threads, |space| each_fold(Some(space))),
            _ => each_fold(None),
        }
    })?;
    Ok(split.validation(params.task, &predictions))
}

/// The fold, from 0, that holds each row out in [`cross_validate`] and [`tune`](super::tune).
pub fn folds(data: &Dataset, params: &Params, folds: usize) -> Result<Vec<u32>> {
    Ok(Split::new(&Study::new(data, params)?, params, folds)?.fold_of)
}

/// A data set dealt into folds.
pub(super) struct Split<'a> {
    study: &'a Study<'a>,
    pub count: usize,
    fold_of: Vec<u32>,
}

impl<'a> Split<'a> {
    pub fn new(study: &'a Study<'a>, params: &Params, folds: usize) -> Result<Self> {
        let rows = study.data.rows().len() as u32;
        let weighs = |id: &u32| study.data.weight(*id as usize) > 0.0;
        let mut order: Vec<u32> = (0..rows).filter(weighs).collect();
        if folds < 2 {
            return Err(Error::Parameter("cross-validation needs at least 2 folds".into()));
        } else if order.len() < 2 {
            return Err(Error::data("cross-validation needs at least 2 rows"));
        }
        let count = folds.min(order.len());
        order.sort_by_key(|&id| study.class_of(id));
        let classes = order.chunk_by(|&a, &b| study.class_of(a) == study.class_of(b));
        let strata: Vec<usize> = classes.map(<[u32]>::len).collect();
        // Rows without weight are never trained on, so any fold can predict them.
        let mut fold_of = vec![0; rows as usize];
        for (id, fold) in order.into_iter().zip(Deck::new(params.seed).deal(&strata, count)) {
            fold_of[id as usize] = fold;
        }
        Ok(Self { study, count, fold_of })
    }

    fn rows(&self, fold: usize, held: bool) -> impl Iterator<Item = u32> {
        let folds = (0..).zip(&self.fold_of);
        folds.filter(move |row| (*row.1 as usize == fold) == held).map(|row| row.0)
    }

    pub fn passes(&self) -> Passes<'_> {
        Passes::Folds(&self.fold_of)
    }

    /// The rows that a fold holds out.
    pub fn held(&self, fold: usize) -> Vec<u32> {
        self.rows(fold, true).collect()
    }

    /// What a fold trains on.
    pub fn seen(&self, params: &Params, fold: usize) -> Vec<Group> {
        self.study.groups(params, self.rows(fold, false))
    }

    /// What the model made of `parts` predicts for the rows that a fold holds out.
    pub fn predict(
        &self,
        plan: &Plan,
        space: &Space,
        parts: &[Part],
        fold: usize,
        threads: Threads,
    ) -> Result<Vec<Prediction>> {
        let held = self.held(fold);
        if let ([part], [_, _], false) = (parts, plan.groups, plan.params.probability) {
            // One decision function's signs mostly follow from the rows that training has stored.
            let Machine { terms, report, .. } = &part.machine;
            let sums = space.cache.sums_clear_of(report.b, terms, &held, threads)?;
            return Ok(sums.iter().map(|sum| decide(plan.groups, sum - report.b)).collect());
        }
        let model = plan.assemble(space, parts)?.model;
        let rows = self.study.data.rows().select(&held);
        let control = Control { threads: 1, progress: None, ..threads.control };
        let mut predictions = match model.probability_count() {
            0 => model.predict_with(&rows, &control)?,
            _ => model.probabilities(&rows, &control)?.0,
        };
        for prediction in &mut predictions {
            // The fold may lack some classes.
            if let Prediction::Class(class) = prediction {
                *class = plan.groups[*class].class;
            }
        }
        Ok(predictions)
    }

    /// Joins and scores every fold's predictions.
    pub fn validation(&self, task: Task, by_fold: &[impl AsRef<[Prediction]>]) -> Validation {
        let mut next: Vec<_> = by_fold.iter().map(|fold| fold.as_ref().iter()).collect();
        let folds = self.fold_of.iter();
        let predictions: Vec<Prediction> =
            folds.filter_map(|&fold| next[fold as usize].next().copied()).collect();
        let data = self.study.data;
        let signs = (task == Task::OneClass).then(|| data.numbers().ok()).flatten();
        let (mut sum, mut total) = (0.0, 0.0);
        for (row, &prediction) in predictions.iter().enumerate() {
            total += data.weight(row);
            sum += data.weight(row)
                * match prediction {
                    Prediction::Class(class) => f64::from(class == self.study.class_of(row as u32)),
                    Prediction::Value(value) if task.is_regression() => {
                        (value - self.study.numbers[row]).powi(2)
                    }
                    Prediction::Value(sign) => {
                        f64::from(sign == signs.as_ref().map_or(1.0, |signs| signs[row]))
                    }
                };
        }
        let score = if task.is_regression() { (sum / total).sqrt() } else { sum / total };
        Validation { predictions, score }
    }
}

/// What a single decision value stands for.
pub(super) fn decide(groups: &[Group], value: f64) -> Prediction {
    match groups {
        [earlier, later] => Prediction::Class(if value > 0.0 { later } else { earlier }.class),
        _ => Prediction::Value(value),
    }
}
