//! What marks a missing value, and whether one is welcome.

use crate::error::{Error, Result};
use crate::formats::number::{self, Notation, Spelled};
use crate::formats::place::Place;

#[derive(Clone, Default)]
pub struct Gaps {
    pub are_filled: bool,
    /// What replaces the usual marks.
    pub marks: Option<Vec<String>>,
    /// The marks that are numbers, such as -999, which have many spellings.
    numbers: Vec<f64>,
}

impl Gaps {
    pub fn new(are_filled: bool, marks: Option<Vec<String>>) -> Self {
        let number = |mark: &String| mark.parse().ok().filter(|number: &f64| number.is_finite());
        Self { are_filled, numbers: marks.iter().flatten().filter_map(number).collect(), marks }
    }

    /// Whether `cell` is a gap.
    #[inline]
    pub fn include(&self, cell: &[u8], notation: Notation) -> bool {
        let Some(marks) = &self.marks else {
            // Not "Na" or "Nan", which are names.
            return matches!(cell, b"" | b"?" | b"NA" | b"na" | b"N/A" | b"n/a" | b"#N/A")
                || matches!(cell, b"NaN" | b"nan" | b"NAN" | b"null" | b"NULL" | b"Null");
        };
        let is_marked =
            |spelled| matches!(spelled, Spelled::Number(n) if self.numbers.contains(&n));
        cell.is_empty()
            || marks.iter().any(|mark| mark.as_bytes() == cell)
            || self.has_numbers() && is_marked(notation.read(cell))
    }

    /// Whether a cell that is a number may be a gap.
    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// What stands for the gap `cell` in a record, unless gaps are refused.
    #[inline]
    pub fn admit(&self, cell: &[u8], place: Place) -> Result<f64> {
        if self.are_filled { Ok(f64::NAN) } else { Err(refusal(cell, place)) }
    }
}

#[cold]
fn refusal(cell: &[u8], place: Place) -> Error {
    let cause = match Notation::default().read(cell) {
        spelled @ (Spelled::Empty | Spelled::NotFinite) => number::fault(spelled, cell),
        _ => format!("has no value: {}", crate::formats::quoted(cell)),
    };
    place.fault(cause).settled_by(&["missing"])
}
