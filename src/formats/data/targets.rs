//! Gathering the labels of the rows.

use std::collections::HashMap;

use super::{Labels, Purpose};
use crate::data::{Case, Classes, Dataset, Label, Rows, Targets, canonical, compare_caseless};
use crate::error::{Error, Result};
use crate::formats::number::{self, Spelled, marks_missing};
use crate::formats::place::Place;
use crate::formats::preparation::{Rules, case_clash};
use crate::formats::quoted;
use crate::limits;

/// The labels read so far.
pub(super) struct Gathered {
    kind: Labels,
    trains: bool,
    rules: Rules,
    numbers: Vec<f64>,
    /// Optional labels are given up at the first that is not a number.
    given_up: bool,
    places: HashMap<Box<[u8]>, u32>,
    spellings: Vec<Label>,
    of_rows: Vec<u32>,
    /// The spellings that are no labels if all others turn out to be numbers, and the first's error.
    doubted: Vec<u32>,
    doubt: Option<Error>,
    /// The classes that are words, by their canonical text in caseless order. A model's come first.
    words: Vec<(String, Label)>,
    case_clash: Option<Error>,
    /// The rows of this batch that have no label, if they are kept.
    unlabelled: Vec<u32>,
    has_had_any: bool,
}

impl Gathered {
    pub fn new(purpose: Purpose, rules: Rules) -> Result<Self> {
        let classes = purpose.model.map_or(&[][..], |model| model.classes());
        limits::check_spare(classes.iter().map(|class| 128 + 2 * class.text().len()).sum())?;
        let word = |class: &Label| (canonical(class.text()).into_owned(), class.clone());
        let mut words = Vec::from_iter(classes.iter().filter(|c| c.number().is_none()).map(word));
        words.sort_by(|a, b| compare_caseless(&a.0, &b.0));
        Ok(Self {
            kind: purpose.labels,
            trains: purpose.model.is_none(),
            rules,
            numbers: Vec::new(),
            given_up: false,
            places: HashMap::new(),
            spellings: Vec::new(),
            of_rows: Vec::new(),
            doubted: Vec::new(),
            doubt: None,
            words,
            case_clash: None,
            unlabelled: Vec::new(),
            has_had_any: false,
        })
    }

    /// Whether a row without a label is of no use.
    pub fn are_needed(&self) -> bool {
        self.trains && self.kind != Labels::Optional
    }

    pub fn has_had_any(&self) -> bool {
        self.has_had_any
    }

