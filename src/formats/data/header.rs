//! Telling a header from the rows of data.

use std::collections::{HashMap, HashSet};

use super::hashed::{Heading, Wording};
use super::names::{is_label_name, is_name, loosely, name};
use super::record::{Record, SPACES};
use super::sample::{numbers, spelled};
use super::{LabelColumn, Purpose, ReadOptions, trained_names};
use crate::data::Encoding;
use crate::error::Result;
use crate::formats::number::Spelled;
use crate::formats::place::Place;
use crate::model::Model;

/// The row above the numbers that names most columns; the lowest of equals.
pub(super) fn best_header(
    above: &[Record],
    all: &[Record],
    width: usize,
    delimiter: u8,
) -> Option<usize> {
    // A category comes again in its column, and a name does not, unless the whole header does.
    let mut counts: HashMap<(usize, &[u8]), usize> = HashMap::new();
    counts.extend(above.iter().flat_map(|record| record.cells().enumerate()).map(|cell| (cell, 0)));
    let repeats_header = |&(at, record): &(usize, &Record)| {
        at > 0 && record.cells().eq(all[0].cells()) && numbers(&all[at - 1]) > 0
    };
    for (_, record) in all.iter().enumerate().filter(|row| !repeats_header(row)) {
        record.cells().enumerate().for_each(|cell| _ = counts.entry(cell).and_modify(|n| *n += 1));
    }
    let below = &all[above.len()..];
    let holds_numbers = |column: usize| {
        let cells = below.iter().map(|record| spelled(record.cell(column)));
        cells.clone().any(Spelled::is_numeric)
            && cells.filter(|&cell| cell == Spelled::Text).count() * 2 < below.len()
    };
    let merit = |(at, record): (usize, &Record)| {
        let named = || record.cells().enumerate().filter(|cell| is_name(cell.1));
        let names: HashSet<&[u8]> = named().map(|cell| cell.1).collect();
        let recurring = named().filter(|cell| counts[cell] > 2).count();
        let is_data =
            recurring > 1 && !named().any(|cell| counts[&cell] <= 2 && holds_numbers(cell.0));
        let is_short = record.filled() + 1 == width && lacks_row_names(record, &all[at + 1..]);
        let (fits, named) =
            (record.filled() == width || is_short, named().count() + usize::from(is_short));
        let is_prose = !fits && (delimiter == SPACES || record.starts_with_hash() || named < 2);
        let words = names.iter().filter(|name| !name[0].is_ascii_digit()).count();
        (2 * named > width && !is_prose && !is_data).then_some((
            fits,
            recurring == 0,
            words,
            names.len(),
        ))
    };
    let rows = above.iter().enumerate();
    let (_, best) = rows.filter_map(|(at, r)| Some((merit((at, r))?, at))).max()?;
    Some(best)
}

/// Whether most of a model's columns of text could have a cell of `record`, which is then data.
pub(super) fn holds_categories(record: &Record, model: &Model) -> bool {
    let Some(preparation) = &model.parts().schema.preparation else { return false };
    let texts = preparation.columns.iter().filter_map(|column| match &column.encoding {
        Encoding::Texts(texts) => Some((&column.name, texts)),
        _ => None,
    });
    let cells: HashSet<&[u8]> = record.cells().collect();
    let has = |text: &String| cells.contains(text.as_bytes());
    let known = texts.clone().filter(|(name, texts)| !has(name) && texts.iter().any(has)).count();
    2 * known > texts.count()
}

/// Whether `header` has no cell above the row names, as R's `write.table` leaves it.
pub(super) fn lacks_row_names(header: &Record, body: &[Record]) -> bool {
    let mut seen = HashSet::new();
    let is_named = |(row, record): (usize, &Record)| {
        let counts = body.len() > 2 && record.cell(0) == (row + 1).to_string().as_bytes();
        record.len() == header.len() + 1
            && (record.starts_with_quote() || counts)
            && seen.insert(record.cell(0).to_vec())
    };
    // Its names are in quotes if the rows' are, which a title's words are not.
    let is_alike =
        body.first().is_some_and(|first| first.starts_with_quote() == header.starts_with_quote());
    is_alike && body.iter().enumerate().all(is_named)
}

/// Whether a line that starts with `# ` is the header of `rows`.
pub(super) fn heads(
    heading: &Heading,
    rows: &[Record],
    options: &ReadOptions,
    purpose: Purpose,
) -> bool {
    let has_own = rows[0].cells().any(is_name)
        && matches!(is_header_of_numbers(rows, options, purpose), Ok(true));
    let trained = purpose.model.map_or(Vec::new(), |model| trained_names(model.parts()));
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

/// Whether the first of `rows` is a header in spite of its numbers, such as years, wavelengths or
/// the 0, 1, 2 of unnamed columns.
pub(super) fn is_header_of_numbers(
    rows: &[Record],
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<bool> {
    let (first, rest) = (&rows[0], &rows[1..]);
    let names: Vec<String> = first.cells().map(name).collect();
    let trained = purpose.model.map_or(Vec::new(), |model| trained_names(model.parts()));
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
        [&options.ignore, &options.columns, &options.categorical].iter().any(|l| l.contains(name))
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
    // One new word at the head of a few categories may be a rare one, but hardly all of several.
    let has_few = |&column: &usize| {
        below(column).all(|cell| !spelled(cell).is_numeric())
            && 4 * below(column).collect::<HashSet<_>>().len() <= rest.len()
    };
    let texts =
        Vec::from_iter((0..names.len()).filter(|&c| is_name(first.cell(c))).filter(has_few));
    let heads_texts = texts.len() > 1 && texts.into_iter().all(is_alone);
    if heads_texts || names.iter().enumerate().any(names_column) {
        return Ok(true);
    }
    let is_fraction = |cell| value(cell).is_some_and(|v| v.fract() != 0.0);
    let is_bare = counts_up && names[1..].len() <= values.len() && !is_name(first.cell(0));
    match values.len() {
        _ if !is_bare || is_name(first.cell(names.len() - 1)) => Ok(false),
        _ if names[0].is_empty() && below(0).all(|cell| !cell.is_empty()) => Ok(true),
        _ if !is_alone(names.len() - 1) => Ok(false),
        5.. => Ok(true),
        3.. if rest.iter().flat_map(Record::cells).any(is_fraction) => {
            let cause = "counts 0, 1, 2 and could be a header or data; say which";
            Err(Place::line(first.line).fault(cause).settled_by(&["header"]))
        }
        _ => Ok(false),
    }
}
