//! What a file holds, so that it is not written over by mistake.

use std::collections::HashSet;

use super::record::{Record, SPACES};
use super::sample::{Sample, numbers};
use super::{first_content, is_sparse, refuse_other_files};
use crate::control::Control;
use crate::data::Label;
use crate::error::Result;
use crate::formats::lines::Lines;
use crate::formats::model::is_first_line;
use crate::formats::source::Source;

/// What a file holds, to judge by its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A model of either format.
    Model,
    /// A table or LIBSVM text, even one with faults.
    Data,
    /// Predictions with numbers, or a column of numbers that cannot be told from them.
    Predictions,
    /// No text: perhaps a workbook, or data in another program's format.
    Binary,
    /// Other text, or nothing.
    Other,
}

impl Content {
    /// Looks into `source`. Lines that are all among `labels` are no data, whatever they spell.
    pub fn of(source: Source, labels: &[Label]) -> Result<Self> {
        let (mut lines, control) = (Lines::new(source.unpack()?), &Control::default());
        let first = first_content(&mut lines, control)?;
        // The headers of our predictions.
        let starts: [&[u8]; 4] = [
            b"prediction,decision",
            b"prediction,\"decision",
            b"prediction,probability",
            b"prediction,\"probability",
        ];
        let is_svm_predicts = first.strip_prefix(b"labels ").is_some_and(|labels| {
            labels.iter().all(|byte| byte.is_ascii_digit() || b" -".contains(byte))
        });
        Ok(if is_first_line(&first) {
            Self::Model
        } else if refuse_other_files(&first).is_err() {
            Self::Binary
        } else if starts.iter().any(|start| first.starts_with(start)) || is_svm_predicts {
            Self::Predictions
        } else if lines.look_ahead(|lines| are_labels(lines, labels, control))? {
            if first.iter().any(u8::is_ascii_digit) { Self::Predictions } else { Self::Other }
        } else if lines.look_ahead(|lines| is_sparse(lines, None, control))? {
            Self::Data
        } else {
            Self::of_table(&Sample::take(&mut lines, control)?)
        })
    }

    fn of_table(sample: &Sample) -> Self {
        let rows = &sample.records;
        let most =
            |is: fn(&Record) -> bool| 2 * rows.iter().filter(|row| is(row)).count() > rows.len();
        let is_row = |row: &Record| row.len() > 1 && 2 * numbers(row) >= row.len();
        if rows.iter().any(is_row) || sample.delimiter != SPACES && most(|row| row.len() > 1) {
            Self::Data
        } else if most(|row| row.len() == 1 && numbers(row) == 1) {
            // Predictions have no header, and one class called by a word would come again.
            let words = rows.iter().filter(|row| numbers(row) == 0).count();
            if words == 1 && numbers(&rows[0]) == 0 { Self::Data } else { Self::Predictions }
        } else if most(|row| numbers(row) > 0) && rows.len() > 1 {
            Self::Data
        } else {
            Self::Other
        }
    }
}

/// Whether the first lines are all `labels`, or a few phrases such as "class 1" over and over.
fn are_labels(lines: &mut Lines, labels: &[Label], control: &Control) -> Result<bool> {
    const ENOUGH: usize = 200;
    let (mut count, mut all_known, mut all_phrases, mut seen) = (0, true, true, HashSet::new());
    while count < ENOUGH && (all_known || all_phrases) && lines.peek(control)? {
        let line = lines.text();
        let is_tight = |pair: &[u8]| b",;|:".contains(&pair[0]) && pair[1] != b' ';
        all_known &= labels.iter().any(|label| label.text().as_bytes() == line);
        all_phrases &= line.len() <= 80
            && line.iter().any(u8::is_ascii_alphabetic)
            && line
                .split(|&byte| byte == b' ')
                .filter(|word| word.iter().any(u8::is_ascii_digit))
                .count()
                < 2
            && !(line.contains(&b'\t') || line.windows(2).any(is_tight));
        if all_phrases {
            seen.insert(line.to_vec());
        }
        count += 1;
    }
    Ok(count > 0 && (all_known || all_phrases && 2 * seen.len() <= count))
}
