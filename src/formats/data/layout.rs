//! Telling a table's titles, counts and header from its data.

use std::collections::{BTreeMap, HashSet};

use super::hashed::{self, Heading, Wording};
use super::names::{is_label_name, is_name, loosely, name};
use super::number::{Notation, Spelled};
use super::record::{Record, SPACES};
use super::sample::{Sample, numbers, spelled};
use super::{DataFormat, LabelColumn, Purpose, ReadOptions};
use crate::formats::counted;
use crate::formats::lines::Lines;
use crate::{Control, Error, Result, limits};

/// The shape of a table.
pub(super) struct Layout {
    pub delimiter: u8,
    pub notation: Notation,
    /// The number of columns, without empty ones at the end.
    pub width: usize,
    /// The header's line and a name for each column, if there is a header.
    pub header: Option<(usize, Vec<String>)>,
    /// The line and the number of rows of a `rows,columns` line.
    pub promise: Option<(usize, usize)>,
    /// The first rows of data; never empty.
    pub body: Vec<Record>,
}

impl Layout {
    pub fn of(
        lines: &mut Lines,
        options: &ReadOptions,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        let Sample { delimiter, mut records, fault } = Sample::take(lines, control)?;
        let promise = take_promise(&mut records, options.format, purpose)?;
        let (mut width, first_numbers) = find_numbers(&records);
        let (above, below) = records.split_at(first_numbers);
        let mut header = best_header(above, width, delimiter);
        let titles = above.iter().take_while(|r| is_title(r, width, delimiter)).count();
        let mut heading = None;
        if header.is_none() && options.header != Some(false) && !below.is_empty() {
            let find = |lines: &mut Lines| {
                hashed::heading(lines, &records[titles], width, delimiter, control)
            };
            heading = lines.look_ahead(find)?.filter(|found| heads(found, below, options, purpose));
        }
        match options.header {
            Some(false) => header = None,
            _ if header.is_some() || heading.is_some() || below.is_empty() => {}
            None if !is_header_of_numbers(below, options, purpose)? => {}
            _ => header = Some(first_numbers),
        }
        let mut body = records.split_off(header.map_or(titles, |at| at + 1));
        let header = header.map(|at| &records[at]);
        if let Some(header) = header {
            width = width.max(header.filled());
            // The names are copied into the schema, or into maps that match them to a model's.
            limits::check_spare(384 * width + 4 * header.size())?;
        }
        body.retain(|record| !is_comment(record, width));
        let Some(first) = body.first() else {
            return Err(fault.unwrap_or_else(|| match (header, promise) {
                (_, Some(promise)) if promise.1 > 0 => broken_promise(promise, 0),
                (Some(Record { line, .. }), _) => {
                    Error::data(format!("there is no data after the header on line {line}"))
                }
                _ => super::no_data(),
            }));
        };
        if let Some(header) = header.filter(|header| header.len() < width) {
            let full = body.iter().find(|r| r.filled() == width).unwrap_or(first);
            return Err(Error::data(format!(
                "the header on line {} names {}, but line {} has {width} cells",
                header.line,
                counted(header.len(), "column"),
                full.line
            )));
        }
        let names = |header: &Record| (0..width).map(|c| name(header.cell(c))).collect();
        Ok(Self {
            delimiter,
            notation: Notation::of(body.iter().flat_map(Record::cells), delimiter),
            width,
            header: (header.map(|header| (header.line, names(header))))
                .or(heading.map(|heading| (heading.line, heading.names))),
            promise,
            body,
        })
    }

    /// The names of the columns; none without a header.
    pub fn names(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.1)
    }

    /// A column, as messages call it: "column 2 (x2)".
    pub fn place(&self, column: usize) -> String {
        match self.names().get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} ({})", column + 1, crate::formats::shown(name)),
            None => format!("column {}", column + 1),
        }
    }

    /// A column's cells in the first rows.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.body.iter().map(move |record| record.cell(column))
    }
}

