//! Data files: one reader, for a whole file or a batch at a time.

mod by_place;
mod choice;
mod columns;
mod content;
mod first_index;
mod hashed;
mod header;
mod intake;
mod kept;
mod label_place;
mod layout;
mod matching;
mod names;
mod options;
mod plain;
mod record;
mod role;
mod sample;
mod sparse;
mod table;
mod targets;
mod trained;

pub use content::Content;
pub use kept::Kept;
pub use options::{DataFormat, LabelColumn, Labels, Missing, ReadOptions};
use sparse::SparseReader;
use table::TableReader;
use trained::{is_from_text, trained_names, trained_width};

use super::lines::Lines;
use super::place::Place;
use super::{Source, in_file};
use crate::control::Control;
use crate::data::{Dataset, Notes, Targets};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{Model, ModelParts};

/// Reads a whole file to train on.
pub fn read_dataset(
    source: Source,
    options: &ReadOptions,
    control: &Control,
) -> Result<Dataset<'static>> {
    let name = source.name.clone();
    let purpose = Purpose { labels: options.labels, precomputed: options.precomputed, model: None };
    let read = || {
        let mut reader = Reader::new(source, options, purpose, control)?;
        let data = reader.read(control)?;
        if let Targets::Classes(classes) = data.targets()
            && let [only] = classes.labels()
        {
            let Span { first, last, .. } = reader.span;
            let only = super::shown(only.text());
            let cause = format!(
                "lines {first} to {last} hold only class {only}; classification needs two or more"
            );
            return Err(match data.notes().unlabelled {
                0 => Place::line(first).blame(cause),
                gaps => {
                    let cause = format!(
                        "{cause}, and the label is a gap in {}",
                        super::counted(gaps, "row")
                    );
                    Place::line(first).blame(cause).settled_by(&["gaps"])
                }
            });
        } else if data.rows().features() == 0 {
            return Err(Error::data("its rows have no features"));
        }
        Ok(data)
    };
    read().map_err(|error| in_file(&name, error))
}

/// A file to predict, read a batch at a time in constant memory.
pub struct Batches<'a> {
    name: String,
    reader: Reader<'a>,
}

impl<'a> Batches<'a> {
    /// Reads the start of the file, and finds the columns of `model` in it.
    pub fn new(
        source: Source<'a>,
        options: &ReadOptions,
        model: &Model,
        control: &Control,
    ) -> Result<Self> {
        let (name, parts) = (source.name.clone(), model.parts());
        let purpose = Purpose {
            labels: Labels::of(parts.task),
            precomputed: parts.kernel == Kernel::Precomputed,
            model: Some(model),
        };
        let reader = Reader::new(source, options, purpose, control);
        let mut reader = reader.map_err(|error| in_file(&name, error))?;
        // Large enough to keep threads busy, and small beside the model.
        const VALUES: usize = 1 << 20;
        let rows = (VALUES / parts.decisions.len().max(1)).clamp(16, 1 << 16);
        reader.span.batch = Some((rows, VALUES));
        Ok(Self { name, reader })
    }

    /// All the rows that are left, as one batch.
    pub fn rest(mut self, control: &Control) -> Result<Dataset<'static>> {
        self.reader.span.batch = None;
        let data = (self.reader.read(control)).map_err(|error| in_file(&self.name, error))?;
        Ok(data.with_notes(self.notes()))
    }

    /// What has been done to the rows so far.
    pub fn notes(&self) -> Notes {
        match &self.reader.parser {
            Parser::Table(table) => table.notes(),
            Parser::Sparse(_) => Notes::default(),
        }
    }

    /// The latest batch's cells in the columns of [`ReadOptions::keep`].
    pub fn kept(&self) -> &Kept {
        match &self.reader.parser {
            Parser::Table(table) => &table.kept,
            Parser::Sparse(_) => Kept::NONE,
        }
    }

    /// The next rows, in the model's columns; `None` after the last. A file with no rows at all is
    /// an error.
    ///
    /// If the file has labels, the targets are classes for a classifier and numbers otherwise.
    /// The classes are the file's own: match them to the model's with
    /// [`Label::same_class`](crate::Label::same_class). If only some of the rows have a label,
    /// see [`Dataset::labelled`].
    pub fn next_batch(&mut self, control: &Control) -> Result<Option<Dataset<'static>>> {
        let batch = (self.reader.read(control)).map_err(|error| in_file(&self.name, error))?;
        Ok(Some(batch).filter(|batch| !batch.rows().is_empty()))
    }
}

/// What the rows are read for: training, or prediction by `model`.
#[derive(Clone, Copy)]
struct Purpose<'a> {
    labels: Labels,
    precomputed: bool,
    model: Option<&'a Model>,
}

/// How much has been read, and how much to read at a time.
#[derive(Default)]
struct Span {
    /// The most rows and values in a batch; `None` reads the whole file.
    batch: Option<(usize, usize)>,
    rows: usize,
    /// The lines of the first and the latest row.
    first: usize,
    last: usize,
}

