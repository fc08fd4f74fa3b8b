//! The options that say how to cross-validate, which `train` and `tune` share, and its report.

use clap::Args;
use smo::formats::ReadOptions;
use smo::metrics::Metric;
use smo::{Estimate, Folds};

use crate::report::Report;
use crate::settings::{Names, name_of, named};

pub const HEADING: &str = "Cross-validation options";

/// The first name of each is also its key in reports.
const METRICS: Names<Metric> = &[
    (Metric::Accuracy, &["accuracy"]),
    (Metric::BalancedAccuracy, &["balanced_accuracy", "balanced-accuracy", "balanced accuracy"]),
    (Metric::F1, &["f1", "F1"]),
    (Metric::Auc, &["auc", "AUC", "roc_auc"]),
    (Metric::Rmse, &["rmse", "RMSE"]),
    (Metric::Mae, &["mae", "MAE"]),
];

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct Validation {
    /// The score [default: accuracy, balanced_accuracy with --balanced, or rmse]
    #[arg(long, value_name = "NAME", value_parser = named(METRICS))]
    pub metric: Option<Metric>,
    /// Keep the rows that share this column's value, such as a patient, together; it is no feature
    #[arg(long, value_name = "COLUMN", conflicts_with = "ordered")]
    groups: Option<String>,
    /// The rows are in order of time: test only on rows that follow those trained on
    #[arg(long)]
    ordered: bool,
}

impl Validation {
    /// `usual`, with any column of groups.
    pub fn reading(&self, usual: ReadOptions) -> ReadOptions {
        ReadOptions { group_column: self.groups.clone(), ..usual }
    }

    pub fn folds(&self, count: u32) -> Folds {
        match self.ordered {
            true => Folds::Ordered(count as usize),
            false => Folds::Stratified(count as usize),
        }
    }
}

pub fn metric_name(metric: Metric) -> &'static str {
    name_of(METRICS, metric)
}

/// Accuracy or RMSE, and the score by `metric` if that is another, under keys with a `prefix`.
pub fn scores(
    prefix: &str,
    metric: Metric,
    estimate: Option<&Estimate>,
) -> Vec<(String, Option<f64>)> {
    let mut scores =
        vec![(metric.plain(), estimate.map(|e| e.plain)), (metric, estimate.map(|e| e.score))];
    scores.dedup_by_key(|score| score.0);
    let keyed = |(metric, score)| (format!("{prefix}_{}", metric_name(metric)), score);
    scores.into_iter().map(keyed).collect()
}

pub fn describe(report: &mut Report, estimate: &Estimate) {
    let metric = estimate.metric;
    report.fact("metric", metric_name(metric));
    scores("cv", metric, Some(estimate))
        .into_iter()
        .for_each(|(key, score)| report.fact(&key, score));
    report.fact("cv_spread", estimate.spread);
    report.fact(&format!("guess_{}", metric_name(metric)), estimate.guess);
    report.fact("folds", estimate.by_split.len());
    report.json_only("fold_scores", estimate.by_split.clone());
}
