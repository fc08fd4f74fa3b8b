//! A regression's errors.

use super::ratio;

/// Running sums that a large mean does not swamp. A score is `None` without rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Residuals {
    weight: f64,
    absolute_errors: f64,
    squared_errors: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Residuals {
    /// Counts a row.
    pub fn add(&mut self, target: f64, predicted: f64, weight: f64) {
        if weight > 0.0 {
            self.weight += weight;
            self.absolute_errors += weight * (target - predicted).abs();
            self.squared_errors += weight * (target - predicted).powi(2);
            let step = target - self.mean;
            self.mean += step * (weight / self.weight);
            self.squared_deviations += weight * step * (target - self.mean);
        }
    }

    /// The root mean squared error.
    pub fn rmse(&self) -> Option<f64> {
        ratio(self.squared_errors, self.weight).map(f64::sqrt)
    }

    /// The mean absolute error.
    pub fn mae(&self) -> Option<f64> {
        ratio(self.absolute_errors, self.weight)
    }

    /// The share of the targets' variance that is explained; `None` if they have none.
    pub fn r2(&self) -> Option<f64> {
        ratio(self.squared_errors, self.squared_deviations).map(|share| 1.0 - share)
    }
}
