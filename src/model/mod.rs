//! A trained model, and prediction.

mod evaluate;
mod inspect;
mod many;
mod optimality;
mod parts;
mod probability;
mod vote;
mod weights;

use std::sync::{Mutex, OnceLock};

use evaluate::{Evaluator, Found, Needed};
pub(crate) use inspect::Training;
pub use optimality::Violations;
pub use parts::{Decision, ModelParts, Summary, Task};
pub use probability::{Calibration, Sigmoid};
pub(crate) use probability::{couple, usual_probability};
pub use vote::pairs;
pub(crate) use vote::{first_greatest, pair_count, vote};

use crate::control::Control;
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::lock::lock;
use crate::memory::{self, Buffer};

/// A trained model. Any number of threads can predict with it at once.
pub struct Model {
    parts: ModelParts,
    training: Option<Training>,
    /// The counts of support vectors, if weights have taken their place.
    replaced_vectors: Option<Vec<usize>>,
    /// The support vectors packed for speed, at the first prediction.
    evaluator: OnceLock<Evaluator>,
    /// Held while that is made, which can fail and be tried again.
    packing: Mutex<()>,
}

/// What a model says about one row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Prediction {
    /// An index into [`Model::classes`].
    Class(usize),
    /// A regression value; for one-class, +1 (usual) or -1 (outlier).
    Value(f64),
}

impl Prediction {
    /// Its place among the classes, which for one-class are -1 and +1.
    pub fn class(self) -> usize {
        match self {
            Self::Class(class) => class,
            Self::Value(sign) => usize::from(sign > 0.0),
        }
    }
}

/// A linear decision function in the data's own units: f(x) = w·x - b.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperplane {
    /// (column, weight) in rising order of column; the other weights are zero.
    pub weights: Vec<(u32, f64)>,
    /// The offset.
    pub b: f64,
}

impl Model {
    /// A model from its parts, if they agree with each other.
    pub fn new(parts: ModelParts) -> Result<Self> {
        parts.check()?;
        Ok(Self::unchecked(parts))
    }

    fn unchecked(parts: ModelParts) -> Self {
        Self {
            parts,
            training: None,
            replaced_vectors: None,
            evaluator: OnceLock::new(),
            packing: Mutex::new(()),
        }
    }

    /// Predicts each row. Dense rows must be as wide as the training rows, unless those were sparse.
    pub fn predict(&self, rows: &Rows) -> Result<Vec<Prediction>> {
        self.predict_with(rows, &Control::default())
    }

    /// [`Model::predict`], with a choice of threads and cancellation.
    pub fn predict_with(&self, rows: &Rows, control: &Control) -> Result<Vec<Prediction>> {
        let mut predictions = memory::filled(Prediction::Class(0), rows.len())?;
        self.predict_into(rows, control, &mut predictions, |prediction| prediction)?;
        Ok(predictions)
    }

    /// Writes each row's prediction in the form that `convert` gives it.
    pub(crate) fn predict_into<T: Send>(
        &self,
        rows: &Rows,
        control: &Control,
        out: &mut [T],
        convert: impl Fn(Prediction) -> T + Sync,
    ) -> Result<()> {
        let needed = if self.parts.task.is_regression() { Needed::Values } else { Needed::Signs };
        let finish = |found: Found, out: &mut [T]| {
            out[0] = convert(match found {
                Found::Values(values) => self.decide(values),
                Found::Winner(class) => Prediction::Class(class),
            });
        };
        self.evaluator()?.run(&self.parts, rows, needed, control, out, &finish)
    }

    /// Each row's decision values: one per pair of classes, or a single one for other tasks.
    pub fn decision_function(&self, rows: &Rows) -> Result<Vec<f64>> {
        self.decision_values(rows, &Control::default())
    }

    /// [`Model::decision_function`], with a choice of threads and cancellation.
    pub fn decision_values(&self, rows: &Rows, control: &Control) -> Result<Vec<f64>> {
        let mut all = memory::filled(0.0, rows.len().saturating_mul(self.parts.decisions.len()))?;
        self.evaluate(rows, control, &mut all, |values, out| {
            out.copy_from_slice(values);
        })?;
        Ok(all)
    }

    /// [`Model::decision_values`] at the speed of prediction. Their signs are right, and they are
    /// close enough to rank rows by, but a large batch's may have only the digits of f32.
    pub fn ranking_values(&self, rows: &Rows, control: &Control) -> Result<Vec<f64>> {
        let mut all = memory::filled(0.0, rows.len().saturating_mul(self.parts.decisions.len()))?;
        let needed = if self.parts.decisions.len() == 1 { Needed::Signs } else { Needed::Values };
        self.with_values(rows, needed, control, &mut all, |values, out| {
            out.copy_from_slice(values)
        })?;
        Ok(all)
    }

