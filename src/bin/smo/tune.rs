//! `smo tune`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value};
use smo::formats::ModelFormat;
use smo::metrics::Metric;
use smo::{
    Candidate, Dataset, Error, Grid, KernelKind, Params, Result, Scale, Search, Selection, Task,
};

use crate::input::{self, Held, Input, RowWeights};
use crate::report::Report;
use crate::settings::{MODEL, ModelFlags, SCALES, named};
use crate::streams::is_dash;
use crate::validation::{self, Validation};
use crate::{Manner, advice, describe, progress, train};

const SEARCH: &str = "Values to try [default: chosen from the data]";
/// One-class without labels: the share of the rows that may be outliers, unless nu is given.
const OUTLIERS: f64 = 0.05;

/// Find good settings by cross-validation, and save their model
#[derive(Args)]
#[command(disable_help_flag = true, allow_negative_numbers = true)]
#[command(after_help = "\
Without --task, labels that look like measurements get a regression.

Examples:
  smo tune data.csv model.smo
  smo tune --label price --ignore id,street --task regression houses.csv model.smo
  smo tune --kernel linear --balanced --probability data.csv model.smo
  smo tune --metric auc --groups patient --holdout 0.2 visits.csv model.smo
  smo tune -c 1,10,100 -g 0.01,0.1,1 --folds 10 data.csv model.smo")]
pub struct Tune {
    #[command(flatten)]
    input: Input,
    /// The file to save the model in
    model: PathBuf,
    /// The number of folds
    #[arg(short = 'v', long, value_name = "N", default_value_t = 5, help_heading = validation::HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,
    /// Keep this share of the rows, such as 0.2, from the search, and score its choice on them
    #[arg(long, value_name = "SHARE", help_heading = validation::HEADING)]
    holdout: Option<f64>,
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
    /// Put the columns on one scale, now and at prediction [default: standard, or none for sparse rows]
    #[arg(long, help_heading = MODEL, value_parser = named(SCALES))]
    scale: Option<Scale>,
    #[command(flatten)]
    settings: ModelFlags,
    #[command(flatten)]
    row_weights: RowWeights,
    #[command(flatten)]
    validation: Validation,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let manner = &self.manner;
        let mut params = self.settings.params()?;
        params.scale = self.scale.unwrap_or_default();
        params.check()?;
        train::check_destination(Some(&self.model), &self.input, &self.row_weights, manner)?;
        let data = self.row_weights.apply(self.read(&mut params)?)?;
        data.notes().lines().iter().for_each(|line| manner.hint(line));
        self.format.check_schema(data.schema())?;
        if self.scale.is_none() && params.kernel != KernelKind::Precomputed {
            params.scale = smo::suggested_scale(&data)?;
        }
        if params.task == Task::OneClass {
            params.nu = self.settings.nu.unwrap_or(OUTLIERS);
        }
        let classes = train::classes(&data, &params)?;
        self.format.check(&classes, params.scale != Scale::None)?;
        (advice::absent_classes(&classes, &params).iter()).for_each(|hint| manner.hint(hint));

        let search = self.search(&data);
        let (found, seconds) = progress::timed("tuning", manner, |control| {
            smo::search(&data, &params, &search, control)
        })?;
        train::save(&found.model, &self.model, self.format)?;
        self.advise(&found, &params);
        manner.report(report(&found, &data, seconds), is_dash(&self.model))
    }

    fn search(&self, data: &Dataset) -> Search {
        let given = |&gamma: &f64| match gamma {
            0.0 => 1.0 / data.rows().features() as f64,
            gamma => gamma,
        };
        let gamma = self.gamma.iter().map(given).collect();
        Search {
            grid: Grid { c: self.cost.clone(), gamma, tube: self.tube.clone() },
            nu: Vec::from_iter(self.settings.nu),
            metric: self.validation.metric,
            folds: self.validation.folds(self.folds),
            holdout: self.holdout.unwrap_or(0.0),
            ..Search::default()
        }
    }

    fn advise(&self, found: &Selection, asked: &Params) {
        let (manner, guess) = (&self.manner, advice::guess(asked.task));
        if found.params.balanced && !asked.balanced {
            manner.hint(match self.validation.metric {
                Some(_) => "the classes are uneven, and were balanced because that scores better".into(),
                None => format!(
                    "the classes are uneven and accuracy cannot beat {guess}, so they were balanced \
                     and scored by balanced accuracy; --metric accuracy prevents that"
                ),
            });
        }
        if !found.estimate.beats_guess() {
            manner.hint(format!("even the best settings do no better than {guess}"));
        }
        advice::raised_nu(&found.model, asked).into_iter().for_each(|note| manner.hint(note));
    }

    /// Reads the data, and lets its labels settle the task if no option has.
    fn read(&self, params: &mut Params) -> Result<Dataset<'static>> {
        let (input, manner) = (&self.input, &self.manner);
        let options = |params: &Params| self.validation.reading(self.row_weights.options(params));
        if self.settings.task.is_some() {
            return input.read(input::open(&input.data)?, options(params), manner);
        }
        let file = Held::new(&input.data)?;
        let too_many_classes = match input.read(file.source(), options(params), manner) {
            Ok(data) if smo::labels_are_measurements(&data) => None,
            Err(error @ Error::Limit(_)) => Some(error),
            other => return other,
        };
        params.task = Task::EpsilonSvr;
        let data = input.read(file.source(), options(params), manner);
        let data = data.map_err(|error| too_many_classes.unwrap_or(error))?;
        manner.hint(
            "the labels look like measurements, so this is a regression; \
             if they are classes, add --task classification",
        );
        Ok(data)
    }
}

fn report(found: &Selection, data: &Dataset, seconds: f64) -> Report {
    let (mut report, metric) = (Report::default(), found.estimate.metric);
    describe::settings(&mut report, &found.model);
    if found.params.task.is_classification() {
        report.fact("balanced", found.params.balanced);
    }
    validation::describe(&mut report, &found.estimate);
    if let Some(holdout) = &found.holdout {
        let scores = validation::scores("holdout", metric, Some(holdout));
        scores.into_iter().for_each(|(key, score)| report.fact(&key, score));
    }
    report.fact("settings_tried", found.candidates.len());
    describe::fit(&mut report, &found.model);
    describe::notes(&mut report, data.notes());
    report.fact("fit_seconds", seconds);
    let trials = found.candidates.iter().map(|c| trial(c, metric, found.model.features()));
    report.json_only("trials", trials.collect::<Value>());
    report
}

fn trial(trial: &Candidate, metric: Metric, features: usize) -> Value {
    let params = &trial.params;
    let mut object = Map::new();
    let settings = describe::used(params.task, [params.c, params.nu, params.tube]);
    let gamma = params.kernel_for(features).gamma().map(|g| ("gamma", g));
    let searched = settings.filter(|&(key, _)| key != "tube" || params.task == Task::EpsilonSvr);
    object.extend(searched.chain(gamma).map(|(key, v)| (key.into(), v.into())));
    object.extend(params.balanced.then(|| ("balanced".into(), true.into())));
    let scores = validation::scores("cv", metric, trial.estimate.as_ref());
    object.extend(scores.into_iter().map(|(key, score)| (key, score.into())));
    object.into()
}
