//! What held-out rows should be predicted as.

use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::metrics::Metric;
use crate::model::{Prediction, Task};

/// What a model says about a held-out row.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub prediction: Prediction,
    /// The decision value, where there is a single one.
    pub value: f64,
}

impl From<Prediction> for Answer {
    fn from(prediction: Prediction) -> Self {
        let value = match prediction {
            Prediction::Class(class) => 2.0 * class as f64 - 1.0,
            Prediction::Value(value) => value,
        };
        Self { prediction, value }
    }
}

/// One-class rows as classes. A label that is neither +1 nor -1 is never predicted.
pub(super) const OUTLIER: u32 = 0;
pub(super) const USUAL: u32 = 1;
const NEITHER: u32 = 2;

/// Each row's target, and its weight in a score.
pub(super) struct Truth {
    /// Empty for regression.
    pub classes: Vec<u32>,
    /// How many classes can be predicted.
    pub class_count: usize,
    /// Empty unless for regression.
    pub numbers: Vec<f64>,
    pub weights: Vec<f64>,
    /// Rows from here on are made up, and left out of [`Estimate::plain`].
    pub real_rows: usize,
}

impl Truth {
    pub fn new(data: &Dataset, task: Task) -> Result<Self> {
        let rows = data.rows().len();
        let (classes, class_count, numbers) = if task.is_regression() {
            (Vec::new(), 0, data.numbers()?.to_vec())
        } else if task.is_classification() {
            let classes = data.classes()?;
            (classes.of_rows().to_vec(), classes.labels().len(), Vec::new())
        } else {
            let class = |&sign: &f64| match sign {
                1.0 => USUAL,
                -1.0 => OUTLIER,
                _ => NEITHER,
            };
            let signs = data.numbers().map(|signs| signs.iter().map(class).collect());
            (signs.unwrap_or_else(|_| vec![USUAL; rows]), 2, Vec::new())
        };
        let weights = (0..rows).map(|row| data.weight(row)).collect();
        Ok(Self { classes, class_count, numbers, weights, real_rows: rows })
    }

    /// Refuses a metric that does not suit the task.
    pub fn check(&self, metric: Metric) -> Result<()> {
        let fault = match (self.class_count, metric) {
            (0, _) if !metric.is_error() => "a regression is scored by RMSE or MAE",
            (1.., _) if metric.is_error() => "RMSE and MAE score a regression, not classes",
            (3.., Metric::Auc) => "the AUC needs two classes, and there are more",
            _ => return Ok(()),
        };
        Err(Error::Parameter(fault.into()))
    }

    /// 0 for regression.
    pub fn class_of(&self, row: u32) -> usize {
        self.classes.get(row as usize).map_or(0, |&class| class as usize)
    }

    pub fn weight(&self, row: u32) -> f64 {
        self.weights[row as usize]
    }

    /// Each class's weight among `rows`.
    pub fn class_weights(&self, rows: impl Iterator<Item = u32>) -> Vec<f64> {
        let mut weights = vec![0.0; self.class_count.max(NEITHER as usize + 1)];
        rows.for_each(|row| weights[self.class_of(row)] += self.weight(row));
        weights
    }

    /// The weighted mean of `of` each target among `rows`.
    pub fn mean(&self, rows: &[u32], of: impl Fn(f64) -> f64) -> f64 {
        let total: f64 = rows.iter().map(|&row| self.weight(row)).sum();
        rows.iter().map(|&row| self.weight(row) / total * of(self.numbers[row as usize])).sum()
    }
}
