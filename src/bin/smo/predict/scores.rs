//! How good predictions are, gathered a batch at a time.

use serde_json::json;
use smo::{Dataset, Label, Model, Prediction, Result, Targets, Task};

use crate::Manner;
use crate::report::Report;

/// A confusion matrix with more classes than this is only for `--json`.
const WIDEST_SHOWN: usize = 30;

pub enum Scores {
    Classes(Confusion),
    /// Outliers are counted; labels count only if they are all +1 or -1.
    OneClass(u64, Option<Confusion>),
    Regression(Errors),
}

impl Scores {
    pub fn new(model: &Model) -> Self {
        match model.parts().task {
            Task::CSvc | Task::NuSvc => Self::Classes(Confusion::new(model.classes().to_vec())),
            Task::OneClass => {
                let labels = [-1.0, 1.0].map(Label::from_number).to_vec();
                Self::OneClass(0, Some(Confusion::new(labels)))
            }
            Task::EpsilonSvr | Task::NuSvr => Self::Regression(Errors::default()),
        }
    }

    pub fn add(&mut self, batch: &Dataset, predictions: &[Prediction]) -> Result<()> {
        let labelled = !matches!(batch.targets(), Targets::None);
        match self {
            Self::Classes(confusion) if labelled => confusion.add(batch, predictions)?,
            Self::OneClass(outliers, confusion) => {
                *outliers += predictions.iter().filter(|&&p| class(p) == 0).count() as u64;
                let signs = (batch.numbers()).is_ok_and(|all| all.iter().all(|n| n.abs() == 1.0));
                match confusion {
                    Some(confusion) if signs => confusion.add(batch, predictions)?,
                    _ => *confusion = None,
                }
            }
            Self::Regression(errors) if labelled => {
                for (&target, prediction) in batch.numbers()?.iter().zip(predictions) {
                    if let Prediction::Value(value) = *prediction {
                        errors.add(target, value);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn describe(&self, report: &mut Report, manner: &Manner) {
        match self {
            Self::Classes(confusion) => confusion.describe(report, manner),
            Self::OneClass(outliers, confusion) => {
                report.fact("outliers", *outliers);
                confusion.iter().for_each(|c| c.describe(report, manner));
            }
            Self::Regression(errors) => errors.describe(report),
        }
    }
}

/// A prediction's place among the classes, which for one-class are -1 and +1.
fn class(prediction: Prediction) -> usize {
    match prediction {
        Prediction::Class(class) => class,
        Prediction::Value(sign) => usize::from(sign > 0.0),
    }
}

pub struct Confusion {
    /// The model's classes, then any others that the data has.
    labels: Vec<Label>,
    known: usize,
    /// For each true label, how often each of the model's classes was predicted.
    counts: Vec<Vec<u64>>,
}

impl Confusion {
    fn new(labels: Vec<Label>) -> Self {
        let known = labels.len();
        Self { labels, known, counts: vec![vec![0; known]; known] }
    }

    fn add(&mut self, batch: &Dataset, predictions: &[Prediction]) -> Result<()> {
        let classes = batch.classes()?;
        let mut places = vec![None; classes.labels().len()];
        for (&own, &prediction) in classes.of_rows().iter().zip(predictions) {
            let label = &classes.labels()[own as usize];
            let place = *places[own as usize].get_or_insert_with(|| self.place(label));
            self.counts[place][class(prediction)] += 1;
        }
        Ok(())
    }

    fn place(&mut self, label: &Label) -> usize {
        let found = self.labels.iter().position(|seen| seen.same_class(label));
        found.unwrap_or_else(|| {
            self.labels.push(label.clone());
            self.counts.push(vec![0; self.known]);
            self.labels.len() - 1
        })
    }

    fn describe(&self, report: &mut Report, manner: &Manner) {
        let rows: u64 = self.counts.iter().flatten().sum();
        if rows == 0 {
            return;
        }
        if let Some(stranger) = self.labels.get(self.known) {
            manner.hint(format!(
                "rows with labels that the model does not know, such as {:?}, count as wrong",
                stranger.text()
            ));
        }
        let right = |class: usize| self.counts[class].get(class).copied().unwrap_or(0);
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        report.fact("accuracy", share((0..self.known).map(right).sum(), rows));

        let mut per_class = Vec::new();
        let mut table = vec![["class", "rows", "precision", "recall"].map(String::from).to_vec()];
        for (class, (label, counts)) in self.labels.iter().zip(&self.counts).enumerate() {
            let rows = counts.iter().sum();
            let predicted = self.counts.iter().filter_map(|row| row.get(class)).sum();
            let [precision, recall] = [predicted, rows].map(|whole| share(right(class), whole));
            let fixed = |share: Option<f64>| share.map_or("-".into(), |s| format!("{s:.4}"));
            let class = label.text();
            table.push(vec![class.into(), rows.to_string(), fixed(precision), fixed(recall)]);
            per_class.push(json!({
                "class": class, "rows": rows, "precision": precision, "recall": recall
            }));
        }
        report.json_only("per_class", per_class);
        report.table(&table);

        if manner.json {
            report.json_only("confusion", self.counts.clone());
        } else if self.known <= WIDEST_SHOWN {
            let names = self.labels[..self.known].iter().map(Label::to_string);
            let mut table = vec![["true \\ predicted".into()].into_iter().chain(names).collect()];
            table.extend(self.labels.iter().zip(&self.counts).map(|(label, counts)| {
                let counts = counts.iter().map(u64::to_string);
                [label.to_string()].into_iter().chain(counts).collect()
            }));
            report.table(&table);
        }
    }
}

/// Running sums that a large mean does not swamp.
#[derive(Default)]
pub struct Errors {
    rows: f64,
    squared_errors: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Errors {
    fn add(&mut self, target: f64, predicted: f64) {
        self.rows += 1.0;
        self.squared_errors += (target - predicted).powi(2);
        let step = target - self.mean;
        self.mean += step / self.rows;
        self.squared_deviations += step * (target - self.mean);
    }

    fn describe(&self, report: &mut Report) {
        if self.rows > 0.0 {
            report.fact("rmse", (self.squared_errors / self.rows).sqrt());
            // Not finite if the targets are all equal, and so null in JSON.
            report.fact("r2", 1.0 - self.squared_errors / self.squared_deviations);
        }
    }
}
