//! How good predictions are. Each tally takes rows one at a time, in bounded memory.
//!
//! ```
//! let mut confusion = smo::metrics::Confusion::new(2);
//! for (truth, predicted) in [(0, 0), (0, 0), (0, 0), (1, 0)] {
//!     confusion.add(truth, predicted, 1.0);
//! }
//! assert_eq!(confusion.accuracy(), Some(0.75));
//! assert_eq!(confusion.balanced_accuracy(), Some(0.5));
//! ```

mod confusion;
mod ranking;
mod residuals;

pub use confusion::{Confusion, positive_class};
pub use ranking::{OperatingPoint, Ranking};
pub use residuals::Residuals;

/// A measure of a model's predictions. Rows count by their weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows that are predicted right.
    Accuracy,
    /// The mean of the classes' recalls.
    BalancedAccuracy,
    /// The F1 of the [`positive_class`], or with more than two classes the mean of theirs.
    F1,
    /// The area under the ROC curve, for two classes or one-class.
    Auc,
    /// The root mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
}

impl Metric {
    /// The plainest metric of the same task: accuracy or RMSE.
    pub fn plain(self) -> Self {
        if self.is_error() { Self::Rmse } else { Self::Accuracy }
    }

    /// Whether it measures a regression, and so is better when lower.
    pub fn is_error(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae)
    }

    /// How far `score` is from perfect.
    pub fn loss(self, score: f64) -> f64 {
        if self.is_error() { score } else { 1.0 - score }
    }
}

/// `None` if there is nothing to divide by.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}
