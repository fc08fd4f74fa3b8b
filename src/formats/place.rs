//! Errors that say where in a file they are, and which options could settle them.

use std::fmt::{self, Display};

use super::shown;
use crate::error::Error;

/// A line, a column, or both. It reads as "line 8, column 2 (mass)".
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    line: Option<usize>,
    column: Option<usize>,
    name: &'a str,
}

impl<'a> Place<'a> {
    /// A line, from 1.
    pub fn line(line: usize) -> Self {
        Self { line: Some(line), ..Self::default() }
    }

    /// A column, from 0. Its name may be empty.
    pub fn column(column: usize, name: &'a str) -> Self {
        Self { line: None, column: Some(column + 1), name }
    }

    /// The same column on a line.
    pub fn on(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The column's name, or failing that its number.
    pub fn title(self) -> String {
        if self.name.is_empty() { self.to_string() } else { self.name.into() }
    }

    /// An error whose message is this place, followed by `rest`.
    #[cold]
    pub fn fault(self, rest: impl Display) -> Error {
        self.blame(format!("{self} {rest}"))
    }

    /// An error at this place, whose message words the place in its own way.
    #[cold]
    pub fn blame(self, message: impl Into<String>) -> Error {
        Error::data(message).with_fault(|at| (at.line, at.column) = (self.line, self.column))
    }
}

impl Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let column = self.column.map(|column| match self.name {
            "" => format!("column {column}"),
            name => format!("column {column} ({})", shown(name)),
        });
        f.write_str(&Vec::from_iter(line.into_iter().chain(column)).join(", "))
    }
}

impl Error {
    /// Names the fields of [`ReadOptions`](super::ReadOptions) that could settle the error.
    pub(super) fn settled_by(self, options: &[&'static str]) -> Self {
        self.with_fault(|fault| {
            for option in options {
                if !fault.options.contains(option) {
                    fault.options.push(option);
                }
            }
        })
    }

    /// One error for all of `errors`, with the place of the first and the options of each.
    pub(super) fn of_all(mut errors: Vec<Error>) -> Option<Self> {
        const SHOWN: usize = 100;
        if errors.len() < 2 {
            return errors.pop();
        }
        let mut message = format!("{} columns need a decision:", errors.len());
        errors.iter().take(SHOWN).for_each(|error| message += &format!("\n  {error}"));
        message += if errors.len() > SHOWN { "\n  ..." } else { "" };
        let faults = errors.iter().filter_map(Error::fault);
        let options = Vec::from_iter(faults.flat_map(|fault| fault.options.iter().copied()));
        Some(errors.swap_remove(0).with_fault(|fault| fault.message = message).settled_by(&options))
    }
}
