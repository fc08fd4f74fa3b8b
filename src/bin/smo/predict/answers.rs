//! What a model says about a batch of rows, with no more work than the options need.

use smo::formats::PredictionStyle;
use smo::{Control, Dataset, Error, Model, Prediction, Result, Targets, Task};

use crate::scores::has_two_sides;

#[derive(Clone, Copy)]
pub struct Question<'a> {
    model: &'a Model,
    style: PredictionStyle,
    threshold: Option<f64>,
}

#[derive(Default)]
pub struct Answers {
    pub predictions: Vec<Prediction>,
    pub decision_values: Vec<f64>,
    pub probabilities: Vec<f64>,
    /// With two sides, and labels or a threshold: how much each row is of the later.
    pub ranks: Vec<f64>,
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Model, style: PredictionStyle, threshold: Option<f64>) -> Result<Self> {
        let fault = match threshold {
            Some(_) if !has_two_sides(model) => "needs a model of two classes, or one-class",
            Some(value) if !value.is_finite() => "must be a finite number",
            Some(value) if style.probabilities && !(0.0..=1.0).contains(&value) => {
                "must be from 0 to 1 with --probabilities"
            }
            _ => return Ok(Self { model, style, threshold }),
        };
        Err(Error::Parameter(format!("--threshold {fault}")))
    }

    pub fn answer(&self, batch: &Dataset, control: &Control) -> Result<Answers> {
        let (Self { model, style, threshold }, rows) = (*self, batch.rows());
        let is_one_class = model.parts().task == Task::OneClass;
        let is_labelled =
            !matches!(batch.targets(), Targets::None) || batch.partial_targets().is_some();
        let mut answers = Answers::default();
        if style.decision_values || threshold.is_some() && !style.probabilities {
            answers.decision_values = model.decision_values(rows, control)?;
        }
        if style.probabilities {
            (answers.predictions, answers.probabilities) = model.probabilities(rows, control)?;
            if has_two_sides(model) {
                // One-class has the usual rows first.
                let later = answers.probabilities.iter().skip(usize::from(!is_one_class));
                answers.ranks = later.step_by(2).copied().collect();
            }
        } else if has_two_sides(model) && (is_labelled || !answers.decision_values.is_empty()) {
            answers.ranks = match answers.decision_values.is_empty() {
                true => model.ranking_values(rows, control)?,
                false => answers.decision_values.clone(),
            };
            answers.predictions = answers.ranks.iter().map(|&f| model.decide(&[f])).collect();
        } else if answers.decision_values.is_empty() {
            answers.predictions = model.predict_with(rows, control)?;
        } else {
            let each = answers.decision_values.chunks(model.parts().decisions.len());
            answers.predictions = each.map(|values| model.decide(values)).collect();
        }
        if let Some(threshold) = threshold {
            let decide = |rank: &f64| model.decide(&[rank - threshold]);
            answers.predictions = answers.ranks.iter().map(decide).collect();
        }
        Ok(answers)
    }
}
