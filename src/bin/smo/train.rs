//! `smo train`

use std::path::{Path, PathBuf};

use clap::Args;
use smo::formats::ModelFormat;
use smo::{
    Classic, Control, Dataset, Error, KernelKind, Label, Model, Params, Result, Scale, Task,
};

use crate::destination::{self, Kind};
use crate::input::{self, Input, RowWeights};
use crate::output::Output;
use crate::report::Report;
use crate::settings::{MODEL, ModelFlags, Names, SCALES, SOLVER, named};
use crate::streams::is_dash;
use crate::validation::{self, Validation};
use crate::{Manner, advice, describe, progress};

/// The default solver, and the two classic ones.
const SOLVERS: Names<Option<Classic>> = &[
    (None, &["fast"]),
    (Some(Classic::Platt), &["platt"]),
    (Some(Classic::Simplified), &["simplified"]),
];

pub const FORMATS: Names<ModelFormat> =
    &[(ModelFormat::Smo, &["smo"]), (ModelFormat::Libsvm, &["libsvm"])];

/// Train a model with the given settings, or cross-validate them
#[derive(Args)]
#[command(disable_help_flag = true, allow_negative_numbers = true)]
#[command(mut_group("Validation", |group| group.requires("folds")))]
#[command(after_help = "\
Examples:
  smo train --scale standard -c 10 data.csv model.smo
  smo train --kernel linear --label species --ignore id data.csv model.smo
  smo train --task regression --tube 0.5 --scale standard prices.csv model.smo
  smo train -t 2 -g 0.5 -w-1 2 --format libsvm data.svm model   As svm-train would
  smo train -v 5 -c 10 data.csv                                 Only cross-validate")]
pub struct Train {
    #[command(flatten)]
    input: Input,
    /// The file to save the model in
    #[arg(required_unless_present = "folds")]
    model: Option<PathBuf>,
    /// Cross-validate over N folds; MODEL is then optional
    #[arg(short = 'v', long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// The format of MODEL
    #[arg(long, value_parser = named(FORMATS), default_value = "smo")]
    format: ModelFormat,
    #[command(flatten)]
    manner: Manner,
    /// The cost of an error, C; inf asks for a hard margin
    #[arg(short, long, help_heading = MODEL, default_value_t = Params::default().c)]
    cost: f64,
    /// The kernel's gamma, or `scale` for 1 / (features × variance) [default, also for 0: 1 / features]
    #[arg(short, long, help_heading = MODEL, value_parser = gamma)]
    gamma: Option<Gamma>,
    /// In epsilon-svr, errors up to this size cost nothing
    #[arg(short = 'p', long, help_heading = MODEL, default_value_t = Params::default().tube)]
    tube: f64,
    /// Put the columns on one scale, now and at prediction [default: none]
    #[arg(long, help_heading = MODEL, value_parser = named(SCALES))]
    scale: Option<Scale>,
    #[command(flatten)]
    settings: ModelFlags,
    /// The algorithm; the classic two imply a linear kernel and two classes
    #[arg(long, help_heading = SOLVER, value_parser = named(SOLVERS), default_value = "fast")]
    solver: Solver,
    #[command(flatten)]
    row_weights: RowWeights,
    #[command(flatten)]
    validation: Validation,
}

// Aliases, since clap takes an `Option` to mean that the option may be left out.
type Solver = Option<Classic>;
type Gamma = Option<f64>;

fn gamma(text: &str) -> std::result::Result<Gamma, std::num::ParseFloatError> {
    (text != "scale").then(|| text.parse()).transpose()
}

