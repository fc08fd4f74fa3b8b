//! One row of [`Rows`](super::Rows).

/// One row of [`Rows`](super::Rows).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// A value for each column.
    Dense(&'a [f64]),
    /// Rising columns and their values; the rest are zero.
    Sparse(&'a [u32], &'a [f64]),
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
        StoredRow::from(self).entries()
    }

    /// The value in a column; zero if it is not stored.
    #[inline]
    pub fn get(self, column: u32) -> f64 {
        StoredRow::from(self).get(column)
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
}

/// Values in the precision that the caller gave them in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Floats<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
}

impl Floats<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::F64(values) => values.len(),
            Self::F32(values) => values.len(),
        }
    }

    #[inline(always)]
    fn at(self, i: usize) -> f64 {
        match self {
            Self::F64(values) => values[i],
            Self::F32(values) => values[i].into(),
        }
    }
}

/// A [`Row`] as it lies in memory, which is how the library reads it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct StoredRow<'a> {
    /// `None` for a dense row.
    pub columns: Option<&'a [u32]>,
    pub values: Floats<'a>,
}

impl<'a> From<Row<'a>> for StoredRow<'a> {
    #[inline(always)]
    fn from(row: Row<'a>) -> Self {
        let columns = if let Row::Sparse(columns, _) = row { Some(columns) } else { None };
        Self { columns, values: Floats::F64(row.values()) }
    }
}

impl<'a> StoredRow<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.values.len()
    }

    /// Stored value `i`, with its column.
    #[inline(always)]
    pub fn entry(self, i: usize) -> (u32, f64) {
        (self.columns.map_or(i as u32, |columns| columns[i]), self.values.at(i))
    }

    /// See [`Row::entries`].
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone + 'a {
        (0..self.len()).map(move |i| self.entry(i))
    }

    /// See [`Row::get`].
    #[inline]
    pub fn get(self, column: u32) -> f64 {
        let place = match self.columns {
            None => Some(column as usize).filter(|&place| place < self.len()),
            Some(columns) => {
                let place = first_from(columns, column);
                (columns.get(place) == Some(&column)).then_some(place)
            }
        };
        place.map_or(0.0, |place| self.values.at(place))
    }

    /// Calls `visit` on each of `out`, with the value in its one of `columns`.
    #[inline(always)]
    pub fn gather(self, columns: &[u32], out: &mut [f64], visit: impl Fn(&mut f64, f64)) {
        let pairs = out.iter_mut().zip(columns);
        let is_full = self.columns.is_none_or(|own| left_out(own) == 0);
        match self.values {
            Floats::F64(values) if is_full => pairs.for_each(|(out, &column)| {
                visit(out, values.get(column as usize).copied().unwrap_or(0.0));
            }),
            _ => pairs.for_each(|(out, &column)| visit(out, self.get(column))),
        }
    }

    /// Writes the values of the columns from `first` on, with their zeros.
    pub fn copy_columns(self, first: usize, out: &mut [f64]) {
        let [start, end] = [first, first + out.len()].map(|column| match self.columns {
            Some(columns) => first_from(columns, column as u32),
            None => column.min(self.len()),
        });
        match self.values {
            Floats::F64(values) if end - start == out.len() => {
                out.copy_from_slice(&values[start..end])
            }
            _ => {
                out.fill(0.0);
                (start..end).map(|i| self.entry(i)).for_each(|(j, x)| out[j as usize - first] = x);
            }
        }
    }

    /// The row in f64, for vector code. If it is in f32, `buffer` gets a copy.
    #[inline(always)]
    pub fn widened(self, buffer: &'a mut Vec<f64>) -> Row<'a> {
        self.with_values(match self.values {
            Floats::F64(values) => values,
            Floats::F32(values) => {
                buffer.clear();
                buffer.extend(values.iter().map(|&value| f64::from(value)));
                buffer
            }
        })
    }

    #[inline(always)]
    pub(super) fn with_values(self, values: &'a [f64]) -> Row<'a> {
        self.columns.map_or(Row::Dense(values), |columns| Row::Sparse(columns, values))
    }
}

/// How many columns before the last of the rising `columns` are not among them.
#[inline(always)]
fn left_out(columns: &[u32]) -> usize {
    columns.last().map_or(0, |&last| last as usize + 1 - columns.len())
}

/// The place of the first of the rising `columns` that is `column` or later. The fewer that a row
/// leaves out, the shorter the search.
#[inline]
fn first_from(columns: &[u32], column: u32) -> usize {
    let end = columns.len().min(column as usize);
    let start = (column as usize).saturating_sub(left_out(columns)).min(end);
    start + columns[start..end].partition_point(|&other| other < column)
}
