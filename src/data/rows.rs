//! Feature rows, dense or sparse, borrowed or owned.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::array::Array;
use super::row::{Floats, Row, StoredRow};
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::{Buffer, Footprint};

/// The most bytes that one fit holds in ordinary vectors for a row, and for a column in use.
const ROW_BYTES: usize = 320;
const COLUMN_BYTES: usize = 64;

/// A matrix of finite numbers, one row per sample. Errors count rows and columns from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<'a> {
    count: usize,
    features: usize,
    values: Values<'a>,
    /// Both are empty for dense rows.
    starts: Array<'a, usize>,
    columns: Array<'a, u32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Values<'a> {
    F64(Array<'a, f64>),
    /// With the copy that [`Rows::row`] makes.
    F32(Cow<'a, [f32]>, OnceLock<Vec<f64>>),
}

impl<'a> Values<'a> {
    pub(super) fn of_f32(values: Cow<'a, [f32]>) -> Self {
        Self::F32(values, OnceLock::new())
    }

    #[inline(always)]
    fn floats(&self) -> Floats<'_> {
        match self {
            Self::F64(values) => Floats::F64(values),
            Self::F32(values, _) => Floats::F32(values),
        }
    }

    #[inline(always)]
    fn widened(&self) -> &[f64] {
        match self {
            Self::F64(values) => values,
            Self::F32(values, copy) => {
                copy.get_or_init(|| values.iter().map(|&v| v.into()).collect())
            }
        }
    }
}

impl From<Buffer<f64>> for Values<'_> {
    fn from(values: Buffer<f64>) -> Self {
        Self::F64(values.into())
    }
}

impl PartialEq for Values<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.floats() == other.floats()
    }
}

impl<'a> Rows<'a> {
    /// Rows of `features` values each, one after another.
    pub fn dense(values: impl Into<Cow<'a, [f64]>>, features: usize) -> Result<Self> {
        Self::of_dense(Values::F64(Array::Given(values.into())), features)
    }

    /// [`Rows::dense`] for `f32`. Training and prediction read the values where they lie, and give
    /// the results of the same values as `f64`.
    pub fn dense_f32(values: impl Into<Cow<'a, [f32]>>, features: usize) -> Result<Self> {
        Self::of_dense(Values::of_f32(values.into()), features)
    }

    #[inline]
    pub(crate) fn of_dense(values: Values<'a>, features: usize) -> Result<Self> {
        if features == 0 || !values.floats().len().is_multiple_of(features) {
            return Err(Error::data(format!(
                "{} values do not make rows of {features} features",
                values.floats().len()
            )));
        }
        let (starts, columns) = (Array::EMPTY, Array::EMPTY);
        Self { count: values.floats().len() / features, features, values, starts, columns }
            .checked()
    }

    /// Compressed sparse rows: row `i` is entries `starts[i]..starts[i + 1]` of `columns` and
    /// `values`. Columns count from 0, rise within a row and are below `features`.
    pub fn sparse(
        starts: impl Into<Cow<'a, [usize]>>,
        columns: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Cow<'a, [f64]>>,
        features: usize,
    ) -> Result<Self> {
        let (starts, columns) = (Array::Given(starts.into()), Array::Given(columns.into()));
        Self::of_sparse(starts, columns, Values::F64(Array::Given(values.into())), features)
    }

    pub(crate) fn of_sparse(
        starts: Array<'a, usize>,
        columns: Array<'a, u32>,
        values: Values<'a>,
        features: usize,
    ) -> Result<Self> {
        if columns.len() != values.floats().len()
            || starts.first() != Some(&0)
            || starts.last() != Some(&values.floats().len())
            || !starts.is_sorted()
        {
            return Err(Error::data(
                "row starts must rise from 0 to the number of values, with a column for each value",
            ));
        }
        for (row, range) in starts.windows(2).enumerate() {
            let columns = &columns[range[0]..range[1]];
            if !columns.is_sorted_by(|a, b| a < b) {
                return Err(Error::data(format!(
                    "the columns of row {row} are negative, repeated or not in rising order"
                )));
            }
            if let Some(&column) = columns.last().filter(|&&last| last as usize >= features) {
                return Err(Error::data(format!(
                    "row {row} has column {}, but there are {features} features",
                    column.cast_signed()
                )));
            }
        }
        Self { count: starts.len() - 1, features, values, starts, columns }.checked()
    }

