//! The data file, and the options that say how to read it.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use smo::formats::{
    Batches, DataFormat, LabelColumn, Labels, Missing, ReadOptions, Source, read_dataset,
};
use smo::{Case, Control, Dataset, Error, Model, Params, Result};

use crate::settings::{Names, named};
use crate::streams::{failure, is_dash};
use crate::{Manner, progress};

const FORMATS: Names<DataFormat> = &[
    (DataFormat::Auto, &["auto"]),
    (DataFormat::Table, &["table", "csv", "tsv"]),
    (DataFormat::Libsvm, &["libsvm", "sparse"]),
    (DataFormat::Counted, &["counted", "legacy"]),
];
const MISSING: Names<Missing> = &[(Missing::Fill, &["fill"]), (Missing::Refuse, &["refuse"])];
const CASES: Names<Case> = &[(Case::Same, &["same"]), (Case::Distinct, &["distinct"])];
const HEADING: &str = "Data options";

#[derive(Args)]
pub struct Input {
    /// A table (CSV and the like) or LIBSVM text, plain or packed (gz, bz2, xz); - is standard input
    #[arg(help_heading = None)]
    pub data: PathBuf,
    /// The column of labels: a name, a number from 1, or `none` [default: the last]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label: Option<String>,
    /// Columns to leave out: names, numbers, or ranges such as 3-7
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help_heading = HEADING)]
    ignore: Vec<String>,
    /// The only columns to use [default: all but ids, empty ones and all-distinct text]
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help_heading = HEADING)]
    columns: Vec<String>,
    /// Columns whose numbers are codes for categories
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help_heading = HEADING)]
    categorical: Vec<String>,
    /// What becomes of gaps [default: fill; at prediction, as in training]
    #[arg(long, help_heading = HEADING, value_parser = named(MISSING))]
    missing: Option<Missing>,
    /// What marks a gap besides an empty cell [default: NA,N/A,NaN,null,?,#N/A]
    #[arg(long, value_name = "MARK,...", value_delimiter = ',', help_heading = HEADING)]
    #[arg(allow_hyphen_values = true)]
    gaps: Option<Vec<String>>,
    /// What labels or categories are that differ only in letter case [default: refused]
    #[arg(long, help_heading = HEADING, value_parser = named(CASES))]
    case: Option<Case>,
    /// The table starts with column names [default: told from the content]
    #[arg(long, help_heading = HEADING, overrides_with = "no_header")]
    header: bool,
    /// The table starts with data
    #[arg(long, help_heading = HEADING)]
    no_header: bool,
    /// LIBSVM text counts from index 0, even if it never uses it [default: told from the content]
    #[arg(long, help_heading = HEADING, overrides_with = "one_based")]
    zero_based: bool,
    /// LIBSVM text counts from index 1
    #[arg(long, help_heading = HEADING)]
    one_based: bool,
    /// The kind of data file
    #[arg(long, value_name = "FORMAT", help_heading = HEADING)]
    #[arg(value_parser = named(FORMATS), default_value = "auto")]
    input_format: DataFormat,
}

/// How much each training row counts.
#[derive(Args)]
#[command(next_help_heading = HEADING)]
#[group(multiple = false)]
pub struct RowWeights {
    /// A column that holds each row's weight, and is no feature
    #[arg(long, value_name = "COLUMN")]
    weight_column: Option<String>,
    /// A file of row weights, one a line
    #[arg(short = 'W', long, value_name = "FILE")]
    pub weight_file: Option<PathBuf>,
}

/// A file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Source<'static>> {
    match is_dash(path) {
        true => Ok(Source::stdin()),
        false => Source::open(path),
    }
}

pub fn model(path: &Path) -> Result<Model> {
    Model::read(open(path)?)
}