    /// The prediction that one row's decision values stand for.
    pub fn decide(&self, values: &[f64]) -> Prediction {
        match self.parts.task {
            Task::CSvc | Task::NuSvc => {
                Prediction::Class(vote(self.classes().len(), values.iter().map(|&f| f > 0.0)))
            }
            Task::OneClass => Prediction::Value(if values[0] > 0.0 { 1.0 } else { -1.0 }),
            Task::EpsilonSvr | Task::NuSvr => Prediction::Value(values[0]),
        }
    }

    /// How many probabilities a row gets: one per class, two for one-class (usual, outlier), and
    /// none for regression or a model trained without them.
    pub fn probability_count(&self) -> usize {
        match self.parts.calibration {
            Some(Calibration::Sigmoids(_)) => self.classes().len(),
            Some(Calibration::Marks(_)) => 2,
            _ => 0,
        }
    }

    /// Each row's [`Model::probability_count`] probabilities.
    pub fn predict_probabilities(&self, rows: &Rows) -> Result<Vec<f64>> {
        Ok(self.probabilities(rows, &Control::default())?.1)
    }

    /// Each row's most probable class (for one-class, its plain prediction), and then
    /// [`Model::predict_probabilities`], with a choice of threads and cancellation.
    pub fn probabilities(
        &self,
        rows: &Rows,
        control: &Control,
    ) -> Result<(Vec<Prediction>, Vec<f64>)> {
        let count = self.probability_count();
        if count == 0 {
            return Err(Error::model(if self.parts.task.is_regression() {
                "a regression model gives no class probabilities"
            } else {
                "the model was trained without probabilities"
            }));
        }
        let mut predictions = memory::filled(Prediction::Class(0), rows.len())?;
        let mut all = memory::filled(0.0, rows.len().saturating_mul(count))?;
        memory::require(rows.len() * size_of::<(&mut Prediction, &mut [f64])>())?;
        let mut results = Buffer::from_iter(predictions.iter_mut().zip(all.chunks_mut(count)));
        self.evaluate(rows, control, &mut results, |values, result| {
            let (prediction, p) = &mut result[0];
            **prediction = self.decide_by_probability(values, p);
        })?;
        drop(results);
        Ok((predictions, all))
    }

    /// Like [`Model::decide`], but fills in the row's probabilities and goes by them.
    pub fn decide_by_probability(&self, values: &[f64], p: &mut [f64]) -> Prediction {
        match &self.parts.calibration {
            Some(Calibration::Sigmoids(sigmoids)) => {
                couple(sigmoids.iter().zip(values).map(|(s, &f)| s.at(f)), p);
                return Prediction::Class(first_greatest(p));
            }
            Some(Calibration::Marks(marks)) => {
                let usual = usual_probability(marks, values[0]);
                p.copy_from_slice(&[usual, 1.0 - usual]);
            }
            _ => {}
        }
        self.decide(values)
    }

    /// Hands `finish` each row's decision values and that row's equal share of `out`.
    pub(crate) fn evaluate<T: Send>(
        &self,
        rows: &Rows,
        control: &Control,
        out: &mut [T],
        finish: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Result<()> {
        self.with_values(rows, Needed::Values, control, out, finish)
    }

    fn with_values<T: Send>(
        &self,
        rows: &Rows,
        needed: Needed,
        control: &Control,
        out: &mut [T],
        finish: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Result<()> {
        let finish = |found: Found, out: &mut [T]| {
            if let Found::Values(values) = found {
                finish(values, out);
            }
        };
        self.evaluator()?.run(&self.parts, rows, needed, control, out, &finish)
    }

    fn evaluator(&self) -> Result<&Evaluator> {
        if let Some(evaluator) = self.evaluator.get() {
            return Ok(evaluator);
        }
        let _turn = lock(&self.packing);
        match self.evaluator.get() {
            Some(evaluator) => Ok(evaluator),
            None => Evaluator::new(&self.parts).map(|made| self.evaluator.get_or_init(|| made)),
        }
    }
}

impl Clone for Model {
    /// The copy packs its support vectors for itself.
    fn clone(&self) -> Self {
        Self {
            training: self.training.clone(),
            replaced_vectors: self.replaced_vectors.clone(),
            ..Self::unchecked(self.parts.clone())
        }
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.parts.fmt(f)
    }
}
