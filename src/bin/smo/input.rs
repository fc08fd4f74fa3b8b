//! The data file, and the options that say how to read it.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use smo::formats::{Batches, DataFormat, LabelColumn, Labels, ReadOptions, Source, read_dataset};
use smo::{Classes, Control, Dataset, Error, Model, Params, Result, Rows, Targets};

use crate::settings::{Names, named};
use crate::streams::{failure, is_dash};
use crate::{Manner, progress};

const FORMATS: Names<DataFormat> = &[
    (DataFormat::Auto, &["auto"]),
    (DataFormat::Table, &["table", "csv", "tsv"]),
    (DataFormat::Libsvm, &["libsvm", "sparse"]),
    (DataFormat::Counted, &["counted", "legacy"]),
];
const HEADING: &str = "Data options";

#[derive(Args)]
pub struct Input {
    /// A table (CSV and the like) or LIBSVM text, plain or packed (gz, bz2, xz); - is standard input
    #[arg(help_heading = None)]
    pub data: PathBuf,
    /// The column of labels: a name, a number from 1, or `none` [default: the last]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label: Option<String>,
    /// Columns to leave out, by name or number
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',', help_heading = HEADING)]
    ignore: Vec<String>,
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
    /// A named column that holds each row's weight, and is no feature
    #[arg(long, value_name = "NAME")]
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
    /// Reads all of `source`, to train on with `params`.
    pub fn read(
        &self,
        source: Source,
        params: &Params,
        manner: &Manner,
    ) -> Result<Dataset<'static>> {
        let options = self.options(ReadOptions::for_training(params));
        let read = |control: &Control| read_dataset(source, &options, control);
        Ok(progress::timed("reading", manner, read)?.0)
    }

    /// The file's rows in the columns of `model`, a batch at a time.
    pub fn batches(&self, model: &Model, control: &Control) -> Result<Batches<'static>> {
        let options = self.options(ReadOptions::default());
        Batches::new(open(&self.data)?, &options, model, control)
    }

    fn options(&self, usual: ReadOptions) -> ReadOptions {
        ReadOptions {
            format: self.input_format,
            header: (self.header || self.no_header).then_some(self.header),
            label: self.label.as_deref().map(Into::into).unwrap_or_default(),
            ignore: self.ignore.clone(),
            zero_based: (self.zero_based || self.one_based).then_some(self.zero_based),
            ..usual
        }
    }
}

impl RowWeights {
    pub fn are_given(&self) -> bool {
        self.weight_column.is_some() || self.weight_file.is_some()
    }

    pub fn apply(&self, data: Dataset<'static>) -> Result<Dataset<'static>> {
        match (&self.weight_column, &self.weight_file) {
            (Some(name), _) => weighted_by_column(&data, name),
            (_, Some(path)) => data.weighted(read_weights(path)?),
            (None, None) => Ok(data),
        }
    }
}

fn weighted_by_column(data: &Dataset<'static>, name: &str) -> Result<Dataset<'static>> {
    let mut schema = data.schema().clone();
    let Some(column) = schema.feature_names.iter().position(|known| known == name) else {
        return Err(Error::data(format!(
            "--weight-column: no column other than the label is named {name:?}"
        )));
    };
    schema.feature_names.remove(column);
    let is_feature = |place: &usize| {
        schema.label_column != Some(*place) && !schema.ignored_columns.contains(place)
    };
    let place = (0..).filter(is_feature).nth(column);
    schema.ignored_columns.extend(place);
    schema.ignored_columns.sort_unstable();
    let count = data.rows().len();
    let (mut values, mut weights) = (room(count * schema.feature_names.len())?, room(count)?);
    for row in data.rows().iter() {
        let others = (0..data.rows().features()).filter(|&j| j != column);
        values.extend(others.map(|j| row.get(j as u32)));
        weights.push(row.get(column as u32));
    }
    let rows = Rows::dense(values, schema.feature_names.len())?;
    let targets = match data.targets() {
        Targets::Numbers(numbers) => Targets::Numbers(copy(numbers)?.into()),
        Targets::Classes(classes) => {
            Targets::Classes(Classes::new(classes.labels().to_vec(), copy(classes.of_rows())?)?)
        }
        Targets::None => Targets::None,
    };
    let data = Dataset::with_targets(rows, targets)?;
    data.with_schema(schema)?.weighted(weights)
}

fn read_weights(path: &Path) -> Result<Vec<f64>> {
    let options = ReadOptions {
        label: LabelColumn::None,
        labels: Labels::Optional,
        format: DataFormat::Table,
        ..ReadOptions::default()
    };
    let table = read_dataset(open(path)?, &options, &Control::default())?;
    if table.rows().features() != 1 {
        let name = path.display();
        return Err(Error::data(format!("{name}: give one weight a line")));
    }
    let mut weights = room(table.rows().len())?;
    weights.extend(table.rows().iter().map(|row| row.get(0)));
    Ok(weights)
}

fn room<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| Error::OutOfMemory)?;
    Ok(items)
}

fn copy<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = room(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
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
