//! The quick way through a table's usual row: numbers are parsed where they stand, and the cells
//! are found on the way. Any other row is left to [`Record`](super::record::Record).

use std::ops::Range;

use super::layout::Layout;
use super::record::{SPACES, ends_cell, is_padding};
use super::role::Role;
use crate::error::Result;
use crate::formats::decimal::leading_number;
use crate::formats::number::{Notation, Spelled};
use crate::limits;

pub(super) struct PlainRows {
    delimiter: u8,
    notation: Notation,
    /// Whether a number can be parsed before its cell is known, as it cannot among mixed marks.
    is_direct: bool,
    /// With decimal commas, a copy of the line in which they have traded places with points.
    swapped: Option<Vec<u8>>,
    /// The columns that are not taken as numbers, and where their cells are.
    others: Vec<(usize, Range<usize>)>,
}

impl PlainRows {
    pub fn new(layout: &Layout) -> Result<Self> {
        let Layout { delimiter, notation, width, .. } = *layout;
        let is_direct = !(notation.commas && (notation.points || delimiter == b','));
        Ok(Self {
            delimiter,
            notation,
            is_direct,
            swapped: (is_direct && notation.commas).then(Vec::new),
            others: limits::collect(width, [])?,
        })
    }

    /// Puts the numbers in `row` and returns the other cells, if `line` is a usual row.
    #[inline]
    pub fn read(
        &mut self,
        line: &[u8],
        roles: &[Role],
        row: &mut [f64],
    ) -> Option<&[(usize, Range<usize>)]> {
        if super::is_remark(line.trim_ascii_start()) {
            return None;
        }
        let delimiter = self.delimiter;
        let text = match &mut self.swapped {
            None => line,
            Some(copy) => {
                let swap = |&byte: &u8| byte ^ (u8::from(byte | 2 == b'.') * (b',' ^ b'.'));
                copy.clear();
                copy.try_reserve(line.len()).ok()?;
                copy.extend(line.iter().map(swap));
                copy
            }
        };
        let (is_padding, ends_cell) =
            (|byte| is_padding(byte, delimiter), |byte| ends_cell(byte, delimiter));
        let (mut rest, mut is_open) = (text, true);
        self.others.clear();
        for (column, role) in roles.iter().enumerate() {
            while let [byte, after @ ..] = rest
                && is_padding(*byte)
            {
                rest = after;
            }
            if !is_open || delimiter == SPACES && rest.is_empty() {
                return None;
            }
            let is_quoted = rest.first() == Some(&b'"');
            rest = &rest[usize::from(is_quoted)..];
            let ends = |&byte: &u8| {
                if is_quoted { byte == b'"' } else { ends_cell(byte) }
            };
            let length = if let Role::Feature(feature) = *role
                && self.is_direct
                && !rest.first().is_some_and(u8::is_ascii_alphabetic)
                && let Some((number, length)) = leading_number(rest)
                && rest.get(length).is_none_or(ends)
            {
                row[feature as usize] = number;
                length
            } else {
                let start = line.len() - rest.len();
                let cell = start..start + rest.iter().position(ends).unwrap_or(rest.len());
                let spelled = || self.notation.read(line[cell.clone()].trim_ascii());
                match *role {
                    Role::Feature(feature) if !is_word(&line[cell.clone()]) => match spelled() {
                        Spelled::Number(number) => row[feature as usize] = number,
                        _ => self.others.push((column, cell.clone())),
                    },
                    Role::Blank if !cell.is_empty() => return None,
                    Role::Blank | Role::Ignored => {}
                    _ => self.others.push((column, cell.clone())),
                }
                cell.len()
            };
            rest = &rest[length..];
            if is_quoted {
                rest = rest.strip_prefix(b"\"")?;
            }
            match rest {
                [] => is_open = false,
                [byte, after @ ..] if ends_cell(*byte) => rest = after,
                _ => return None,
            }
        }
        let is_empty = |&byte: &u8| byte == delimiter || is_padding(byte);
        // Bare delimiters are no row.
        let is_bare = line.iter().all(|byte| is_empty(byte) || *byte == b'"');
        (!is_bare && rest.iter().all(is_empty)).then_some(&self.others)
    }
}

/// Whether a cell is text at a glance. Only `true` and `false` are numbers that start with a letter.
#[inline]
fn is_word(cell: &[u8]) -> bool {
    cell.first().is_some_and(|first| {
        first.is_ascii_alphabetic() && (cell.len() < 4 || !b"tTfF".contains(first))
    })
}