impl Train {
    pub fn run(self) -> Result<()> {
        let (params, manner) = (self.params()?, &self.manner);
        let destination = self.model.as_deref();
        check_destination(destination, &self.input, &self.row_weights, manner)?;
        let source = input::open(&self.input.data)?;
        let data = self.input.read(
            source,
            self.validation.reading(self.row_weights.options(&params)),
            manner,
        )?;
        let data = self.row_weights.apply(data)?;
        data.notes().lines().iter().for_each(|line| manner.hint(line));
        let classes = classes(&data, &params)?;
        if destination.is_some() {
            self.format.check(&classes, params.scale != Scale::None)?;
            self.format.check_schema(data.schema())?;
        }
        self.advise(&data, &classes, &params);

        let validate = |folds: u32| {
            progress::timed("validating", manner, |control| {
                let folds = self.validation.folds(folds);
                let metric = self.validation.metric.unwrap_or(params.usual_metric());
                Ok(smo::evaluate(&data, &params, &folds, metric, control)?.estimate)
            })
        };
        let validation = self.folds.map(validate).transpose()?;
        let mut report = Report::default();
        let mut seconds = validation.as_ref().map_or(0.0, |(_, seconds)| *seconds);
        let mut is_guessing = validation.as_ref().is_some_and(|found| !found.0.beats_guess());
        if let Some(path) = destination {
            let (model, fit_seconds) =
                progress::timed("training", manner, |control| match self.solver {
                    Some(classic) => classic.train(&data, &params, control),
                    None => smo::train_with(&data, &params, control),
                })?;
            seconds += fit_seconds;
            save(&model, path, self.format)?;
            advice::raised_nu(&model, &params).into_iter().for_each(|note| manner.hint(note));
            if validation.is_none() && !manner.quiet {
                let control = Control { threads: manner.threads, ..Control::default() };
                // Advice that cannot be had is no reason to fail.
                is_guessing =
                    smo::seems_to_guess(&model, &data, &params, &control).unwrap_or(false);
            }
            describe::settings(&mut report, &model);
            describe::fit(&mut report, &model);
        } else {
            let rows = data.rows();
            describe::data(&mut report, Some(rows.len()), rows.features(), &classes);
            report.json_only("converged", true);
        }
        if let Some((estimate, _)) = &validation {
            validation::describe(&mut report, estimate);
        }
        if is_guessing && params.task != Task::OneClass {
            let guess = advice::guess(params.task);
            manner.hint(format!(
                "these settings do no better than {guess}; `smo tune` looks for good ones"
            ));
        }
        describe::notes(&mut report, data.notes());
        report.fact("fit_seconds", seconds);
        manner.report(report, destination.is_some_and(is_dash))
    }

    fn params(&self) -> Result<Params> {
        let mut params = Params {
            c: self.cost,
            gamma: self.gamma.flatten().filter(|&gamma| gamma != 0.0),
            gamma_by_variance: self.gamma == Some(None),
            tube: self.tube,
            scale: self.scale.unwrap_or_default(),
            ..self.settings.params()?
        };
        if let Some(classic) = self.solver {
            params.kernel = self.settings.kernel.unwrap_or(KernelKind::Linear);
            classic.check(&params)?;
            if self.folds.is_some() {
                let clash = "only the default solver can be used with cross-validation";
                return Err(Error::Parameter(clash.into()));
            }
        }
        params.check()?;
        Ok(params)
    }

    fn advise(&self, data: &Dataset, classes: &[Label], params: &Params) {
        if self.manner.quiet {
            return;
        }
        let mut hints = advice::absent_classes(classes, params);
        if self.scale.is_none() && params.kernel != KernelKind::Precomputed {
            hints.extend(advice::uneven_scales(data));
        }
        if self.settings.task.is_none() && smo::labels_are_measurements(data) {
            hints.push("the labels look like measurements; try --task regression".into());
        }
        hints.iter().for_each(|hint| self.manner.hint(hint));
    }
}

/// The classes that the model will have.
pub fn classes(data: &Dataset, params: &Params) -> Result<Vec<Label>> {
    match params.task.is_classification() {
        true => Ok(data.classes()?.labels().to_vec()),
        false => Ok(Vec::new()),
    }
}

/// Refuses a place for the model before the time is spent on training it.
pub fn check_destination(
    model: Option<&Path>,
    input: &Input,
    weights: &RowWeights,
    manner: &Manner,
) -> Result<()> {
    if manner.json && model.is_some_and(is_dash) {
        let clash = "--json and the model cannot share standard output";
        return Err(Error::Parameter(clash.into()));
    }
    let weights = weights.weight_file.as_ref().unwrap_or(&input.data);
    destination::check(model, Kind::Model, &[&input.data, weights])
}

pub fn save(model: &Model, path: &Path, format: ModelFormat) -> Result<()> {
    let mut output = Output::create(Some(path))?;
    let name = output.name.clone();
    model.write(output.writer(), &name, format)?;
    output.finish()
}
