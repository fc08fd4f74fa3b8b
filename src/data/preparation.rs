//! How the columns of a table become features: learnt in training, and kept in the model.

use std::ops::Range;

use super::rows::Rows;
use super::spelling::{Case, canonical, compare_caseless};
use crate::error::{Error, Result};
use crate::limits;

/// How the columns of a table become a model's features.
///
/// A *record* has one value for each of [`Preparation::columns`]: a number, a category's
/// [`code`](Preparation::code), or NaN for a gap. [`Preparation::apply`] turns records into rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preparation {
    /// The columns that are used, in the order of their features.
    pub columns: Vec<Column>,
    /// Whether their names come from a header. If not, they are "column 1" and so on.
    pub has_header: bool,
    /// Whether a gap in a file is filled, and not refused.
    pub fills_gaps: bool,
    /// What marks a gap in a file besides an empty cell, if not the usual marks.
    pub gaps: Option<Vec<String>>,
    /// What spellings are that differ only in letter case. `None` refuses them.
    pub case: Option<Case>,
}

/// One column of a table, and the features that it becomes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// What its values become.
    pub encoding: Encoding,
    /// Whether one more feature follows, which is 1 for a gap. So it is if training met one.
    pub flags_gaps: bool,
}

/// What the values of a [`Column`] become.
#[derive(Clone, Debug, PartialEq)]
pub enum Encoding {
    /// One feature: the number itself.
    Number {
        /// What a gap is filled with.
        median: f64,
    },
    /// A 0/1 feature for each text, in alphabetical order. A text's code is its place, from 0.
    Texts(Vec<String>),
    /// A 0/1 feature for each number, in rising order. A number is its own code.
    Codes(Vec<f64>),
}

impl Column {
    /// The number of its categories, if it has those and not numbers.
    pub fn categories(&self) -> Option<usize> {
        match &self.encoding {
            Encoding::Number { .. } => None,
            Encoding::Texts(texts) => Some(texts.len()),
            Encoding::Codes(codes) => Some(codes.len()),
        }
    }

    /// The number of features that it becomes.
    pub fn features(&self) -> usize {
        self.categories().unwrap_or(1) + usize::from(self.flags_gaps)
    }

    /// `name`, or `name=value` for each category, and then any flag, `name=(missing)`.
    fn feature_names(&self) -> Vec<String> {
        let name = &self.name;
        let mut names = match &self.encoding {
            Encoding::Number { .. } => vec![name.clone()],
            Encoding::Texts(texts) => texts.iter().map(|text| format!("{name}={text}")).collect(),
            Encoding::Codes(codes) => codes.iter().map(|code| format!("{name}={code}")).collect(),
        };
        names.extend(self.flags_gaps.then(|| format!("{name}=(missing)")));
        names
    }

    /// The place among its categories of the one with `code`.
    #[inline]
    pub(crate) fn category(&self, code: f64) -> Option<usize> {
        match &self.encoding {
            Encoding::Number { .. } => None,
            Encoding::Texts(texts) => {
                Some(code as u32 as usize).filter(|&at| at as f64 == code && at < texts.len())
            }
            Encoding::Codes(codes) => codes.binary_search_by(|c| c.total_cmp(&(code + 0.0))).ok(),
        }
    }

    /// The code of `text`; or the category that it differs from only in case, if that is undecided.
    pub(crate) fn code(&self, text: &str, case: Option<Case>) -> std::result::Result<f64, &str> {
        let Encoding::Texts(texts) = &self.encoding else {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            return Ok(number.unwrap_or(Preparation::UNSEEN));
        };
        let text = canonical(text);
        let first = texts.partition_point(|known| compare_caseless(known, &text).is_lt());
        let alike =
            (first..texts.len()).take_while(|&i| compare_caseless(&texts[i], &text).is_eq());
        match (alike.clone().find(|&i| texts[i] == text), alike.clone().next(), case) {
            (Some(place), ..) | (_, Some(place), Some(Case::Same)) => Ok(place as f64),
            (_, Some(place), None) => Err(&texts[place]),
            _ => Ok(Preparation::UNSEEN),
        }
    }