impl Span {
    #[inline]
    fn has_room(&self, rows: usize, values: usize) -> Result<bool> {
        match self.batch {
            Some((most_rows, most_values)) => Ok(rows < most_rows && values < most_values),
            None => limits::check(rows, limits::ROWS, "rows").map(|()| true),
        }
    }

    #[inline]
    fn add(&mut self, line: usize) {
        if self.rows == 0 {
            self.first = line;
        }
        self.last = line;
        self.rows += 1;
    }
}

struct Reader<'a> {
    lines: Lines<'a>,
    span: Span,
    parser: Parser,
}

enum Parser {
    Sparse(Box<SparseReader>),
    Table(Box<TableReader>),
}

impl<'a> Reader<'a> {
    fn new(
        source: Source<'a>,
        options: &ReadOptions,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        let model = purpose.model.map(Model::parts);
        let counts_from_zero = |model: &ModelParts| is_from_text(model) && model.schema.zero_based;
        if options.zero_based == Some(false) && model.is_some_and(counts_from_zero) {
            let cause = "the model's LIBSVM text counts from 0, not from 1 as the options say";
            return Err(Error::data(cause).settled_by(&["zero_based"]));
        }
        let mut lines = Lines::new(source.unpack()?);
        refuse_other_files(&first_content(&mut lines, control)?)?;
        let is_sparse = match options.format {
            DataFormat::Auto => lines.look_ahead(|lines| is_sparse(lines, model, control))?,
            format => format == DataFormat::Libsvm,
        };
        let parser = match is_sparse {
            true => Parser::Sparse(SparseReader::new(options, purpose)?.into()),
            false => Parser::Table(TableReader::new(&mut lines, options, purpose, control)?.into()),
        };
        Ok(Self { lines, span: Span::default(), parser })
    }

    fn read(&mut self, control: &Control) -> Result<Dataset<'static>> {
        let data = match &mut self.parser {
            Parser::Sparse(parser) => parser.read(&mut self.lines, &mut self.span, control)?,
            Parser::Table(parser) => parser.read(&mut self.lines, &mut self.span, control)?,
        };
        match self.span.rows {
            0 => Err(no_data()),
            _ => Ok(data),
        }
    }
}

fn no_data() -> Error {
    Error::data("the file has no data")
}

/// The start of the first line that is no remark. Remarks may be a table's header or rows, so
/// `lines` passes them only if they fill all that it can look ahead at.
fn first_content(lines: &mut Lines, control: &Control) -> Result<Vec<u8>> {
    let start = |lines: &Lines| Vec::from_iter(lines.text().iter().take(1 << 16).copied());
    let in_sight = lines.look_ahead(|lines| {
        let mut may_be_rows = false;
        while lines.peek(control)? {
            if !is_remark(lines.text().trim_ascii_start()) {
                return Ok(Some(start(lines)));
            }
            may_be_rows = may_be_rows || lines.text().iter().any(u8::is_ascii_digit);
        }
        Ok(may_be_rows.then(Vec::new))
    })?;
    if let Some(line) = in_sight {
        return Ok(line);
    }
    while lines.advance(control)? && is_remark(lines.text().trim_ascii_start()) {}
    let line = start(lines);
    lines.step_back();
    Ok(line)
}

/// Names the files that are given as data by mistake, from their first line.
fn refuse_other_files(line: &[u8]) -> Result<()> {
    let cause = if super::model::is_first_line(line) {
        "it is a model file, not data"
    } else if line.starts_with(b"PK\x03\x04") || line.starts_with(b"\xd0\xcf\x11\xe0") {
        "it is a workbook or an archive, not text; save the table as CSV"
    } else if line.contains(&0) {
        "it is not text in UTF-8, or in UTF-16 with a byte order mark"
    } else {
        return Ok(());
    };
    Err(Error::data(cause))
}

/// Whether the first lines are mostly LIBSVM text.
fn is_sparse(lines: &mut Lines, model: Option<&ModelParts>, control: &Control) -> Result<bool> {
    const ENOUGH: usize = 20;
    let (mut sparse, mut other) = (0, 0);
    while sparse + other < ENOUGH && lines.peek(control)? {
        match sparse::is_sparse(lines.text()) {
            Some(true) => sparse += 1,
            Some(false) => other += 1,
            None => {}
        }
    }
    // Lines of one word are the labels of rows of zeros, or a table of one column.
    let suits_zeros = model.is_some_and(|m| is_from_text(m) && m.vectors.features() != 1);
    Ok(sparse >= other && (sparse > 0 || suits_zeros))
}

/// Whether a line, after its indent, is blank, a comment, or the fence around text copied from
/// Markdown. A table takes back the [`hashed`] lines that fit it.
#[inline]
fn is_remark(line: &[u8]) -> bool {
    matches!(line, [] | [b'#'] | [b'#', b' ' | b'#', ..] | [b'`', b'`', b'`', ..])
}
