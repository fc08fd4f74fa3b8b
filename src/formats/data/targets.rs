//! Gathering the labels of the rows.

use std::collections::HashMap;

use super::number::{self, Notation, Spelled, marks_missing};
use super::{Labels, Purpose};
use crate::formats::lines::Lines;
use crate::formats::quoted;
use crate::{Classes, Error, Label, Result, Targets, limits};

/// The labels read so far.
pub(super) struct Gathered {
    kind: Labels,
    trains: bool,
    notation: Notation,
    numbers: Vec<f64>,
    /// Optional labels are given up at the first that is not a number.
    given_up: bool,
    places: HashMap<Box<[u8]>, u32>,
    spellings: Vec<Label>,
    of_rows: Vec<u32>,
    /// The spellings that are no labels if all others turn out to be numbers, and the first's error.
    doubted: Vec<u32>,
    doubt: Option<Error>,
}

impl Gathered {
    pub fn new(purpose: Purpose, notation: Notation) -> Self {
        Self {
            kind: purpose.labels,
            trains: purpose.model.is_none(),
            notation,
            numbers: Vec::new(),
            given_up: false,
            places: HashMap::new(),
            spellings: Vec::new(),
            of_rows: Vec::new(),
            doubted: Vec::new(),
            doubt: None,
        }
    }

    /// Adds the label of the current line, whose column `place` describes.
    #[inline]
    pub fn push(&mut self, cell: &[u8], lines: &Lines, place: impl Fn() -> String) -> Result<()> {
        let fault = |cause: String| lines.fault(format!(", {} {cause}", place()));
        if self.kind == Labels::Classes {
            let class = match self.places.get(cell) {
                Some(&class) => class,
                None => self.add_spelling(cell, &fault)?,
            };
            limits::reserve(&mut self.of_rows, 1)?;
            self.of_rows.push(class);
        } else if !self.given_up {
            limits::reserve(&mut self.numbers, 1)?;
            match self.notation.read(cell) {
                Spelled::Number(number) => self.numbers.push(number),
                _ if self.kind == Labels::Optional => self.given_up = true,
                other => return Err(fault(number::fault(other, cell))),
            }
        }
        Ok(())
    }

    #[cold]
    fn add_spelling(&mut self, cell: &[u8], fault: &dyn Fn(String) -> Error) -> Result<u32> {
        const LONGEST: usize = limits::LABEL_BYTES;
        let Ok(text) = str::from_utf8(cell) else {
            let cause = format!("is not UTF-8 text: {}; save the file as UTF-8", quoted(cell));
            return Err(fault(cause));
        };
        if text.len() > LONGEST || text.contains(['\n', '\r', '\0']) {
            return Err(fault(format!(
                "is not a label, which is one line of at most {LONGEST} bytes: {}",
                quoted(cell)
            )));
        }
        let is_respelled = text.starts_with('−') || text.contains(',') && self.notation.commas;
        let label = match self.notation.read(cell) {
            Spelled::Empty => return Err(fault(number::fault(Spelled::Empty, cell))),
            Spelled::Number(number) if is_respelled => Label::from_number(number),
            // A no-break space looks like any other, and must not make a class of its own.
            _ => Label::new(text.trim().replace('\u{a0}', " ")),
        };
        if self.trains && is_gap(&label) {
            let cause = format!("has no label: {} is not a finite number", quoted(cell));
            self.doubted.push(self.spellings.len() as u32);
            self.doubt.get_or_insert(fault(cause));
        }
        // Several spellings may name one class, but not endlessly many.
        if self.spellings.len() > 4 * limits::CLASSES {
            return Err(crate::data::too_many_classes());
        }
        if self.spellings.len() % 64 == 63 {
            limits::check_spare(128 * self.spellings.len())?;
        }
        self.places.insert(cell.into(), self.spellings.len() as u32);
        self.spellings.push(label);
        Ok(self.spellings.len() as u32 - 1)
    }

    /// Notes that the latest label stood alone on its line, where a new word may be a title.
    pub fn note_bare(&mut self, lines: &Lines) {
        if let Some(&class) = self.of_rows.last().filter(|_| self.trains)
            && let [label] = &self.spellings[class as usize..]
            && label.number().is_none()
            && self.doubted.last() != Some(&class)
        {
            let word = quoted(label.text());
            let cause = format!(" holds only {word}, but the other labels are numbers");
            self.doubted.push(class);
            self.doubt.get_or_insert(lines.fault(cause));
        }
    }

    /// The labels since the last call.
    pub fn take(&mut self) -> Result<Targets<'static>> {
        let numbers = std::mem::take(&mut self.numbers);
        if !self.given_up && !numbers.is_empty() {
            return Ok(Targets::Numbers(numbers.into()));
        } else if self.of_rows.is_empty() {
            return Ok(Targets::None);
        }
        let is_trusted = |(class, _): &(u32, _)| self.doubted.binary_search(class).is_err();
        let mut others = (0..).zip(&self.spellings).filter(is_trusted).peekable();
        if others.peek().is_some()
            && others.all(|(_, label)| label.number().is_some())
            && let Some(doubt) = self.doubt.take()
        {
            return Err(doubt);
        }
        // Sorting copies the labels twice.
        limits::check_spare(self.spellings.iter().map(|s| 256 + 2 * s.text().len()).sum())?;
        let of_rows = std::mem::take(&mut self.of_rows);
        Classes::sorted(self.spellings.clone(), of_rows).map(Targets::Classes)
    }
}

/// Whether a label would be a gap in a column of numbers. "none" beside 1 and 2 is a class.
fn is_gap(label: &Label) -> bool {
    let text = label.text();
    marks_missing(text.as_bytes()) && !text.eq_ignore_ascii_case("none")
        || text.parse::<f64>().is_ok_and(|number| !number.is_finite())
}