impl Input {
    /// Reads all of `source`, to train on. `usual` has the options that are not its own.
    pub fn read(
        &self,
        source: Source,
        usual: ReadOptions,
        manner: &Manner,
    ) -> Result<Dataset<'static>> {
        let options = self.options(usual);
        let read = |control: &Control| read_dataset(source, &options, control);
        Ok(progress::timed("reading", manner, read)?.0)
    }

    /// The file's rows in the columns of `model`, a batch at a time.
    pub fn batches(&self, model: &Model, control: &Control) -> Result<Batches<'static>> {
        self.batches_keeping(&[], model, control)
    }

    /// [`Input::batches`] with the cells of some columns passed through.
    pub fn batches_keeping(
        &self,
        keep: &[String],
        model: &Model,
        control: &Control,
    ) -> Result<Batches<'static>> {
        let options = self.options(ReadOptions { keep: keep.into(), ..ReadOptions::default() });
        Batches::new(open(&self.data)?, &options, model, control)
    }

    fn options(&self, usual: ReadOptions) -> ReadOptions {
        ReadOptions {
            format: self.input_format,
            header: (self.header || self.no_header).then_some(self.header),
            label: self.label.as_deref().map(Into::into).unwrap_or_default(),
            ignore: self.ignore.clone(),
            columns: self.columns.clone(),
            categorical: self.categorical.clone(),
            missing: self.missing,
            gaps: self.gaps.clone(),
            case: self.case,
            zero_based: (self.zero_based || self.one_based).then_some(self.zero_based),
            ..usual
        }
    }
}

impl RowWeights {
    /// The options for a file to be trained on with `params`, and with any column of weights.
    pub fn options(&self, params: &Params) -> ReadOptions {
        ReadOptions {
            weight_column: self.weight_column.clone(),
            ..ReadOptions::for_training(params)
        }
    }

    /// Gives `data` the weights of any file, which has a line for the rows left out too.
    pub fn apply(&self, data: Dataset<'static>) -> Result<Dataset<'static>> {
        let Some(path) = &self.weight_file else {
            return Ok(data);
        };
        let options = ReadOptions {
            label: LabelColumn::None,
            labels: Labels::Optional,
            format: DataFormat::Table,
            missing: Some(Missing::Refuse),
            ..ReadOptions::default()
        };
        // The options that an error would name are those of the data file.
        let table = read_dataset(open(path)?, &options, &Control::default()).map_err(|error| {
            error.fault().map(|fault| Error::data(fault.as_str())).unwrap_or(error)
        })?;
        let (lines, left_out, name) = (table.rows(), &data.notes().left_out, path.display());
        let rows = data.rows().len() + left_out.len();
        if lines.features() != 1 || table.schema().preparation.is_some() {
            return Err(Error::data(format!("{name}: give one weight a line")));
        } else if lines.len() != rows {
            return Err(Error::data(format!(
                "{name}: there are {} weights for {rows} rows",
                lines.len()
            )));
        }
        let mut weights = Vec::new();
        weights.try_reserve_exact(rows).map_err(|_| Error::OutOfMemory)?;
        let used = (0..rows).filter(|row| left_out.binary_search(row).is_err());
        weights.extend(used.map(|row| lines.row(row).get(0)));
        data.weighted(weights)
    }
}

/// An error's message, with the flags for the options that could settle it.
pub fn explain(error: &Error) -> String {
    let flag = |&option: &&str| match option {
        "header" => "--header, --no-header".into(),
        "zero_based" => "--zero-based, --one-based".into(),
        "format" => "--input-format".into(),
        "group_column" => "--groups".into(),
        "case" => "--case same|distinct".into(),
        "missing" => "--missing fill".into(),
        _ => format!("--{}", option.replace('_', "-")),
    };
    let flags =
        Vec::from_iter(error.fault().into_iter().flat_map(|fault| &fault.options).map(flag));
    match error.to_string() {
        message if flags.is_empty() => message,
        message if message.contains('\n') => format!("{message}\nsee {}", flags.join(", ")),
        message => format!("{message} (see {})", flags.join(", ")),
    }
}

/// A data file held in memory, so that even a pipe can be read twice.
pub struct Held {
    name: String,
    bytes: Vec<u8>,
}

impl Held {
    pub fn new(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let (name, read) = match is_dash(path) {
            true => {
                let read = std::io::stdin().read_to_end(&mut bytes);
                ("standard input".into(), read.map(|_| bytes))
            }
            false => (path.display().to_string(), std::fs::read(path)),
        };
        let bytes = read.map_err(failure(&name))?;
        Ok(Self { name, bytes })
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(&self.name, &self.bytes[..])
    }
}
