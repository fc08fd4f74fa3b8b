//! The scores of what held-out rows were predicted as.

use super::splits::Splits;
use super::truth::{Answer, Truth};
use crate::error::{Error, Result};
use crate::metrics::{Confusion, Metric, Ranking, Residuals, positive_class};
use crate::model::Prediction;

/// A model has learnt something if it saves this share of the guess's loss.
const LEAST_GAIN_ON_GUESS: f64 = 0.02;
/// Far more than the outliers that a false alarm can buy.
const FALSE_ALARM_COST: f64 = 4.0;

/// A model's score on rows that it was not trained on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// What `score`, `spread`, `by_split` and `guess` are measured in.
    pub metric: Metric,
    /// Of all the splits' test rows together. The AUC is the mean of the splits' own, since
    /// different models' decision values need not be on one scale.
    pub score: f64,
    /// The standard deviation of `by_split`.
    pub spread: f64,
    /// Each split's score, if its test rows are enough for one.
    pub by_split: Vec<Option<f64>>,
    /// The score of always guessing the commonest class, or the mean.
    pub guess: f64,
    /// The accuracy, or for regression the RMSE, whatever the metric.
    pub plain: f64,
    /// The standard error of the lead over the guess, in which easy and hard splits cancel.
    lead_noise: f64,
    /// Added to the loss that a search goes by: see [`Scorer::penalised`].
    penalty: f64,
}

impl Estimate {
    pub(super) fn loss(&self) -> f64 {
        self.metric.loss(self.score) + self.penalty
    }

    /// The standard error of the score.
    pub(super) fn noise(&self) -> f64 {
        standard_error(self.spread, self.by_split.len())
    }

    /// Whether it beats the guess by more than `times` the standard error, and by enough to matter.
    pub(super) fn beats_guess_by(&self, times: f64) -> bool {
        let guess = self.metric.loss(self.guess);
        guess - self.loss() > (times * self.lead_noise).max(LEAST_GAIN_ON_GUESS * guess)
    }

    /// Whether the score is better than the guess's by more than chance, and by enough to matter.
    pub fn beats_guess(&self) -> bool {
        self.beats_guess_by(1.0)
    }
}

fn standard_error(deviation: f64, count: usize) -> f64 {
    deviation / (count.max(2) as f64 - 1.0).sqrt()
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// Scores answers for the test rows of some splits.
pub(super) struct Scorer<'a> {
    truth: &'a Truth,
    splits: &'a Splits,
    metric: Metric,
    positive: usize,
    guess: f64,
    guess_by_split: Vec<Option<f64>>,
}

impl<'a> Scorer<'a> {
    pub fn new(truth: &'a Truth, splits: &'a Splits, metric: Metric) -> Result<Self> {
        truth.check(metric)?;
        let weights = truth.class_weights(splits.rows().iter().copied());
        let guess = Answer::from(match truth.class_count {
            0 => Prediction::Value(truth.mean(splits.rows(), |target| target)),
            count => Prediction::Class(crate::model::first_greatest(&weights[..count])),
        });
        let positive = positive_class(weights[0], weights[1]);
        let mut scorer =
            Self { truth, splits, metric, positive, guess: 0.0, guess_by_split: Vec::new() };
        let on = |rows: &Vec<u32>| scorer.score(metric, rows.iter().map(|&row| (row, guess)));
        scorer.guess_by_split = splits.tests().iter().map(on).collect();
        let tested = splits.tests().iter().flatten().map(|&row| (row, guess));
        scorer.guess = scorer.score(metric, tested).ok_or_else(|| {
            Error::data("the test rows cannot be scored: they have no weight, or lack a class")
        })?;
        Ok(scorer)
    }

    /// `answers` has a list for each split.
    pub fn estimate(&self, answers: &[Vec<Answer>]) -> Estimate {
        let (metric, guess) = (self.metric, self.guess);
        let each = || {
            let splits = self.splits.tests().iter().zip(answers);
            splits.map(|(rows, answers)| rows.iter().copied().zip(answers.iter().copied()))
        };
        let by_split: Vec<_> = each().map(|answers| self.score(metric, answers)).collect();
        let scores: Vec<f64> = by_split.iter().flatten().copied().collect();
        let (mean, spread) = mean_and_deviation(&scores);
        let pairs = by_split.iter().zip(&self.guess_by_split);
        let leads = Vec::from_iter(pairs.filter_map(|(&own, &guess)| Some(own? - guess?)));
        let lead_noise = standard_error(mean_and_deviation(&leads).1, leads.len());
        let score = match metric {
            Metric::Auc if !scores.is_empty() => mean,
            _ => self.score(metric, each().flatten()).unwrap_or(guess),
        };
        let real = each().flatten().filter(|&(row, _)| (row as usize) < self.truth.real_rows);
        let plain = self.score(metric.plain(), real).unwrap_or(score);
        Estimate { metric, score, spread, by_split, guess, plain, lead_noise, penalty: 0.0 }
    }

    /// Made-up outliers must not buy a score with false alarms: new real rows that are rejected
    /// beyond twice `nu` count against it.
    pub fn penalised(&self, estimate: Estimate, nu: f64) -> Estimate {
        let has_made_up = self.truth.weights.len() > self.truth.real_rows;
        let excess = if has_made_up { (1.0 - estimate.plain - 2.0 * nu).max(0.0) } else { 0.0 };
        Estimate { penalty: FALSE_ALARM_COST * excess, ..estimate }
    }

    fn score(&self, metric: Metric, answers: impl Iterator<Item = (u32, Answer)>) -> Option<f64> {
        let truth = self.truth;
        let mut confusion = Confusion::new(truth.class_count);
        let (mut ranking, mut residuals) = (Ranking::default(), Residuals::default());
        for (row, Answer { prediction, value }) in answers {
            let (class, weight) = (truth.class_of(row), truth.weight(row));
            match metric {
                Metric::Rmse | Metric::Mae => {
                    residuals.add(truth.numbers[row as usize], value, weight);
                }
                Metric::Auc => ranking.add(class == 1, value, weight),
                _ => confusion.add(class, prediction.class(), weight),
            }
        }
        match metric {
            Metric::Accuracy => confusion.accuracy(),
            Metric::BalancedAccuracy => confusion.balanced_accuracy(),
            Metric::F1 if truth.class_count == 2 => confusion.f1(self.positive),
            Metric::F1 => confusion.macro_f1(),
            Metric::Auc => ranking.auc(),
            Metric::Rmse => residuals.rmse(),
            Metric::Mae => residuals.mae(),
        }
    }
}
