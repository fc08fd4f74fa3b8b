//! How well decision values put one class above the other.

use super::ratio;

/// So many rows are held one by one. Past that, neighbours are merged into about `MERGED` levels.
const MOST_LEVELS: usize = 1 << 17;
const MERGED: f64 = (1 << 14) as f64;

/// The decision values of two classes, of which the later should have the greater ones.
///
/// It is exact for up to 131,072 rows. Beyond them it stays the same size, and the AUC is good to
/// about four decimals.
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    levels: Vec<Level>,
}

/// A decision value, and each class's weight at it.
#[derive(Clone, Copy, Debug)]
struct Level {
    value: f64,
    weights: [f64; 2],
}

/// What comes of one threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// Rows with this decision value, or one further on the positive class's side, count as found.
    pub threshold: f64,
    /// The share of the positive class that is found.
    pub recall: f64,
    /// The share of the other class that is taken for positive.
    pub false_positive_rate: f64,
    /// The share of the rows found that are positive.
    pub precision: f64,
}

impl Ranking {
    /// Counts a row of the earlier or the later class.
    pub fn add(&mut self, is_later: bool, value: f64, weight: f64) {
        if self.levels.len() == MOST_LEVELS {
            self.merge(self.totals().map(|total| total / MERGED));
        }
        if weight > 0.0 {
            let weights = if is_later { [0.0, weight] } else { [weight, 0.0] };
            self.levels.push(Level { value, weights });
        }
    }

    /// The chance that a row of the later class lies above one of the earlier, with ties as half.
    /// `None` unless both have rows.
    pub fn auc(&mut self) -> Option<f64> {
        self.merge([0.0; 2]);
        let (mut below, mut pairs) = (0.0, 0.0);
        for &Level { weights: [earlier, later], .. } in &self.levels {
            pairs += later * (below + earlier / 2.0);
            below += earlier;
        }
        ratio(pairs, self.totals().iter().product())
    }

    /// The ROC and precision-recall curves for finding class `positive` (0 or 1), from the
    /// strictest threshold on. It is empty unless both classes have rows.
    pub fn curve(&mut self, positive: usize) -> Vec<OperatingPoint> {
        self.merge([0.0; 2]);
        let (totals, mut found, negative) = (self.totals(), [0.0; 2], 1 - positive);
        let point = |level: &Level| {
            found = [0, 1].map(|class| found[class] + level.weights[class]);
            Some(OperatingPoint {
                threshold: level.value,
                recall: ratio(found[positive], totals[positive])?,
                false_positive_rate: ratio(found[negative], totals[negative])?,
                precision: found[positive] / (found[0] + found[1]),
            })
        };
        match positive {
            0 => self.levels.iter().filter_map(point).collect(),
            _ => self.levels.iter().rev().filter_map(point).collect(),
        }
    }

    fn totals(&self) -> [f64; 2] {
        [0, 1].map(|class| self.levels.iter().map(|level| level.weights[class]).sum())
    }

    /// Sorts the levels, and joins equal ones and neighbours that together weigh at most `light`.
    fn merge(&mut self, light: [f64; 2]) {
        self.levels.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        self.levels.dedup_by(|next, kept| {
            let weights = [0, 1].map(|class| kept.weights[class] + next.weights[class]);
            let joins =
                kept.value == next.value || weights[0] <= light[0] && weights[1] <= light[1];
            if joins {
                let share = (next.weights[0] + next.weights[1]) / (weights[0] + weights[1]);
                *kept = Level { value: kept.value + share * (next.value - kept.value), weights };
            }
            joins
        });
    }
}
