//! A whole search: the rows that it sees, its metric, the classes' weights and the final model.

use super::axes::Axes;
use super::climb::Climb;
use super::folds::Folds;
use super::score::{Estimate, Scorer};
use super::splits::Splits;
use super::truth::Truth;
use super::validate::Validator;
use super::{Grid, outliers};
use crate::control::Control;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::memory;
use crate::metrics::Metric;
use crate::model::{Model, Task};
use crate::train::training_set::TrainingSet;
use crate::train::{KernelKind, Params, train_with};

/// Classes are uneven if the commonest outweighs the rarest this many times.
const UNEVEN: f64 = 2.0;

/// What to search, and how to judge it. Set what you need, and end with `..Search::default()`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// The values to try. Every combination of those given is tried; the rest are searched for.
    pub grid: Grid,
    /// Values of nu, for the tasks that have one. Without any it is [`Params::nu`], except that
    /// one-class with labelled outliers searches for it.
    pub nu: Vec<f64>,
    /// `None` is [`Params::usual_metric`], or for one-class balanced accuracy.
    pub metric: Option<Metric>,
    /// How the rows are divided.
    pub folds: Folds,
    /// The share of the rows, below 1, that the search does not see and its choice is tested on.
    pub holdout: f64,
    /// Forbids the search to turn [`Params::balanced`] on. It may do so for uneven classes that
    /// have no weights: when no metric is named and accuracy cannot beat the guess, or when C is
    /// open and balancing scores better by a metric other than accuracy.
    pub keep_weights: bool,
}

/// A point that was tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its parameters.
    pub params: Params,
    /// Its scores; `None` if a fit did not converge.
    pub estimate: Option<Estimate>,
}

/// What a search found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The best parameters' model, trained on all rows, the holdout's too.
    pub model: Model,
    /// The best parameters. For regression, the tolerance is the given one times the targets'
    /// standard deviation.
    pub params: Params,
    /// Their scores by cross-validation.
    pub estimate: Estimate,
    /// The scores on the holdout, of a model with these parameters that was trained on the rest.
    pub holdout: Option<Estimate>,
    /// Every point tried by the final metric, smoothest first.
    pub candidates: Vec<Candidate>,
    /// The place of the best among them.
    pub best: usize,
}

/// Finds the best C, gamma and tube or nu by cross-validation, with everything else as in
/// `params`. Of equal scores, the smoothest model wins: the least gamma, then the least C.
///
/// Scaling is fitted once, to all the rows that are searched, so that the folds can share kernel
/// values. It does not see the labels.
///
/// A one-class model is trained without the rows labelled as outliers: -1 among +1, or else the
/// rarer of two labels. If there are none, it is scored against outliers made up from the rows.
pub fn search(
    data: &Dataset,
    params: &Params,
    search: &Search,
    control: &Control,
) -> Result<Selection> {
    if !(0.0..1.0).contains(&search.holdout) {
        return Err(Error::Parameter("the holdout must be a share from 0 to below 1".into()));
    }
    TrainingSet::new(data, params)?.all_groups(params)?;
    let folds = search.folds.on(data)?;
    let mut truth = Truth::new(data, params.task)?;
    let is_one_class = params.task == Task::OneClass;
    let usual = if is_one_class { outliers::labelled(data, &mut truth)? } else { None };
    let data = usual.as_ref().unwrap_or(data);

    let (mut rows, mut holdout) = (Vec::from_iter(0..truth.real_rows as u32), None);
    if search.holdout > 0.0 {
        let split = folds.hold_out(search.holdout, &truth, params.seed)?;
        rows.clone_from(&split.train);
        holdout =
            (!rows.is_empty()).then(|| Splits::listed(&[split], truth.real_rows)).transpose()?;
    }
    let mut splits = Splits::new(&folds, rows, &truth, params.seed)?;
    let mut with_outliers = None;
    if is_one_class && usual.is_none() {
        if params.kernel == KernelKind::Precomputed {
            return Err(Error::data(
                "tuning one-class on a precomputed kernel needs labelled outliers",
            ));
        }
        let made_up = || outliers::made_up(data, &mut truth, splits.rows(), params.seed);
        with_outliers = Some(memory::guarded(data.rows().footprint(), made_up)?);
        holdout.iter_mut().chain([&mut splits]).for_each(|s| s.also_test(truth.real_rows));
    }

    let set = TrainingSet::new(with_outliers.as_ref().unwrap_or(data), params)?;
    let validator = Validator { set: &set, splits: &splits };
    let candidates = Candidates { validator, truth: &truth, search, control }.find(params)?;
    let (best, estimate) = best(&candidates).ok_or(Error::Cancelled)?;
    let (chosen, estimate) = (candidates[best].params.clone(), estimate.clone());

    let quiet = Control { progress: None, ..*control };
    let test = |splits: &Splits| -> Result<Estimate> {
        let scorer = Scorer::new(&truth, splits, estimate.metric)?;
        Ok(scorer.estimate(&Validator { set: &set, splits }.answers(&chosen, &quiet)?))
    };
    let holdout = holdout.as_ref().map(test).transpose()?;
    drop(set);
    let params = Params { probability: params.probability, ..chosen };
    let model = train_with(data, &params, &quiet)?;
    control.report(1.0);
    Ok(Selection { model, params, estimate, holdout, candidates, best })
}

/// The first of those with the least loss.
fn best(candidates: &[Candidate]) -> Option<(usize, &Estimate)> {
    let scored = candidates.iter().enumerate().filter_map(|(i, c)| Some((i, c.estimate.as_ref()?)));
    scored.min_by(|a, b| a.1.loss().total_cmp(&b.1.loss()))
}

/// Climbs once, or a second time with balanced classes.
struct Candidates<'a> {
    validator: Validator<'a>,
    truth: &'a Truth,
    search: &'a Search,
    control: &'a Control<'a>,
}

impl Candidates<'_> {
    fn find(&self, params: &Params) -> Result<Vec<Candidate>> {
        let metric = self.search.metric.unwrap_or(match params.task {
            Task::OneClass => Metric::BalancedAccuracy,
            _ => params.usual_metric(),
        });
        let mut candidates = self.climb(params, metric)?;
        if self.may_balance(params) {
            let balanced = Params { balanced: true, ..params.clone() };
            let beats_guess = best(&candidates).is_some_and(|best| best.1.beats_guess());
            if self.search.metric.is_none() && !beats_guess {
                candidates = self.climb(&balanced, Metric::BalancedAccuracy)?;
            } else if metric != Metric::Accuracy && self.search.grid.c.is_empty() {
                candidates.extend(self.climb(&balanced, metric)?);
            }
        }
        Ok(candidates)
    }

    fn may_balance(&self, params: &Params) -> bool {
        let weights = self.truth.class_weights(self.validator.splits.rows().iter().copied());
        let present = || weights.iter().copied().filter(|&weight| weight > 0.0);
        params.task.is_classification()
            && !(self.search.keep_weights || params.balanced)
            && params.class_weights.is_empty()
            && present().fold(0.0, f64::max) >= UNEVEN * present().fold(f64::INFINITY, f64::min)
    }

    fn climb(&self, params: &Params, metric: Metric) -> Result<Vec<Candidate>> {
        let Validator { set, splits } = self.validator;
        let scorer = Scorer::new(self.truth, splits, metric)?;
        let axes = memory::guarded(set.data.rows().footprint(), || {
            Ok(Axes::new(set.data, self.truth, splits.rows(), params, self.search))
        })?;
        Climb::run(self.validator, &scorer, &axes, self.control)
    }
}
