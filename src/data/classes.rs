//! Class labels, and which rows have them.

use std::collections::HashMap;
use std::fmt;

use crate::error::{Error, Result};
use crate::limits;

/// The name of a class, as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    text: String,
    number: Option<f64>,
}

impl Label {
    /// A label from its text, which may spell a number.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        Self { text, number }
    }

    /// A label that is a finite number.
    pub fn from_number(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        let number = number + 0.0;
        // The same text, and a good part of a tiny fit's time saved.
        let whole = Some(number as i32).filter(|&whole| f64::from(whole) == number);
        let text = whole
            .map_or_else(|| number.to_string(), |whole| itoa::Buffer::new().format(whole).into());
        Self { text, number: Some(number) }
    }

    /// The label as written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The label's value, if it spells a finite number.
    pub fn number(&self) -> Option<f64> {
        self.number
    }

    /// Whether both name one class, as `+1` and `1.0` do.
    pub fn same_class(&self, other: &Label) -> bool {
        self.identity() == other.identity()
    }

    fn identity(&self) -> Identity<'_> {
        // Past 2^53 different whole numbers, such as long ids, share one f64.
        const EXACT: f64 = (1u64 << 53) as f64;
        match self.number {
            Some(number) if number.abs() < EXACT => Identity::Number((number + 0.0).to_bits()),
            _ => Identity::Text(&self.text),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Number(u64),
    Text(&'a str),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// The classes of a data set in order, and each row's place in that order.
#[derive(Clone, Debug, PartialEq)]
pub struct Classes {
    labels: Vec<Label>,
    of_rows: Vec<u32>,
}

impl Classes {
    /// Classes in the given order; row `i` has `labels[of_rows[i]]`.
    pub fn new(labels: Vec<Label>, of_rows: Vec<u32>) -> Result<Self> {
        check_count(labels.len())?;
        if let Some(label) = labels.iter().find(|l| l.number.is_some_and(|n| !n.is_finite())) {
            return Err(Error::data(format!("the label {label} is not a finite number")));
        } else if let Some(row) = of_rows.iter().position(|&c| c as usize >= labels.len()) {
            return Err(Error::data(format!("row {row} has no known class")));
        }
        Ok(Self { labels, of_rows })
    }

    /// One finite number per row. Classes are sorted by value.
    pub fn from_numbers(numbers: &[f64]) -> Result<Self> {
        if let Some(row) = numbers.iter().position(|number| !number.is_finite()) {
            return Err(Error::data(format!("the label of row {row} is not a finite number")));
        }
        let mut seen: Vec<f64> = Vec::new();
        let place = |seen: &[f64], number: f64| seen.partition_point(|&other| other < number);
        for &number in numbers {
            let at = place(&seen, number);
            if seen.get(at) != Some(&number) {
                seen.insert(at, number);
                check_count(seen.len())?;
            }
        }
        Ok(Self {
            of_rows: numbers.iter().map(|&n| place(&seen, n) as u32).collect(),
            labels: seen.into_iter().map(Label::from_number).collect(),
        })
    }

    /// One text per row. See [`Classes::sorted`] for the order.
    pub fn from_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut labels = Vec::new();
        let mut places = HashMap::new();
        let of_rows = texts.into_iter().map(|text| {
            *places.entry(text).or_insert_with(|| {
                labels.push(Label::new(text));
                labels.len() as u32 - 1
            })
        });
        let of_rows = of_rows.collect();
        Self::sorted(labels, of_rows)
    }

    /// Like [`Classes::new`], but spellings of one number become one class, named by the first,
    /// and classes are sorted: by value if all are numbers, else as text.
    pub fn sorted(spellings: Vec<Label>, mut of_rows: Vec<u32>) -> Result<Self> {
        let mut first = HashMap::new();
        for label in &spellings {
            first.entry(label.identity()).or_insert(label);
        }
        let mut labels: Vec<Label> = first.into_values().cloned().collect();
        labels.sort_by(|a, b| a.text.cmp(&b.text));
        if labels.iter().all(|label| label.number.is_some()) {
            let value = |label: &Label| label.number.unwrap_or_default();
            labels.sort_by(|a, b| value(a).total_cmp(&value(b)));
        }
        let places: HashMap<_, _> = labels.iter().map(Label::identity).zip(0u32..).collect();
        let renumbered: Vec<u32> = spellings.iter().map(|s| places[&s.identity()]).collect();
        for class in &mut of_rows {
            *class = renumbered.get(*class as usize).map_or(u32::MAX, |&c| c);
        }
        Self::new(labels, of_rows)
    }

    /// The classes, in order.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Each row's index into [`Classes::labels`].
    pub fn of_rows(&self) -> &[u32] {
        &self.of_rows
    }
}

fn check_count(classes: usize) -> Result<()> {
    if classes > limits::CLASSES {
        return Err(too_many_classes());
    }
    Ok(())
}

pub(crate) fn too_many_classes() -> Error {
    Error::Limit(format!(
        "there are more than {} different labels, the limit on classes; \
         if they are measurements, train a regression",
        limits::CLASSES
    ))
}
