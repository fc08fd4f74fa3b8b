//! The first rows of a table, and the delimiter that suits them.

use super::number::{Notation, Spelled, marks_missing};
use super::record::{Record, SPACES};
use crate::formats::lines::Lines;
use crate::{Control, Error, Result, limits};

/// The first rows of a table, titles and header included.
pub(super) struct Sample {
    pub delimiter: u8,
    pub records: Vec<Record>,
    /// What ended the sample early.
    pub fault: Option<Error>,
}

impl Sample {
    /// Tries each delimiter, and keeps the one that brings out most numbers.
    pub fn take(lines: &mut Lines, control: &Control) -> Result<Self> {
        let mut with = |delimiter| lines.look_ahead(|lines| Self::with(delimiter, lines, control));
        let mut best = with(b'\t')?;
        let mut best_score = best.score();
        for delimiter in [b';', b',', b'|', SPACES] {
            let sample = with(delimiter)?;
            let score = sample.score();
            let is_better = match delimiter {
                // Spaces also occur inside cells, as in a label "class 2" beside one number.
                SPACES => score.0 >= 2 * best_score.0 + usize::from(best.delimiter == b'\t'),
                _ if best_score.0 > 0 => score.0 > best_score.0,
                _ => score > best_score || sample.fault.is_some(),
            };
            if is_better && (score.0 > 0 || delimiter != SPACES) {
                (best, best_score) = (sample, score);
            }
        }
        // Telling the layout takes strings and sets, for each row and each cell of the widest.
        let widest = best.records.iter().map(|record| 128 * record.len() + 4 * record.size()).max();
        limits::check_spare(widest.unwrap_or(0) + 192 * best.records.len())?;
        Ok(best)
    }

    fn with(delimiter: u8, lines: &mut Lines, control: &Control) -> Result<Self> {
        const ENOUGH_ROWS: usize = 25;
        const ENOUGH_BYTES: usize = 32 << 10;
        let (mut records, mut record, mut fault) = (Vec::new(), Record::default(), None);
        let mut bytes = 0;
        while (records.len() < ENOUGH_ROWS || bytes < ENOUGH_BYTES) && lines.peek(control)? {
            match record.split(lines, delimiter, control) {
                Ok(false) => continue,
                Ok(true) => bytes += record.size(),
                Err(error @ Error::Data(_)) => {
                    fault = Some(error);
                    break;
                }
                Err(other) => return Err(other),
            }
            limits::reserve(&mut records, 1)?;
            records.push(std::mem::take(&mut record));
        }
        Ok(Self { delimiter, records, fault })
    }

    /// The numbers, and all cells, in the rows that the delimiter splits.
    fn score(&self) -> (usize, usize) {
        let split = || self.records.iter().filter(|record| record.len() > 1);
        (split().map(numbers).sum(), split().map(Record::len).sum())
    }
}

/// What a cell spells, before the file's notation is known.
pub(super) fn spelled(cell: &[u8]) -> Spelled {
    Notation::default().read(cell)
}

/// How many of a row's cells are meant as numbers.
pub(super) fn numbers(record: &Record) -> usize {
    record.cells().filter(|c| spelled(c).is_numeric()).count()
}

/// Whether a cell is text that could name a column.
pub(super) fn is_name(cell: &[u8]) -> bool {
    spelled(cell) == Spelled::Text && !marks_missing(cell)
}

/// A cell as a column's name, on one line.
pub(super) fn name(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(&cell[..cell.len().min(limits::LABEL_BYTES)]);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a column's name says that it holds labels.
pub(super) fn is_label_name(name: &str) -> bool {
    const NAMES: [&str; 6] = ["label", "class", "target", "category", "species", "outcome"];
    NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}