    /// A precomputed kernel's support vectors: a 1 in each row's own column, and at least `width` wide.
    pub(crate) fn markers(columns: Vec<u32>, width: usize) -> Result<Self> {
        let width = columns.iter().fold(width, |width, &column| width.max(column as usize + 1));
        let (starts, ones) = (Vec::from_iter(0..=columns.len()), vec![1.0; columns.len()]);
        Self::sparse(starts, columns, ones, width)
    }

    fn checked(self) -> Result<Self> {
        limits::check(self.count, limits::ROWS, "rows")?;
        limits::check(self.features, limits::FEATURES, "features")?;
        // No early exit, so that the usual case runs in vector registers.
        let is_finite = match self.values.floats() {
            Floats::F64(values) => values.iter().fold(true, |all, v| all & v.is_finite()),
            Floats::F32(values) => values.iter().fold(true, |all, v| all & v.is_finite()),
        };
        if is_finite {
            return Ok(self);
        }
        let (row, column) = (self.stored_rows().enumerate())
            .find_map(|(i, row)| Some((i, row.entries().find(|(_, v)| !v.is_finite())?.0)))
            .unwrap_or_default();
        Err(Error::data(format!("row {row}, column {column} is not a finite number")))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number of columns.
    pub fn features(&self) -> usize {
        self.features
    }

    /// Whether zeros are left out.
    pub fn is_sparse(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The number of values held, zeros included if they are stored.
    pub fn stored_values(&self) -> usize {
        self.values.floats().len()
    }

    /// What training on these rows takes, or predicting with them as support vectors.
    pub(crate) fn footprint(&self) -> Footprint {
        let (values, starts, columns) = self.arrays();
        Footprint {
            vectors: ROW_BYTES * self.count + COLUMN_BYTES * self.features.min(values.len()),
            copy: values.len() * size_of::<f64>() + size_of_val(starts) + size_of_val(columns),
        }
    }

    /// The arrays that the rows were made from: the values, and if sparse the starts and columns.
    #[inline]
    pub(crate) fn arrays(&self) -> (Floats<'_>, &[usize], &[u32]) {
        (self.values.floats(), &self.starts, &self.columns)
    }

    /// All stored values. See [`Rows::row`] for rows of `f32`.
    pub(crate) fn widened_values(&self) -> &[f64] {
        self.values.widened()
    }

    /// Row `i`, which must exist. For rows of `f32`, the first call makes an `f64` copy of them all.
    #[inline]
    pub fn row(&self, i: usize) -> Row<'_> {
        self.stored_row(i).with_values(&self.widened_values()[self.range(i)])
    }

    /// Every [`Rows::row`], in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.count).map(|i| self.row(i))
    }

    #[inline(always)]
    fn range(&self, i: usize) -> Range<usize> {
        match &self.starts[..] {
            [] => i * self.features..(i + 1) * self.features,
            starts => starts[i]..starts[i + 1],
        }
    }

    #[inline(always)]
    pub(crate) fn stored_row(&self, i: usize) -> StoredRow<'_> {
        let range = self.range(i);
        StoredRow {
            columns: self.is_sparse().then(|| &self.columns[range.clone()]),
            values: match self.values.floats() {
                Floats::F64(values) => Floats::F64(&values[range]),
                Floats::F32(values) => Floats::F32(&values[range]),
            },
        }
    }

    pub(crate) fn stored_rows(&self) -> impl ExactSizeIterator<Item = StoredRow<'_>> + Clone {
        (0..self.count).map(|i| self.stored_row(i))
    }

    /// A copy of the given rows, in f64.
    pub(crate) fn select(&self, ids: &[u32]) -> Rows<'static> {
        let rows = || ids.iter().map(|&i| self.stored_row(i as usize));
        let stored = rows().map(StoredRow::len).sum();
        let (mut values, mut buffer) = (Buffer::lasting(stored), Vec::new());
        rows().for_each(|row| values.extend_from_slice(row.widened(&mut buffer).values()));
        let (mut starts, mut columns) = (Buffer::default(), Buffer::default());
        if self.is_sparse() {
            (starts, columns) = (Buffer::lasting(ids.len() + 1), Buffer::lasting(stored));
            starts.push(0);
            for &i in ids {
                columns.extend_from_slice(&self.columns[self.range(i as usize)]);
                starts.push(columns.len());
            }
        }
        let (values, starts, columns) = (values.into(), starts.into(), columns.into());
        Rows { count: ids.len(), features: self.features, values, starts, columns }
    }
}
