//! Which classes are taken for which.

use super::{mean, ratio};

/// Which of two classes of these total weights is the one to find: the later, for which decision
/// values are positive, unless the earlier is under half its size.
pub fn positive_class(earlier: f64, later: f64) -> usize {
    usize::from(2.0 * earlier >= later)
}

/// A confusion matrix. A score is `None` where it has no rows to go by.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<Vec<f64>>,
}

impl Confusion {
    /// An empty matrix, for a model that predicts this many classes.
    pub fn new(classes: usize) -> Self {
        Self { classes, counts: vec![vec![0.0; classes]; classes] }
    }

    /// Counts a row. `predicted` must be one of the model's classes; `truth` may lie beyond them.
    pub fn add(&mut self, truth: usize, predicted: usize, weight: f64) {
        if truth >= self.counts.len() {
            self.counts.resize(truth + 1, vec![0.0; self.classes]);
        }
        self.counts[truth][predicted] += weight;
    }

    /// For each true class, the weight that was predicted as each of the model's classes.
    pub fn counts(&self) -> &[Vec<f64>] {
        &self.counts
    }

    /// The weight of the rows that truly are of `class`.
    pub fn support(&self, class: usize) -> f64 {
        self.counts.get(class).map_or(0.0, |row| row.iter().sum())
    }

    fn predicted(&self, class: usize) -> f64 {
        self.counts.iter().filter_map(|row| row.get(class)).sum()
    }

    fn right(&self, class: usize) -> f64 {
        self.counts.get(class).and_then(|row| row.get(class)).copied().unwrap_or(0.0)
    }

    /// The share of the rows predicted as `class` that are of it.
    pub fn precision(&self, class: usize) -> Option<f64> {
        ratio(self.right(class), self.predicted(class))
    }

    /// The share of the rows of `class` that are predicted as it.
    pub fn recall(&self, class: usize) -> Option<f64> {
        ratio(self.right(class), self.support(class))
    }

    /// The harmonic mean of a class's precision and recall.
    pub fn f1(&self, class: usize) -> Option<f64> {
        ratio(2.0 * self.right(class), self.support(class) + self.predicted(class))
    }

    /// The mean F1 of the classes that occur or are predicted.
    pub fn macro_f1(&self) -> Option<f64> {
        mean((0..self.counts.len()).filter_map(|class| self.f1(class)))
    }

    /// The share of rows that are predicted right.
    pub fn accuracy(&self) -> Option<f64> {
        let classes = || 0..self.counts.len();
        ratio(classes().map(|c| self.right(c)).sum(), classes().map(|c| self.support(c)).sum())
    }

    /// The mean recall of the classes that occur.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        mean((0..self.counts.len()).filter_map(|class| self.recall(class)))
    }
}