    /// Gives `set` the features of `value`, counted from this column's first. Others are zero.
    #[inline(always)]
    fn encode(&self, value: f64, mut set: impl FnMut(usize, f64)) {
        if let Encoding::Number { median } = self.encoding {
            set(0, if value.is_nan() { median } else { value });
        } else if let Some(category) = self.category(value) {
            set(category, 1.0);
        }
        if value.is_nan() && self.flags_gaps {
            set(self.features() - 1, 1.0);
        }
    }
}

impl Preparation {
    /// The code of a category that training never saw. It sets none of the column's features.
    pub const UNSEEN: f64 = f64::INFINITY;

    /// The number of features that the columns become.
    pub fn features(&self) -> usize {
        self.columns.iter().map(Column::features).sum()
    }

    /// Each column with its features.
    pub fn spans(&self) -> impl Iterator<Item = (&Column, Range<usize>)> + Clone {
        self.columns.iter().scan(0, |end, column| {
            let start = std::mem::replace(end, *end + column.features());
            Some((column, start..*end))
        })
    }

    /// The features that are numbers, in rising order. All others are 0 or 1.
    pub fn numeric_features(&self) -> impl Iterator<Item = usize> {
        self.spans().filter(|(column, _)| column.categories().is_none()).map(|(_, span)| span.start)
    }

    /// Whether each column is one feature, as it stands.
    pub fn is_plain(&self) -> bool {
        self.columns.iter().all(|column| column.categories().is_none() && !column.flags_gaps)
    }

    pub(crate) fn feature_names(&self) -> Result<Vec<String>> {
        let mut names = limits::collect(self.features(), [])?;
        for column in &self.columns {
            if let Encoding::Texts(texts) = &column.encoding {
                limits::check_spare(texts.iter().map(|t| 64 + column.name.len() + t.len()).sum())?;
            }
            names.extend(column.feature_names());
        }
        Ok(names)
    }

    /// What stands in a record for the category `text` of a column, which counts from 0.
    pub fn code(&self, column: usize, text: &str) -> Result<f64> {
        let Some(found) = self.columns.get(column).filter(|c| c.categories().is_some()) else {
            return Err(Error::Parameter(format!(
                "the model has no categories in column {column}"
            )));
        };
        found.code(text, self.case).map_err(|known| {
            Error::data(format!("{text:?} differs from the category {known:?} only in letter case"))
        })
    }

    /// The rows to predict, from `records` laid one after another.
    pub fn apply(&self, records: &[f64]) -> Result<Rows<'static>> {
        let (width, features) = (self.columns.len(), self.features());
        if width == 0 || !records.len().is_multiple_of(width) {
            let count = records.len();
            return Err(Error::data(format!("{count} values do not make rows of {width} columns")));
        }
        let spans =
            limits::collect(width, self.spans().map(|(column, span)| (column, span.start)))?;
        let (count, records) = (records.len() / width, records.chunks_exact(width));
        // Dense rows are the quicker while they are not much the larger.
        if features <= 3 * width {
            let size = count.saturating_mul(features);
            let mut values = limits::collect(size, std::iter::repeat_n(0.0, size))?;
            for (record, row) in records.zip(values.chunks_exact_mut(features)) {
                for (&value, &(column, first)) in record.iter().zip(&spans) {
                    column.encode(value, |feature, value| row[first + feature] = value);
                }
            }
            return Rows::dense(values, features);
        }
        let (mut indices, mut values) = (Vec::new(), Vec::new());
        let mut starts = limits::collect(count + 1, [0])?;
        limits::reserve(&mut indices, (count + 1) * width)?;
        limits::reserve(&mut values, (count + 1) * width)?;
        for record in records {
            limits::reserve(&mut indices, 2 * width)?;
            limits::reserve(&mut values, 2 * width)?;
            for (&value, &(column, first)) in record.iter().zip(&spans) {
                column.encode(value, |feature, value| {
                    indices.push((first + feature) as u32);
                    values.push(value);
                });
            }
            starts.push(values.len());
        }
        Rows::sparse(starts, indices, values, features)
    }

    /// Whether it can be applied, and gives `features` features.
    pub(crate) fn suits(&self, features: usize) -> bool {
        let is_sound = |column: &Column| match &column.encoding {
            Encoding::Number { median } => median.is_finite(),
            Encoding::Texts(_) => true,
            Encoding::Codes(codes) => {
                codes.is_sorted_by(|a, b| a < b) && codes.iter().all(|code| code.is_finite())
            }
        };
        features > 0 && self.features() == features && self.columns.iter().all(is_sound)
    }
}
