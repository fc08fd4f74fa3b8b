//! `smo predict`

mod answers;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::BoolishValueParser;
use smo::formats::{PredictionStyle, PredictionWriter};
use smo::{Control, Dataset, Error, Model, Result, Targets};

use crate::destination::{self, Kind};
use crate::input::{self, Input};
use crate::output::{self, Output};
use crate::progress::Progress;
use crate::report::Report;
use crate::scores::Scores;
use crate::streams::{failure, is_dash};
use crate::{Manner, describe};
use answers::Question;

/// Predict each row, and score the predictions if the rows have labels
#[derive(Args)]
#[command(after_help = "\
Without OUTPUT, labelled rows get only their scores, and other rows their predictions.

Examples:
  smo predict test.csv model.smo                  How good is the model?
  smo predict new.csv model.smo labels.txt        One prediction a line
  smo predict --keep id new.csv model.smo out.csv
  smo predict --probabilities new.csv model.smo out.csv
  cat new.csv | smo predict - model.smo - | sort | uniq -c")]
pub struct Predict {
    #[command(flatten)]
    input: Input,
    /// A model file, ours or LIBSVM's
    model: PathBuf,
    /// The file to write the predictions in; - is standard output
    output: Option<PathBuf>,
    /// Add each decision value, as CSV with a header
    #[arg(long)]
    decision_values: bool,
    /// Add each class's probability, as CSV with a header, and predict the most probable
    #[arg(long, alias = "probability")]
    probabilities: bool,
    /// svm-predict's form of --probabilities
    #[arg(short, value_name = "0|1", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    b: Option<bool>,
    /// Of two classes, predict the later above this decision value [default: 0], or with
    /// --probabilities above this probability
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Write labels as spreadsheet cells, as for an OUTPUT that ends in .csv
    #[arg(long)]
    csv: bool,
    /// Write these columns' cells before each prediction, as CSV with a header
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    keep: Vec<String>,
    #[command(flatten)]
    manner: Manner,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let (style, manner) = (self.style(), &self.manner);
        if manner.json && self.output.as_deref().is_some_and(is_dash) {
            let clash = "--json and the predictions cannot share standard output";
            return Err(Error::Parameter(clash.into()));
        }
        let model = input::model(&self.model)?;
        if style.probabilities {
            check_probabilities(&model)?;
        }
        let question = Question::new(&model, style, self.threshold)?;
        let control = Control { threads: manner.threads, ..Control::default() };
        let mut batches = self.input.batches_keeping(&self.keep, &model, &control)?;
        let kind = Kind::Predictions(model.classes(), batches.kept().names());
        destination::check(self.output.as_deref(), kind, &[&self.input.data, &self.model])?;
        let mut next = batches.next_batch(&control)?;

        let unlabelled = (next.iter()).all(|batch| {
            matches!(batch.targets(), Targets::None) && batch.partial_targets().is_none()
        });
        let wanted = unlabelled || !self.keep.is_empty() || style != PredictionStyle::default();
        let usual = (wanted && !manner.json).then_some(Path::new("-"));
        let destination = self.output.as_deref().or(usual);
        let on_stdout = destination.is_some_and(is_dash);
        let mut output = destination.map(|to| Output::create(Some(to))).transpose()?;
        let name = output.as_ref().map(|o| o.name.clone()).unwrap_or_default();
        let start = |output| {
            PredictionWriter::beside(batches.kept(), Output::writer(output), &model, style)
        };
        let mut writer = (output.as_mut().map(start).transpose()).map_err(failure(&name))?;

        let progress = Progress::rows("predicting", manner.quiet || on_stdout);
        let (mut scores, mut rows, mut time) = (Scores::new(&model), 0, Duration::ZERO);
        while let Some(batch) = next {
            let start = Instant::now();
            let answers = question.answer(&batch, &control)?;
            time += start.elapsed();
            let predictions = of_labelled(&batch, &answers.predictions);
            scores.add(&batch.labelled(), &predictions, &of_labelled(&batch, &answers.ranks))?;
            if let Some(writer) = &mut writer {
                let (values, probabilities) = (&answers.decision_values, &answers.probabilities);
                let written = writer.write_beside(
                    batches.kept(),
                    &answers.predictions,
                    values,
                    probabilities,
                );
                written.map_err(failure(&name))?;
            }
            rows += batch.rows().len() as u64;
            progress.reach(rows);
            drop(batch);
            next = batches.next_batch(&control)?;
        }
        drop(progress);
        output.map(Output::finish).transpose()?;

        let notes = batches.notes();
        notes.lines().iter().for_each(|line| manner.hint(line));
        if unlabelled && on_stdout {
            return Ok(());
        }
        let mut report = Report::default();
        report.fact("rows", rows);
        scores.describe(&mut report, manner);
        describe::notes(&mut report, &notes);
        report.json_only("predict_seconds", time.as_secs_f64());
        manner.report(report, on_stdout)
    }

    fn style(&self) -> PredictionStyle {
        PredictionStyle {
            csv: self.csv || self.output.as_deref().is_some_and(output::is_table),
            decision_values: self.decision_values,
            probabilities: self.probabilities || self.b == Some(true),
        }
    }
}

/// Of `answers` in equal shares for the rows of `batch`, those for [`Dataset::labelled`].
fn of_labelled<'a, T: Clone>(batch: &Dataset, answers: &'a [T]) -> Cow<'a, [T]> {
    let share = answers.len() / batch.rows().len();
    batch.partial_targets().map_or(answers.into(), |(rows, _)| {
        rows.iter().flat_map(|&row| &answers[row as usize * share..][..share]).cloned().collect()
    })
}

fn check_probabilities(model: &Model) -> Result<()> {
    if model.probability_count() > 0 {
        return Ok(());
    }
    Err(Error::model(match model.parts().task.is_regression() {
        true => "a regression has no classes to give probabilities for",
        false => "the model has no probabilities; train it with --probability",
    }))
}
