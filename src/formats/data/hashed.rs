//! Lines that start with `# `: comments, unless they fit the table as its header or a row.

use super::names::{is_label_name, is_name, loosely, name};
use super::record::{Record, SPACES, is_hashed};
use super::role::Role;
use super::sample::{numbers, spelled};
use crate::control::Control;
use crate::error::Result;
use crate::formats::lines::Lines;
use crate::limits;

/// A line that has a name for each column.
pub(super) struct Heading {
    pub line: usize,
    pub names: Vec<String>,
    pub wording: Wording,
}

/// How a line reads, from the least like a header to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wording {
    /// A sentence that has that many pieces by chance.
    Prose,
    /// Words with spaces between them.
    Spaced,
    /// Cells with only the delimiter between them.
    Tight,
}

/// The likeliest such line above the `first` row of data; the lowest of equals.
pub(super) fn heading(
    lines: &mut Lines,
    first: &Record,
    width: usize,
    delimiter: u8,
    control: &Control,
) -> Result<Option<Heading>> {
    // NumPy writes its header as it is given, whatever stands between the numbers.
    let delimiters: &[u8] = if delimiter == SPACES { &[SPACES, b','] } else { &[delimiter] };
    let (mut best, mut record) = (None::<Heading>, Record::default());
    let mut least = Wording::Prose;
    while lines.peek(control)? && lines.number() < first.line {
        for &delimiter in delimiters {
            if !record.split_hashed(lines, delimiter)? {
                continue;
            }
            if let Some(names) = names(&record, first, width, delimiter)? {
                let wording = wording(lines.text(), &names, delimiter);
                if wording >= least {
                    (best, least) = (Some(Heading { line: record.line, names, wording }), wording);
                }
            } else if delimiter != SPACES && record.fits(width) && numbers(&record) > 0 {
                // The rows may have begun.
                if best.is_some() {
                    return Ok(best);
                }
                least = Wording::Tight;
            }
        }
    }
    Ok(best)
}

fn names(
    record: &Record,
    first: &Record,
    width: usize,
    delimiter: u8,
) -> Result<Option<Vec<String>>> {
    // Between spaces the mark is a cell of its own, which may head the rows' numbers.
    let heads_count = record.len() == width && matches!(first.cell(0), b"0" | b"1");
    let skipped = usize::from(delimiter == SPACES && !heads_count);
    if !record.fits(width + skipped) {
        return Ok(None);
    }
    limits::check_spare(384 * width + 8 * record.size())?;
    let mut names: Vec<String> = (0..width).map(|c| name(record.cell(c + skipped))).collect();
    // The mark is no part of a name, except where it means "number".
    if let Some(rest) = names[0].strip_prefix("# ").filter(|rest| !rest.starts_with("of ")) {
        names[0] = rest.into();
    }
    let count = |is: fn(&[u8]) -> bool| names.iter().filter(|name| is(name.as_bytes())).count();
    let is_worded =
        2 * count(is_name) > width && 2 * count(|cell| spelled(cell).is_numeric()) < numbers(first);
    // Years or wavelengths, before a name that the first row has no word for.
    let heads_label =
        is_label_name(&names[width - 1]) && !is_label_name(&name(first.cell(width - 1)));
    Ok((is_worded || heads_label).then_some(names))
}

fn wording(line: &[u8], names: &[String], delimiter: u8) -> Wording {
    const WORDS: &str = "the this these that is are was were and or by from with for in on to not \
                         my our some here data dataset file comment generated created";
    let is_sentence_word = |word: &str| {
        word.ends_with([':', '!']) || WORDS.split_whitespace().any(|usual| usual == loosely(word))
    };
    let is_tight = |pair: &[u8]| pair[0] == delimiter && pair[1] != b' ';
    if delimiter != SPACES && line.windows(2).any(is_tight) {
        return if names[0].contains(": ") { Wording::Prose } else { Wording::Tight };
    }
    let has_commas = delimiter == SPACES && line.contains(&b',');
    let mut words = names.iter().flat_map(|name| name.split(' '));
    let is_prose =
        has_commas || line.trim_ascii_end().ends_with(b".") || words.any(is_sentence_word);
    if is_prose { Wording::Prose } else { Wording::Spaced }
}

/// Tells rows whose first cell starts with `# ` from rows that are commented out.
pub(super) struct HashedRows {
    /// Whether any can be a row.
    possible: bool,
    /// Whether the other rows start with numbers or dates.
    numbered: bool,
    /// The other rows' labels or categories, if they come first.
    labels: Vec<String>,
    /// The features that hold numbers.
    numeric: Vec<usize>,
}

impl HashedRows {
    /// For the table that starts with `body`.
    pub fn new(body: &[Record], roles: &[Role], delimiter: u8) -> Self {
        let firsts = || body.iter().map(|record| record.cell(0)).filter(|cell| !is_hashed(cell));
        let has_others = firsts().next().is_some();
        let takes_text = match roles[0] {
            Role::Feature(_) => firsts().any(is_name),
            role => role != Role::Blank && role != Role::Weight,
        };
        let is_numeric = |&column: &usize| {
            matches!(roles[column], Role::Feature(_))
                && !body.iter().all(|r| is_name(r.cell(column)))
        };
        let mut labels = Vec::from_iter(firsts().filter(|_| roles[0] != Role::Ignored).map(name));
        labels.sort_unstable();
        Self {
            possible: delimiter != SPACES && (takes_text || !has_others),
            numbered: has_others && firsts().all(|cell| cell.is_empty() || is_figure(cell)),
            labels,
            numeric: (0..roles.len()).filter(is_numeric).collect(),
        }
    }

    /// Whether `record`, which starts with `# `, is a row.
    pub fn includes(&self, record: &Record, roles: &[Role]) -> bool {
        let unmarked = record.cell(0)[1..].trim_ascii();
        let is_commented_out = self.numbered && is_figure(unmarked)
            || self.labels.binary_search(&name(unmarked)).is_ok();
        let numbers =
            self.numeric.iter().filter(|&&c| spelled(record.cell(c)).is_numeric()).count();
        self.possible
            && !is_commented_out
            && record.fits(roles.len())
            && 2 * numbers >= self.numeric.len()
    }
}

/// Whether a cell is a number, a date or a time.
fn is_figure(cell: &[u8]) -> bool {
    let is_date = cell.first().is_some_and(u8::is_ascii_digit)
        && cell.iter().all(|byte| byte.is_ascii_digit() || b"-/:.+ TZ".contains(byte));
    is_date || spelled(cell).is_numeric()
}
