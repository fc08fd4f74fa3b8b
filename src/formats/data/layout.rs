//! Telling a table's titles, counts and header from its data.

use std::collections::BTreeMap;

use super::hashed;
use super::header::{best_header, heads, holds_categories, is_header_of_numbers, lacks_row_names};
use super::names::{is_name, name};
use super::record::{Record, SPACES};
use super::sample::{Sample, numbers, spelled};
use super::{DataFormat, Purpose, ReadOptions, trained_width};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::formats::counted;
use crate::formats::lines::Lines;
use crate::formats::number::{Notation, Spelled};
use crate::formats::place::Place;
use crate::limits;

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
        // A last column that is mostly gaps is a column all the same.
        let least = records[first_numbers..].iter().map(Record::len).min().unwrap_or(0);
        width = width.max(
            records[first_numbers..]
                .iter()
                .map(Record::filled)
                .filter(|&filled| filled <= least)
                .max()
                .unwrap_or(0),
        );
        let (above, below) = records.split_at(first_numbers);
        let mut header = best_header(above, &records, width, delimiter);
        if options.header.is_none()
            && let Some(model) = purpose.model
        {
            header = header.filter(|&at| !holds_categories(&records[at], model));
        }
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
            Some(true) if header.is_none() && heading.is_none() && titles < above.len() => {
                header = Some(titles)
            }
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
                (Some(Record { line, .. }), _) => Place::line(*line)
                    .blame(format!("there is no data after the header on line {line}")),
                _ => super::no_data(),
            }));
        };
        let unnamed = usize::from(header.is_some_and(|header| lacks_row_names(header, &body)));
        if let Some(header) = header.filter(|header| header.len() + unnamed < width) {
            let full = body.iter().find(|r| r.filled() == width).unwrap_or(first);
            return Err(Place::line(header.line).blame(format!(
                "the header on line {} names {}, but line {} has {width} cells",
                header.line,
                counted(header.len(), "column"),
                full.line
            )));
        }
        let names = |header: &Record| {
            let names = (0..width - unnamed).map(|c| name(header.cell(c)));
            std::iter::repeat_n(String::new(), unnamed).chain(names).collect()
        };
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
    #[inline]
    pub fn place(&self, column: usize) -> Place<'_> {
        Place::column(column, self.names().get(column).map_or("", String::as_str))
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
    Place::line(line).fault(format!("promises {}, {found} found", counted(rows, "row")))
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
            let fits = purpose.model.is_none_or(|m| trained_width(m.parts()) == 1);
            fits && width == 2 && rest.iter().all(|record| is_sign(record.cell(1)))
        }
        DataFormat::Auto => columns == width && width > 0 || width > 2 && columns > 2,
        _ => false,
    };
    match counts.filter(is_counted) {
        Some((_, columns)) if columns != width && !rest.is_empty() => {
            Err(Place::line(line).fault(format!(
                "has 2 cells, but the rows below have {width}: \
             it is a short row, or promises {columns} columns"
            )))
        }
        Some((rows, _)) => {
            limits::check(rows, limits::ROWS, "promised rows")?;
            records.remove(0);
            Ok(Some((line, rows)))
        }
        None if format == DataFormat::Counted => {
            Err(Place::line(line).fault("is not rows,columns").settled_by(&["format"]))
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

/// Whether a row above a table without a header can be passed over.
fn is_title(record: &Record, width: usize, delimiter: u8) -> bool {
    let is_one_piece = record.filled() == 1 || delimiter == SPACES || record.starts_with_hash();
    record.filled() != width && is_one_piece && record.cells().next().is_some_and(is_name)
}
