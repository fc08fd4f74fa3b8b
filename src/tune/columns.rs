//! What each column's values are like.

use crate::data::{ColumnMap, Dataset, Scaling};

#[derive(Clone, Copy)]
pub(super) struct Column {
    /// The share of the rows, by weight, that are not zero in it.
    pub filled: f64,
    mean: f64,
    pub variance: f64,
    /// Of the values that are not zero.
    least: f64,
    greatest: f64,
}

impl Column {
    /// Whether it holds only zeros and ones.
    pub fn is_binary(&self) -> bool {
        self.least == 1.0 && self.greatest == 1.0
    }

    /// The least and the greatest value.
    pub fn range(&self) -> (f64, f64) {
        match self.filled < 1.0 - 1e-9 {
            true => (self.least.min(0.0), self.greatest.max(0.0)),
            false => (self.least, self.greatest),
        }
    }
}

pub(super) struct Columns(ColumnMap<Column>);

impl Columns {
    /// Of the `rows` of `data`, by their weights.
    pub fn new(data: &Dataset, rows: &[u32]) -> Self {
        let (least, greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        let empty = Column { filled: 0.0, mean: 0.0, variance: 0.0, least, greatest };
        let mut columns = ColumnMap::new(data.rows(), empty);
        let total: f64 = rows.iter().map(|&row| data.weight(row as usize)).sum();
        let mut for_each_value = |job: fn(&mut Column, f64, f64)| {
            for row in rows.iter().map(|&row| row as usize).filter(|&row| data.weight(row) > 0.0) {
                let share = data.weight(row) / total;
                let values = data.rows().stored_row(row).entries().filter(|entry| entry.1 != 0.0);
                values.for_each(|(column, value)| job(columns.at(column), value, share));
            }
        };
        for_each_value(|column, value, share| {
            column.filled += share;
            column.mean += share * value;
            (column.least, column.greatest) = (column.least.min(value), column.greatest.max(value));
        });
        for_each_value(|column, value, share| {
            column.variance += share * (value - column.mean).powi(2)
        });
        Self(columns)
    }

    pub fn get(&self, column: u32) -> Column {
        let mut column = self.0.get(column);
        if column.filled < 1.0 - 1e-9 {
            column.variance += (1.0 - column.filled) * column.mean.powi(2);
        }
        column
    }

    /// Those that are not all zeros.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Column)> {
        self.0.entries().filter(|entry| entry.1.filled > 0.0).map(|(at, _)| (at, self.get(at)))
    }

    /// The variances of the scaled columns, summed: half the mean squared distance between rows.
    pub fn total_variance(&self, scaling: Option<&Scaling>) -> f64 {
        let factor = |at| scaling.and_then(|s| s.of_column(at)).map_or(1.0, |s| s.factor);
        self.iter().map(|(at, column)| (column.variance.sqrt() * factor(at)).powi(2)).sum()
    }
}