    /// [`Gathered::push`] for a table's cell, unless it is a gap. Returns whether it is a label.
    #[inline]
    pub fn offer<'p>(
        &mut self,
        cell: &[u8],
        column: impl Fn() -> Place<'p>,
        line: usize,
    ) -> Result<bool> {
        let Rules { gaps, notation, .. } = &self.rules;
        let is_gap = match self.trains {
            true => gaps.are_filled && gaps.include(cell, *notation),
            // Labels left to be filled in are no labels.
            false => {
                (gaps.include(cell, *notation) || marks_missing(cell))
                    && !self.words.iter().any(|word| word.0.as_bytes() == cell)
            }
        };
        if !is_gap {
            self.push(cell, || column().on(line))?;
        } else if !self.are_needed() {
            let row = self.numbers.len() + self.of_rows.len() + self.unlabelled.len();
            limits::reserve(&mut self.unlabelled, 1)?;
            self.unlabelled.push(row as u32);
        }
        Ok(!is_gap)
    }

    /// Adds a row's label.
    #[inline]
    pub fn push<'p>(&mut self, cell: &[u8], place: impl Fn() -> Place<'p>) -> Result<()> {
        if self.kind == Labels::Classes {
            let class = match self.places.get(cell) {
                Some(&class) => class,
                None => self.add_spelling(cell, place())?,
            };
            limits::reserve(&mut self.of_rows, 1)?;
            self.of_rows.push(class);
        } else if !self.given_up {
            limits::reserve(&mut self.numbers, 1)?;
            match self.rules.notation.read(cell) {
                Spelled::Number(number) => self.numbers.push(number),
                _ if self.kind == Labels::Optional => self.given_up = true,
                other => return Err(place().fault(number::fault(other, cell))),
            }
        }
        Ok(())
    }

    #[cold]
    fn add_spelling(&mut self, cell: &[u8], place: Place) -> Result<u32> {
        const LONGEST: usize = limits::LABEL_BYTES;
        let Ok(text) = str::from_utf8(cell) else {
            let cause = format!("is not UTF-8 text: {}; save the file as UTF-8", quoted(cell));
            return Err(place.fault(cause));
        };
        if text.len() > LONGEST || text.contains(['\n', '\r', '\0']) {
            return Err(place.fault(format!(
                "is not a label, which is one line of at most {LONGEST} bytes: {}",
                quoted(cell)
            )));
        }
        let notation = self.rules.notation;
        let is_respelled = text.starts_with('−')
            || text.contains(',') && notation.commas
            || text.contains(number::GROUPING_SPACES);
        let mut label = match notation.read(cell) {
            Spelled::Empty => return Err(place.fault(number::fault(Spelled::Empty, cell))),
            Spelled::Number(number) if is_respelled => Label::from_number(number),
            // A no-break space looks like any other, and must not make a class of its own.
            _ => Label::new(text.trim().replace('\u{a0}', " ")),
        };
        if self.trains && is_gap(&label) {
            let cause = format!("has no label: {} is not a finite number", quoted(cell));
            self.doubted.push(self.spellings.len() as u32);
            self.doubt.get_or_insert(place.fault(cause));
        }
        // Several spellings may name one class, but not endlessly many.
        if self.spellings.len() > 4 * limits::CLASSES {
            return Err(crate::data::too_many_classes());
        }
        if self.spellings.len() % 64 == 63 {
            limits::check_spare(256 * self.spellings.len())?;
        }
        if label.number().is_none() {
            label = self.class_of(label, place);
        }
        self.places.insert(cell.into(), self.spellings.len() as u32);
        self.spellings.push(label);
        Ok(self.spellings.len() as u32 - 1)
    }

    /// The class that a word is another spelling of, or else the word.
    fn class_of(&mut self, word: Label, place: Place) -> Label {
        let text = canonical(word.text()).into_owned();
        let first = self.words.partition_point(|known| compare_caseless(&known.0, &text).is_lt());
        let alike =
            self.words[first..].iter().take_while(|k| compare_caseless(&k.0, &text).is_eq());
        match (alike.clone().find(|known| known.0 == text), alike.clone().next(), self.rules.case) {
            (Some(known), ..) | (_, Some(known), Some(Case::Same)) => return known.1.clone(),
            (_, Some(known), None) => {
                self.case_clash.get_or_insert_with(|| case_clash(place, &text, &known.0));
            }
            _ => {}
        }
        self.words.insert(first, (text, word.clone()));
        word
    }

    /// The error, if two labels differ only in letter case and nothing says what they are.
    pub fn take_case_clash(&mut self) -> Option<Error> {
        self.case_clash.take()
    }

    /// Notes that the latest label stood alone on its line, where a new word may be a title.
    pub fn note_bare(&mut self, line: usize) {
        if let Some(&class) = self.of_rows.last().filter(|_| self.trains)
            && let [label] = &self.spellings[class as usize..]
            && label.number().is_none()
            && self.doubted.last() != Some(&class)
        {
            let word = quoted(label.text());
            let cause = format!("holds only {word}, but the other labels are numbers");
            self.doubted.push(class);
            self.doubt.get_or_insert(Place::line(line).fault(cause));
        }
    }

    /// `rows` with the labels since the last call.
    pub fn take(&mut self, rows: Rows<'static>) -> Result<Dataset<'static>> {
        self.take_case_clash().map_or(Ok(()), Err)?;
        let (targets, unlabelled) = (self.take_targets()?, std::mem::take(&mut self.unlabelled));
        let has_any = !matches!(targets, Targets::None);
        self.has_had_any |= has_any;
        if unlabelled.is_empty() || !has_any {
            return Dataset::with_targets(rows, targets);
        }
        let labelled = (0..rows.len() as u32).filter(|row| unlabelled.binary_search(row).is_err());
        let labelled = limits::collect(rows.len(), labelled)?;
        Ok(Dataset::partly_labelled(rows, labelled, targets))
    }

    fn take_targets(&mut self) -> Result<Targets<'static>> {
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