/// Whether a row that starts with `#` is no row of this table.
pub(super) fn is_comment(record: &Record, width: usize) -> bool {
    record.starts_with_hash() && !record.fits(width)
}

pub(super) fn broken_promise((line, rows): (usize, usize), found: usize) -> Error {
    Error::data(format!("line {line} promises {}, {found} found", counted(rows, "row")))
}

/// Removes a first line of `rows,columns`, and returns its number and its rows.
fn take_promise(
    records: &mut Vec<Record>,
    format: DataFormat,
    purpose: Purpose,
) -> Result<Option<(usize, usize)>> {
    let Some((first, rest)) = records.split_first() else {
        return Ok(None);
    };
    let count = |column| str::from_utf8(first.cell(column)).ok()?.parse().ok();
    let counts: Option<(usize, usize)> = count(0).zip(count(1)).filter(|_| first.filled() == 2);
    let (line, width) = (first.line, find_numbers(rest).0);
    let is_counted = |&(_, columns): &(usize, usize)| match format {
        DataFormat::Counted => true,
        // With two columns the line could be data. Counted files end in labels of -1, 0 and 1.
        DataFormat::Auto if columns == 2 => {
            let is_sign = |cell| matches!(spelled(cell), Spelled::Number(-1.0 | 0.0 | 1.0));
            let fits = purpose.model.is_none_or(|m| m.vectors.features() == 1);
            fits && width == 2 && rest.iter().all(|record| is_sign(record.cell(1)))
        }
        DataFormat::Auto => columns == width && width > 0 || width > 2 && columns > 2,
        _ => false,
    };
    match counts.filter(is_counted) {
        Some((_, columns)) if columns != width && !rest.is_empty() => Err(Error::data(format!(
            "line {line} has 2 cells, but the rows below have {width}: \
             it is a short row, or promises {columns} columns"
        ))),
        Some((rows, _)) => {
            limits::check(rows, limits::ROWS, "promised rows")?;
            records.remove(0);
            Ok(Some((line, rows)))
        }
        None if format == DataFormat::Counted => {
            Err(Error::data(format!("line {line} is not rows,columns")))
        }
        None => Ok(None),
    }
}

/// The usual width of the rows, and the first row with about as many numbers as is usual.
fn find_numbers(records: &[Record]) -> (usize, usize) {
    let counts: Vec<usize> = records.iter().map(numbers).collect();
    let has_numbers = counts.iter().any(|&count| count > 0);
    let mut by_width: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (record, &count) in records.iter().zip(&counts) {
        if count > 0 || !has_numbers {
            by_width.entry(record.filled()).or_default().push(count);
        }
    }
    let cells = |(width, rows): &(usize, Vec<usize>)| width * rows.len();
    let Some((width, mut usual)) = by_width.into_iter().max_by_key(cells) else {
        return (0, 0);
    };
    if !has_numbers {
        let header = records.iter().take_while(|r| r.filled() != width).count();
        return (width, header + 1);
    }
    usual.sort_unstable();
    let usual = usual[usual.len() / 2];
    // "Rows,8" above a table has a number too.
    let is_note = |record: &Record, count: usize| {
        record.filled() != width && is_name(record.cell(0)) && 2 * count <= record.filled()
    };
    let is_data = |(record, &count)| 2 * count >= usual && !is_note(record, count);
    let first = records.iter().zip(&counts).position(is_data);
    (width, first.unwrap_or(0))
}

/// The row above the numbers that names most columns; the lowest of equals.
fn best_header(above: &[Record], width: usize, delimiter: u8) -> Option<usize> {
    let merit = |record: &Record| {
        let names: HashSet<&[u8]> = record.cells().filter(|cell| is_name(cell)).collect();
        let named = record.cells().filter(|cell| is_name(cell)).count();
        let fits = record.filled() == width;
        let is_prose = !fits && (delimiter == SPACES || record.starts_with_hash() || named < 2);
        (2 * named > width && !is_prose).then_some((fits, names.len()))
    };
    let rows = above.iter().enumerate();
    let (_, best) = rows.filter_map(|(at, r)| Some((merit(r)?, at))).max()?;
    Some(best)
}

