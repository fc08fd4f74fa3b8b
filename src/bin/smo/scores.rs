//! How good predictions are, gathered a batch at a time.

use serde_json::json;
use smo::metrics::{Confusion, Ranking, Residuals, positive_class};
use smo::{Dataset, Label, Model, Prediction, Result, Targets, Task};

use crate::Manner;
use crate::report::Report;

/// A confusion matrix with more classes than this is only for `--json`.
const WIDEST_SHOWN: usize = 30;

pub enum Scores {
    Classes(ClassScores),
    /// Outliers are counted; labels count only if they are all +1 or -1.
    OneClass(u64, Option<ClassScores>),
    Regression(Residuals),
}

/// Whether a single decision value chooses between two answers.
pub fn has_two_sides(model: &Model) -> bool {
    model.classes().len() == 2 || model.parts().task == Task::OneClass
}

impl Scores {
    pub fn new(model: &Model) -> Self {
        match model.parts().task {
            Task::OneClass => {
                let labels = [-1.0, 1.0].map(Label::from_number).to_vec();
                Self::OneClass(0, Some(ClassScores::new(labels)))
            }
            task if task.is_regression() => Self::Regression(Residuals::default()),
            _ => Self::Classes(ClassScores::new(model.classes().to_vec())),
        }
    }

    /// `ranks` tell how much each row is of the later side, if the model [`has_two_sides`].
    pub fn add(
        &mut self,
        batch: &Dataset,
        predictions: &[Prediction],
        ranks: &[f64],
    ) -> Result<()> {
        let labelled = !matches!(batch.targets(), Targets::None);
        match self {
            Self::Classes(scores) if labelled => scores.add(batch, predictions, ranks)?,
            Self::OneClass(outliers, scores) => {
                *outliers += predictions.iter().filter(|p| p.class() == 0).count() as u64;
                let signs = (batch.numbers()).is_ok_and(|all| all.iter().all(|n| n.abs() == 1.0));
                match scores {
                    Some(scores) if signs => scores.add(batch, predictions, ranks)?,
                    _ => *scores = None,
                }
            }
            Self::Regression(residuals) if labelled => {
                for (&target, prediction) in batch.numbers()?.iter().zip(predictions) {
                    if let Prediction::Value(value) = *prediction {
                        residuals.add(target, value, 1.0);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn describe(self, report: &mut Report, manner: &Manner) {
        match self {
            Self::Classes(scores) => scores.describe(report, manner),
            Self::OneClass(outliers, scores) => {
                report.fact("outliers", outliers);
                scores.into_iter().for_each(|scores| scores.describe(report, manner));
            }
            Self::Regression(residuals) if residuals.rmse().is_some() => {
                report.fact("rmse", residuals.rmse());
                report.fact("mae", residuals.mae());
                report.fact("r2", residuals.r2());
            }
            Self::Regression(_) => {}
        }
    }
}

pub struct ClassScores {
    /// The model's classes, then any others that the data has.
    pub labels: Vec<Label>,
    /// How many are the model's.
    pub known: usize,
    pub confusion: Confusion,
    pub ranking: Ranking,
}

impl ClassScores {
    fn new(labels: Vec<Label>) -> Self {
        let known = labels.len();
        Self { labels, known, confusion: Confusion::new(known), ranking: Ranking::default() }
    }

    /// Of two classes, the one to find.
    pub fn positive(&self) -> usize {
        positive_class(self.confusion.support(0), self.confusion.support(1))
    }

    fn add(&mut self, batch: &Dataset, predictions: &[Prediction], ranks: &[f64]) -> Result<()> {
        let classes = batch.classes()?;
        let mut places = vec![None; classes.labels().len()];
        for (row, (&own, prediction)) in classes.of_rows().iter().zip(predictions).enumerate() {
            let label = &classes.labels()[own as usize];
            let place = *places[own as usize].get_or_insert_with(|| self.place(label));
            self.confusion.add(place, prediction.class(), 1.0);
            if let Some(&rank) = ranks.get(row).filter(|_| place < 2) {
                self.ranking.add(place == 1, rank, 1.0);
            }
        }
        Ok(())
    }

    fn place(&mut self, label: &Label) -> usize {
        let found = self.labels.iter().position(|seen| seen.same_class(label));
        found.unwrap_or_else(|| {
            self.labels.push(label.clone());
            self.labels.len() - 1
        })
    }

    fn describe(mut self, report: &mut Report, manner: &Manner) {
        let Some(accuracy) = self.confusion.accuracy() else { return };
        if let Some(stranger) = self.labels.get(self.known) {
            manner.hint(format!(
                "rows with labels that the model does not know, such as {:?}, count as wrong",
                stranger.text()
            ));
        }
        report.fact("accuracy", accuracy);
        report.fact("balanced_accuracy", self.confusion.balanced_accuracy());
        if self.known == 2 {
            report.fact("positive_class", self.labels[self.positive()].text());
            report.fact("f1", self.confusion.f1(self.positive()));
            report.fact("auc", self.ranking.auc());
        } else {
            report.fact("f1", self.confusion.macro_f1());
        }
        self.describe_each(report);

        let whole = |row: &Vec<f64>| Vec::from_iter(row.iter().map(|&count| count as u64));
        let counts = self.confusion.counts().iter().map(whole);
        if manner.json {
            report.json_only("confusion", Vec::from_iter(counts));
        } else if self.known <= WIDEST_SHOWN {
            let names = self.labels[..self.known].iter().map(Label::to_string);
            let mut table = vec![["true \\ predicted".into()].into_iter().chain(names).collect()];
            table.extend(self.labels.iter().zip(counts).map(|(label, counts)| {
                let counts = counts.iter().map(u64::to_string);
                [label.to_string()].into_iter().chain(counts).collect()
            }));
            report.table(&table);
        }
    }

    fn describe_each(&self, report: &mut Report) {
        let (confusion, mut per_class) = (&self.confusion, Vec::new());
        let mut table = vec![["class", "rows", "precision", "recall"].map(String::from).to_vec()];
        for (class, label) in self.labels.iter().enumerate() {
            let rows = confusion.support(class) as u64;
            let (precision, recall) = (confusion.precision(class), confusion.recall(class));
            let fixed = |share: Option<f64>| share.map_or("-".into(), |s| format!("{s:.4}"));
            let class = label.text();
            table.push(vec![class.into(), rows.to_string(), fixed(precision), fixed(recall)]);
            per_class.push(json!({
                "class": class, "rows": rows, "precision": precision, "recall": recall
            }));
        }
        report.json_only("per_class", per_class);
        report.table(&table);
    }
}
