//! One row of a table, split into cells.

use crate::control::Control;
use crate::error::{Error, Result};
use crate::formats::lines::Lines;
use crate::formats::place::Place;
use crate::limits;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// Whether `byte` is white space around a cell.
#[inline(always)]
pub(super) fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' || byte == b'\t' && delimiter != b'\t'
}

#[inline(always)]
pub(super) fn ends_cell(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || delimiter == SPACES && byte == b'\t'
}

/// Whether a line starts with `# `, as comments and some headers and ids do.
pub(super) fn is_hashed(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"# ")
}

/// A row's cells, without their quotes and the white space around them.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// The number of the line that it starts on.
    pub line: usize,
    text: Vec<u8>,
    cells: Vec<(u32, u32)>,
}

impl Record {
    /// Splits the current line, and any that a quoted cell runs on to. False if it holds no row.
    pub fn split(&mut self, lines: &mut Lines, delimiter: u8, control: &Control) -> Result<bool> {
        if super::is_remark(lines.text().trim_ascii_start()) {
            return Ok(false);
        }
        self.split_cells(lines, delimiter, control)
    }

    /// Splits the current line alone, if it starts with `# ` and could be a row.
    pub fn split_hashed(&mut self, lines: &mut Lines, delimiter: u8) -> Result<bool> {
        if !is_hashed(lines.text()) {
            return Ok(false);
        }
        match self.split_cells(lines, delimiter, &Control::default()) {
            Err(Error::Data(_) | Error::Limit(_)) => Ok(false),
            outcome => outcome,
        }
    }

    fn split_cells(&mut self, lines: &mut Lines, delimiter: u8, control: &Control) -> Result<bool> {
        self.line = lines.number();
        self.text.clear();
        self.cells.clear();
        self.copy_rest(lines)?;
        let (is_padding, ends_cell) =
            (|byte| is_padding(byte, delimiter), |byte| ends_cell(byte, delimiter));
        let mut at = 0;
        while at <= self.text.len() {
            at = self.skip(at, is_padding);
            if delimiter == SPACES && at == self.text.len() {
                break;
            }
            let (mut start, mut end) = (at, None);
            if self.text.get(at) == Some(&b'"') {
                let close = self.closing_quote(lines, at + 1, control)?;
                let after = self.skip(close + 1, |byte| is_padding(byte) && !ends_cell(byte));
                if self.text.get(after).is_none_or(|&byte| ends_cell(byte)) {
                    (start, end, at) = (at + 1, Some(self.unescape(at + 1, close)), after);
                } else if memchr::memchr2(b'\n', b'\r', &self.text[at..close]).is_some() {
                    return Err(self.unclosed());
                }
            }
            let end = end.unwrap_or_else(|| {
                at = self.skip(at, |byte| !ends_cell(byte));
                at
            });
            if self.cells.len() == limits::COLUMNS {
                return Err(Error::Limit(format!(
                    "line {} has more columns than a table's limit of {}",
                    self.line,
                    limits::COLUMNS
                )));
            }
            limits::reserve(&mut self.cells, 1)?;
            self.cells.push((start as u32, end as u32));
            at += 1;
        }
        Ok(self.filled() > 0)
    }

    fn copy_rest(&mut self, lines: &Lines) -> Result<()> {
        let rest = &lines.text()[self.text.len()..];
        limits::reserve(&mut self.text, rest.len())?;
        self.text.extend_from_slice(rest);
        Ok(())
    }

    #[inline]
    fn skip(&self, from: usize, skips: impl Fn(u8) -> bool) -> usize {
        from + self.text[from..].iter().take_while(|&&b| skips(b)).count()
    }

    fn closing_quote(
        &mut self,
        lines: &mut Lines,
        from: usize,
        control: &Control,
    ) -> Result<usize> {
        let mut at = from;
        loop {
            at = self.skip(at, |byte| byte != b'"');
            match self.text[at..] {
                [b'"', b'"', ..] => at += 2,
                [_, ..] => return Ok(at),
                [] if is_hashed(&self.text) => return Err(self.unclosed()),
                [] => match lines.extend(control) {
                    Ok(true) => self.copy_rest(lines)?,
                    Ok(false) | Err(Error::Limit(_)) => return Err(self.unclosed()),
                    Err(other) => return Err(other),
                },
            }
        }
    }

    fn unclosed(&self) -> Error {
        Place::column(self.len(), "").on(self.line).fault("opens a quote that is not closed")
    }

    /// Turns each `""` between `start` and `end` into `"`, and returns the new end.
    fn unescape(&mut self, start: usize, end: usize) -> usize {
        let (mut from, mut to) = (start, start);
        while from < end {
            self.text[to] = self.text[from];
            from += if self.text[from] == b'"' { 2 } else { 1 };
            to += 1;
        }
        to
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells up to the last that is not empty.
    #[inline]
    pub fn filled(&self) -> usize {
        let last = (0..self.len()).rfind(|&column| !self.cell(column).is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// A cell; empty past the end.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        let (start, end) = self.cells.get(column).copied().unwrap_or_default();
        self.text[start as usize..end as usize].trim_ascii()
    }

    /// The cells up to the last that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.filled()).map(|column| self.cell(column))
    }

    /// Whether it would be a comment, if it does not fit the table.
    pub fn starts_with_hash(&self) -> bool {
        self.text.starts_with(b"#") || is_hashed(&self.text)
    }

    pub fn starts_with_quote(&self) -> bool {
        self.text.starts_with(b"\"")
    }

    /// Whether a cell after the first has no quotes.
    pub fn has_bare_cell(&self) -> bool {
        self.cells.iter().skip(1).any(|&(start, _)| self.text[start as usize - 1] != b'"')
    }

    /// Whether it has `width` cells, apart from empty ones at the end.
    pub fn fits(&self, width: usize) -> bool {
        (self.filled()..=self.len()).contains(&width)
    }

    /// The bytes that it takes in the file.
    pub fn size(&self) -> usize {
        self.text.len() + 1
    }
}
