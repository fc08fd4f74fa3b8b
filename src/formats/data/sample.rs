//! The first rows of a table, and the delimiter that suits them.

use super::record::{Record, SPACES};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::formats::lines::Lines;
use crate::formats::number::{Notation, Spelled};
use crate::limits;

/// The first rows of a table, titles and header included.
pub(super) struct Sample {
    pub delimiter: u8,
    pub records: Vec<Record>,
    /// What ended the sample early.
    pub fault: Option<Error>,
}

impl Sample {
    /// Lines that start with `# ` are left out, unless only they have numbers.
    pub fn take(lines: &mut Lines, control: &Control) -> Result<Self> {
        let plain = Self::best(false, lines, control)?;
        if plain.records.iter().any(|record| numbers(record) > 0) {
            return Ok(plain);
        }
        let all = Self::best(true, lines, control)?;
        Ok(if all.score().0 > 0 { all } else { plain })
    }

    /// Tries each delimiter, and keeps the one that brings out most numbers.
    fn best(hashed: bool, lines: &mut Lines, control: &Control) -> Result<Self> {
        let mut with = |delimiter| {
            lines.look_ahead(|lines| {
                Self::with(delimiter, hashed && delimiter != SPACES, lines, control)
            })
        };
        let mut best = with(b'\t')?;
        let mut best_score = best.score();
        for delimiter in [b';', b',', b'|', SPACES] {
            let sample = with(delimiter)?;
            let score = sample.score();
            let (firm, best_firm) = (sample.firm_rows(), best.firm_rows());
            let is_better = match delimiter {
                // Text may hold other delimiters, and numbers between them.
                SPACES if sample.even_rows() < best_firm => false,
                _ if best_firm > 0 && firm == 0 && delimiter != SPACES => false,
                _ if best_firm == 0 && firm > 0 && score.0 > 0 && delimiter != SPACES => true,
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

    fn with(delimiter: u8, hashed: bool, lines: &mut Lines, control: &Control) -> Result<Self> {
        const ENOUGH_ROWS: usize = 25;
        const ENOUGH_BYTES: usize = 32 << 10;
        let (mut records, mut record, mut fault) = (Vec::new(), Record::default(), None);
        let mut bytes = 0;
        while (records.len() < ENOUGH_ROWS || bytes < ENOUGH_BYTES) && lines.peek(control)? {
            let is_hashed_row =
                hashed && record.split_hashed(lines, delimiter)? && numbers(&record) > 0;
            match if is_hashed_row { Ok(true) } else { record.split(lines, delimiter, control) } {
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
        // Between tabs, "100 200" is as likely two cells as one.
        let is_whole = |cell: &&[u8]| self.delimiter != b'\t' || !cell.contains(&b' ');
        let cells = split().flat_map(Record::cells).filter(is_whole);
        (cells.filter(|cell| spelled(cell).is_numeric()).count(), split().map(Record::len).sum())
    }

    /// How many rows are split into as many cells as the middle one.
    fn even_rows(&self) -> usize {
        let width = self.records.get(self.records.len() / 2).map_or(0, Record::len);
        self.records.iter().filter(|record| width > 1 && record.len() == width).count()
    }

    /// The even rows, if they are nearly all, and the delimiter is not just a decimal comma.
    fn firm_rows(&self) -> usize {
        let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
        let splits_text = |record: &Record| {
            let is_within =
                |c| is_digit(record.cell(c - 1).last()) && is_digit(record.cell(c).first());
            !(1..record.len()).all(is_within)
        };
        let even = self.even_rows();
        let is_firm = 10 * even >= 9 * self.records.len() && self.records.iter().any(splits_text);
        if is_firm { even } else { 0 }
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
