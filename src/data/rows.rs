//! Feature rows, dense or sparse, borrowed or owned.

use std::borrow::Cow;

use super::array::Array;
use crate::memory::{Buffer, Footprint};
use crate::{Error, Result, limits};

/// The most bytes that one fit holds in ordinary vectors for a row, and for a column in use.
const ROW_BYTES: usize = 320;
const COLUMN_BYTES: usize = 64;

/// A matrix of finite numbers, one row per sample. Errors count rows and columns from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<'a> {
    count: usize,
    features: usize,
    values: Array<'a, f64>,
    /// Both are empty for dense rows.
    starts: Array<'a, usize>,
    columns: Array<'a, u32>,
}

/// One row of [`Rows`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// A value for each column.
    Dense(&'a [f64]),
    /// Rising columns and their values; the rest are zero.
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> Rows<'a> {
    /// Rows of `features` values each, one after another.
    pub fn dense(values: impl Into<Cow<'a, [f64]>>, features: usize) -> Result<Self> {
        Self::of_dense(Array::Given(values.into()), features)
    }

    #[inline]
    pub(crate) fn of_dense(values: Array<'a, f64>, features: usize) -> Result<Self> {
        if features == 0 || !values.len().is_multiple_of(features) {
            return Err(Error::data(format!(
                "{} values do not make rows of {features} features",
                values.len()
            )));
        }
        let (starts, columns) = (Array::EMPTY, Array::EMPTY);
        Self { count: values.len() / features, features, values, starts, columns }.checked()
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
        Self::of_sparse(starts, columns, Array::Given(values.into()), features)
    }

    pub(crate) fn of_sparse(
        starts: Array<'a, usize>,
        columns: Array<'a, u32>,
        values: Array<'a, f64>,
        features: usize,
    ) -> Result<Self> {
        if columns.len() != values.len()
            || starts.first() != Some(&0)
            || starts.last() != Some(&values.len())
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
                    "the columns of row {row} are repeated or not in rising order"
                )));
            }
            if let Some(column) = columns.last().filter(|&&last| last as usize >= features) {
                return Err(Error::data(format!(
                    "row {row} has column {column}, but there are {features} features"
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
        if self.values.iter().fold(true, |all, v| all & v.is_finite()) {
            return Ok(self);
        }
        let (row, column) = (self.iter().enumerate())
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
        self.values.len()
    }

    /// What training on these rows takes, or predicting with them as support vectors.
    pub(crate) fn footprint(&self) -> Footprint {
        let (values, starts, columns) = self.arrays();
        Footprint {
            vectors: ROW_BYTES * self.count + COLUMN_BYTES * self.features.min(values.len()),
            copy: size_of_val(values) + size_of_val(starts) + size_of_val(columns),
        }
    }

    /// The arrays that the rows were made from: the values, and if sparse the starts and columns.
    #[inline]
    pub(crate) fn arrays(&self) -> (&[f64], &[usize], &[u32]) {
        (&self.values, &self.starts, &self.columns)
    }

    /// Row `i`, which must exist.
    #[inline]
    pub fn row(&self, i: usize) -> Row<'_> {
        let (values, starts, columns) = self.arrays();
        if starts.is_empty() {
            return Row::Dense(&values[i * self.features..][..self.features]);
        }
        let range = starts[i]..starts[i + 1];
        Row::Sparse(&columns[range.clone()], &values[range])
    }

    /// Every row, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.count).map(|i| self.row(i))
    }

    /// A copy of the given rows.
    pub(crate) fn select(&self, ids: &[u32]) -> Rows<'static> {
        let rows = || ids.iter().map(|&i| self.row(i as usize));
        let stored = rows().map(|row| row.values().len()).sum();
        let mut values = Buffer::lasting(stored);
        rows().for_each(|row| values.extend_from_slice(row.values()));
        let (mut starts, mut columns) = (Buffer::default(), Buffer::default());
        if self.is_sparse() {
            (starts, columns) = (Buffer::lasting(ids.len() + 1), Buffer::lasting(stored));
            starts.push(0);
            for &i in ids {
                let range = self.starts[i as usize]..self.starts[i as usize + 1];
                columns.extend_from_slice(&self.columns[range]);
                starts.push(columns.len());
            }
        }
        let (values, starts, columns) = (values.into(), starts.into(), columns.into());
        Rows { count: ids.len(), features: self.features, values, starts, columns }
    }
}

impl<'a> Row<'a> {
    /// The stored values.
    #[inline]
    pub fn values(self) -> &'a [f64] {
        match self {
            Row::Dense(values) | Row::Sparse(_, values) => values,
        }
    }

    /// The stored values with their columns, in rising order.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone + 'a {
        (self.values().iter().enumerate()).map(move |(i, &value)| match self {
            Row::Dense(_) => (i as u32, value),
            Row::Sparse(columns, _) => (columns[i], value),
        })
    }

    /// Whether it stores exactly the first `width` columns.
    #[inline]
    pub(crate) fn is_full(self, width: usize) -> bool {
        match self {
            Row::Dense(values) => values.len() == width,
            Row::Sparse(columns, _) => {
                columns.len() == width
                    && columns.last().is_none_or(|&last| last as usize + 1 == width)
            }
        }
    }

    /// The value in a column; zero if it is not stored.
    #[inline]
    pub fn get(self, column: u32) -> f64 {
        match self {
            Row::Dense(values) => values.get(column as usize).copied().unwrap_or(0.0),
            // A row that leaves nothing out, such as a precomputed kernel's, needs no search.
            Row::Sparse(columns, values) if columns.get(column as usize) == Some(&column) => {
                values[column as usize]
            }
            Row::Sparse(columns, values) => {
                columns.binary_search(&column).map_or(0.0, |i| values[i])
            }
        }
    }
}
