//! `smo tune`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value};
use smo::formats::ModelFormat;
use smo::{Dataset, Error, Grid, KernelKind, Params, Result, Scale, Task, Trial};

use crate::input::{self, Held, Input, RowWeights};
use crate::report::Report;
use crate::settings::{MODEL, SCALES, Settings, named};
use crate::streams::is_dash;
use crate::{Manner, advice, describe, progress, train};

const SEARCH: &str = "Values to try [default: chosen from the data]";

/// Find good settings by cross-validation, and save their model
#[derive(Args)]
#[command(disable_help_flag = true, allow_negative_numbers = true)]
#[command(after_help = "\
Without --task, labels that look like measurements get a regression.

Examples:
  smo tune data.csv model.smo
  smo tune --label price --ignore id,street --task regression houses.csv model.smo
  smo tune --kernel linear --balanced --probability data.csv model.smo
  smo tune -c 1,10,100 -g 0.01,0.1,1 --folds 10 data.csv model.smo")]
pub struct Tune {
    #[command(flatten)]
    input: Input,
    /// The file to save the model in
    model: PathBuf,
    /// The number of folds
    #[arg(short = 'v', long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,
    /// The format of MODEL; libsvm needs --scale none
    #[arg(long, value_parser = named(train::FORMATS), default_value = "smo")]
    format: ModelFormat,
    #[command(flatten)]
    manner: Manner,
    /// The cost of an error
    #[arg(short, long, value_name = "C,...", value_delimiter = ',', help_heading = SEARCH)]
    cost: Vec<f64>,
    /// The kernel's gamma
    #[arg(short, long, value_name = "GAMMA,...", value_delimiter = ',', help_heading = SEARCH)]
    gamma: Vec<f64>,
    /// The size of error that costs nothing in epsilon-svr
    #[arg(short = 'p', long, value_name = "TUBE,...", value_delimiter = ',', help_heading = SEARCH)]
    tube: Vec<f64>,
    /// Put the columns on one scale, now and at prediction [default: standard]
    #[arg(long, help_heading = MODEL, value_parser = named(SCALES))]
    scale: Option<Scale>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    row_weights: RowWeights,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let manner = &self.manner;
        let mut params = self.settings.params()?;
        params.scale = self.scale.unwrap_or(match params.kernel {
            KernelKind::Precomputed => Scale::None,
            _ => Scale::Standard,
        });
        params.check()?;
        train::check_destination(Some(&self.model), &self.input, &self.row_weights, manner)?;
        let data = self.row_weights.apply(self.read(&mut params)?)?;
        data.notes().lines().iter().for_each(|line| manner.hint(line));
        self.format.check_schema(data.schema())?;
        let classes = train::classes(&data, &params)?;
        self.format.check(&classes, params.scale != Scale::None)?;
        (advice::absent_classes(&classes, &params).iter()).for_each(|hint| manner.hint(hint));

        let features = data.rows().features();
        let given = |&gamma: &f64| match gamma {
            0.0 => 1.0 / features as f64,
            gamma => gamma,
        };
        let grid = Grid {
            c: self.cost.clone(),
            gamma: self.gamma.iter().map(given).collect(),
            tube: self.tube.clone(),
        };
        let (tuned, seconds) = progress::timed("tuning", manner, |control| {
            smo::tune(&data, &params, &grid, self.folds as usize, control)
        })?;
        train::save(&tuned.model, &self.model, self.format)?;
        advice::raised_nu(&tuned.model, &params).into_iter().for_each(|note| manner.hint(note));

        let mut report = Report::default();
        describe::settings(&mut report, &tuned.model);
        report.fact(describe::score_key(params.task), tuned.score);
        report.fact("folds", self.folds);
        report.fact("settings_tried", tuned.trials.len());
        describe::fit(&mut report, &tuned.model);
        describe::notes(&mut report, data.notes());
        report.fact("fit_seconds", seconds);
        let trials = tuned.trials.iter().map(|trial| describe(trial, features));
        report.json_only("trials", trials.collect::<Value>());
        manner.report(report, is_dash(&self.model))
    }

    /// Reads the data, and lets its labels settle the task if no option has.
    fn read(&self, params: &mut Params) -> Result<Dataset<'static>> {
        let (input, manner) = (&self.input, &self.manner);
        if self.settings.task.is_some() {
            return input.read(input::open(&input.data)?, self.row_weights.options(params), manner);
        }
        let file = Held::new(&input.data)?;
        let too_many_classes =
            match input.read(file.source(), self.row_weights.options(params), manner) {
                Ok(data) if advice::labels_are_measurements(&data) => None,
                Err(error @ Error::Limit(_)) => Some(error),
                other => return other,
            };
        params.task = Task::EpsilonSvr;
        let data = input.read(file.source(), self.row_weights.options(params), manner);
        let data = data.map_err(|error| too_many_classes.unwrap_or(error))?;
        manner.hint(
            "the labels look like measurements, so this is a regression; \
             if they are classes, add --task classification",
        );
        Ok(data)
    }
}

fn describe(trial: &Trial, features: usize) -> Value {
    let params = &trial.params;
    let mut object = Map::new();
    let settings = describe::used(params.task, [params.c, params.nu, params.tube]);
    let gamma = params.kernel_for(features).gamma().map(|g| ("gamma", g));
    let searched = settings.filter(|&(key, _)| key != "tube" || params.task == Task::EpsilonSvr);
    object.extend(searched.chain(gamma).map(|(key, v)| (key.into(), v.into())));
    object.insert(describe::score_key(params.task).into(), trial.score.into());
    object.into()
}