/// Whether a line that starts with `# ` is the header of `rows`.
fn heads(heading: &Heading, rows: &[Record], options: &ReadOptions, purpose: Purpose) -> bool {
    let has_own = rows[0].cells().any(is_name)
        && matches!(is_header_of_numbers(rows, options, purpose), Ok(true));
    let trained = purpose.model.map_or(&[][..], |m| &m.schema.feature_names);
    let present: HashSet<String> = heading.names.iter().map(|name| loosely(name)).collect();
    let is_trained = !trained.is_empty() && trained.iter().all(|t| present.contains(&loosely(t)));
    let is_asked_for = options.header == Some(true) && !is_ordered(&values(&rows[0]));
    !has_own && (heading.wording != Wording::Prose || is_trained || is_asked_for)
}

fn value(cell: &[u8]) -> Option<f64> {
    match spelled(cell) {
        Spelled::Number(number) => Some(number),
        _ => None,
    }
}

fn values(record: &Record) -> Vec<f64> {
    record.cells().filter_map(value).collect()
}

fn is_ordered(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b)
}

/// Whether a row above a table without a header can be passed over.
fn is_title(record: &Record, width: usize, delimiter: u8) -> bool {
    let is_one_piece = record.filled() == 1 || delimiter == SPACES || record.starts_with_hash();
    record.filled() != width && is_one_piece && record.cells().next().is_some_and(is_name)
}

/// Whether the first of `rows` is a header in spite of its numbers, such as years, wavelengths or
/// the 0, 1, 2 of unnamed columns.
fn is_header_of_numbers(rows: &[Record], options: &ReadOptions, purpose: Purpose) -> Result<bool> {
    let (first, rest) = (&rows[0], &rows[1..]);
    let names: Vec<String> = first.cells().map(name).collect();
    let trained = purpose.model.map_or(&[][..], |m| &m.schema.feature_names);
    let present: HashSet<&String> = names.iter().collect();
    if !trained.is_empty() && trained.iter().all(|name| present.contains(name)) {
        return Ok(true);
    }
    let values = values(first);
    if rest.is_empty() || !is_ordered(&values) {
        return Ok(false);
    }
    let counts_up = values.len() >= 2 && (0..).zip(&values).all(|(i, &v)| v == f64::from(i));
    let below = |column: usize| rest.iter().map(move |record| record.cell(column));
    let is_alone = |column: usize| below(column).all(|cell| cell != first.cell(column));
    let is_asked_for = |name: &String| {
        options.ignore.contains(name)
            || matches!(&options.label, LabelColumn::Given(l) if l == name)
    };
    let names_column = |(column, name): (usize, &String)| {
        let heads_numbers = || {
            name.starts_with(char::is_alphabetic) && below(column).all(|c| spelled(c).is_numeric())
        };
        let is_likely = is_label_name(name) || is_asked_for(name);
        is_name(name.as_bytes())
            && is_alone(column)
            && (is_likely || (counts_up || values.len() >= 3) && heads_numbers())
    };
    if names.iter().enumerate().any(names_column) {
        return Ok(true);
    }
    let is_fraction = |cell| value(cell).is_some_and(|v| v.fract() != 0.0);
    let is_bare = counts_up && names[1..].len() <= values.len() && !is_name(first.cell(0));
    match values.len() {
        _ if !is_bare || is_name(first.cell(names.len() - 1)) => Ok(false),
        _ if names[0].is_empty() && below(0).all(|cell| !cell.is_empty()) => Ok(true),
        _ if !is_alone(names.len() - 1) => Ok(false),
        5.. => Ok(true),
        3.. if rest.iter().flat_map(Record::cells).any(is_fraction) => Err(Error::data(format!(
            "line {} counts 0, 1, 2 and could be a header or data; say which with --header",
            first.line
        ))),
        _ => Ok(false),
    }
}
