//! The `index:value` entries of LIBSVM's data files and model files.

use super::decimal::leading_number;
use super::lines::Lines;
use super::place::Place;
use super::quoted;
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::limits;

/// Sparse rows as they are read, with the file's own indices.
pub(super) struct Entries {
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    uses_zero: bool,
    greatest: u32,
}

impl Entries {
    pub fn new() -> Self {
        Self {
            starts: vec![0],
            indices: Vec::new(),
            values: Vec::new(),
            uses_zero: false,
            greatest: 0,
        }
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn stored_values(&self) -> usize {
        self.values.len()
    }

    /// Whether any row has index 0.
    pub fn uses_zero(&self) -> bool {
        self.uses_zero
    }

    pub fn greatest(&self) -> usize {
        self.greatest as usize
    }

    /// The index of each value that is not zero.
    pub fn used_indices(&self) -> impl Iterator<Item = usize> {
        let entries = self.indices.iter().zip(&self.values);
        entries.filter(|entry| *entry.1 != 0.0).map(|entry| *entry.0 as usize)
    }

    /// Adds the row that `text`, the rest of the current line, spells up to any comment.
    pub fn push(&mut self, mut text: &[u8], lines: &Lines) -> Result<()> {
        let start = self.values.len();
        // An entry takes at least four bytes, with its space.
        limits::reserve(&mut self.indices, text.len() / 4 + 1)?;
        limits::reserve(&mut self.values, text.len() / 4 + 1)?;
        limits::reserve(&mut self.starts, 1)?;
        loop {
            text = text.trim_ascii_start();
            if let Some((index, value, rest)) = entry(text) {
                self.indices.push(index);
                self.values.push(value);
                text = rest;
            } else if text.starts_with(b"qid:") {
                text = split_field(text).1;
            } else if text.first().is_none_or(|&byte| byte == b'#') {
                break;
            } else {
                return Err(entry_fault(text, lines));
            }
        }
        if !self.indices[start..].is_sorted_by(|a, b| a < b) {
            self.sort_from(start, lines)?;
        }
        let row = &self.indices[start..];
        self.uses_zero |= row.first() == Some(&0);
        self.greatest = self.greatest.max(row.last().copied().unwrap_or(0));
        self.starts.push(self.values.len());
        Ok(())
    }

    fn sort_from(&mut self, start: usize, lines: &Lines) -> Result<()> {
        let mut row = Vec::new();
        limits::reserve(&mut row, self.values.len() - start)?;
        row.extend(self.indices.drain(start..).zip(self.values.drain(start..)));
        row.sort_unstable_by_key(|entry| entry.0);
        if let Some(pair) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(lines.fault(format!("repeats index {}", pair[0].0)));
        }
        self.indices.extend(row.iter().map(|entry| entry.0));
        self.values.extend(row.iter().map(|entry| entry.1));
        Ok(())
    }

    /// The rows, at least `width` wide. Unless `zero_based`, index `j` is column `j - 1`, and index
    /// 0 gets a column of its own after all others.
    pub fn into_rows(mut self, zero_based: bool, width: usize) -> Result<Rows<'static>> {
        let mut width = width.max(self.greatest as usize + usize::from(zero_based));
        if !zero_based {
            if self.uses_zero {
                self.move_zero_to(width as u32 + 1);
                width += 1;
            }
            self.indices.iter_mut().for_each(|index| *index -= 1);
        }
        self.indices.shrink_to_fit();
        self.values.shrink_to_fit();
        Rows::sparse(self.starts, self.indices, self.values, width)
    }

    fn move_zero_to(&mut self, index: u32) {
        for range in self.starts.windows(2).map(|pair| pair[0]..pair[1]) {
            if let [first @ 0, ..] = &mut self.indices[range.clone()] {
                *first = index;
                self.indices[range.clone()].rotate_left(1);
                self.values[range].rotate_left(1);
            }
        }
    }
}

/// The first field of `text`, and what follows it.
#[inline]
pub(super) fn split_field(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let end = text.iter().position(u8::is_ascii_whitespace);
    text.split_at(end.unwrap_or(text.len()))
}

/// The fields of `text`, between white space.
pub(super) fn fields(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    (text.split(u8::is_ascii_whitespace)).filter(|field| !field.is_empty())
}

/// The column that a precomputed kernel's field `0:serial` names.
pub(super) fn own_column(field: &[u8], lines: &Lines) -> Result<u32> {
    match entry(field) {
        Some((0, serial, _)) if serial.fract() == 0.0 && serial >= 1.0 && serial < LIMIT as f64 => {
            Ok(serial as u32 - 1)
        }
        _ => Err(lines.fault(format!(
            "has {} where a precomputed kernel needs 0:N, with the row's serial number from 1",
            quoted(field)
        ))),
    }
}

const LIMIT: u64 = limits::FEATURES as u64;

/// The sound entry at the start of `text`, and what follows it.
#[inline(always)]
fn entry(text: &[u8]) -> Option<(u32, f64, &[u8])> {
    let (mut index, mut rest) = (0, text);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        index = index * 10 + u64::from(digit - b'0');
        if index >= LIMIT {
            return None;
        }
        rest = after;
    }
    let number = rest.strip_prefix(b":").filter(|_| rest.len() < text.len())?;
    let (value, length) = leading_number(number)?;
    let rest = &number[length..];
    let ends = (rest.first()).is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'#');
    ends.then_some((index as u32, value, rest))
}

/// Why the field at the start of `text`, the rest of the current line, is not an entry.
#[cold]
fn entry_fault(text: &[u8], lines: &Lines) -> Error {
    let line = lines.text();
    let column = fields(&line[..line.len() - text.len()]).count();
    let field = split_field(text).0;
    let spelled = String::from_utf8_lossy(&field[..field.len().min(limits::LABEL_BYTES)]);
    let parts = spelled.split_once(':');
    let is_index = |index: &str| !index.is_empty() && index.bytes().all(|b| b.is_ascii_digit());
    let cause = match parts.filter(|(index, _)| is_index(index)) {
        None => "is not index:value, with a whole index of 0 or more".into(),
        Some((index, _)) if !index.parse().is_ok_and(|index: u64| index < LIMIT) => {
            format!("has an index too large (the limit is {})", LIMIT - 1)
        }
        Some((index, "")) => format!("(index {index}) has no value"),
        Some((index, value)) if value.parse::<f64>().is_ok() => {
            format!("(index {index}) is not a finite number")
        }
        Some((index, _)) => format!("(index {index}) is not a number"),
    };
    Place::column(column, "").on(lines.number()).fault(format!("{cause}: {}", quoted(field)))
}
