//! A precomputed kernel matrix, made symmetric as the solver needs it.

use std::ops::Range;

use crate::data::{Dataset, Rows};
use crate::error::{Error, Result};
use crate::memory::Buffer;
use crate::threads::Threads;

/// Values that differ by more than this share of their size are not one value, rounded two ways.
const SLIGHT: f64 = 0.02;
/// A difference below this share is the last digits of an f64, and not worth a copy of the matrix.
const LAST_DIGITS: f64 = 1e-14;
/// The side of the squares that are compared with their mirror images.
const TILE: usize = 64;

/// The training rows' values against each other.
pub(super) struct Precomputed<'a> {
    rows: &'a Rows<'a>,
    /// The column that belongs to each row.
    columns: Vec<u32>,
}

/// Two rows, and by what share of their size their values against each other differ.
#[derive(Clone, Copy, Default)]
pub(super) struct Asymmetry {
    share: f64,
    rows: (usize, usize),
}

impl<'a> Precomputed<'a> {
    pub fn new(data: &'a Dataset<'a>) -> Result<Self> {
        let (rows, width) = (data.rows(), data.rows().features());
        let columns: Vec<u32> = (0..rows.len()).map(|row| data.own_column(row)).collect();
        match columns.iter().position(|&column| column as usize >= width) {
            None => Ok(Self { rows, columns }),
            Some(row) => Err(Error::data(format!(
                "a precomputed kernel needs a column for each training row, but row {row} has none among the {width}"
            ))),
        }
    }

    /// See [`Rows::markers`].
    pub fn markers(&self) -> Result<Rows<'static>> {
        Rows::markers(self.columns.clone(), self.rows.features())
    }

    #[inline]
    fn value(&self, i: usize, j: usize) -> f64 {
        self.rows.stored_row(i).get(self.columns[j])
    }

    /// Writes row `i`'s values against the rows `others`.
    #[inline(always)]
    fn copy(&self, i: usize, others: Range<usize>, out: &mut [f64]) {
        self.rows.stored_row(i).gather(&self.columns[others], out, |out, value| *out = value);
    }

    /// The greatest asymmetry.
    pub fn asymmetry(&self, threads: Threads) -> Result<Asymmetry> {
        let count = self.columns.len();
        let roots: Vec<f64> = (0..count).map(|i| self.value(i, i).abs().sqrt()).collect();
        let mut worst = vec![Asymmetry::default(); count.div_ceil(TILE)];
        threads.pieces(&mut worst, 1, |band, worst| {
            if threads.control.check_cancelled().is_err() {
                return;
            }
            let band = band * TILE..count.min((band + 1) * TILE);
            let (mut here, mut there) = (vec![[0.0; TILE]; band.len()], [0.0; TILE]);
            for others in (0..band.end).step_by(TILE).map(|first| first..count.min(first + TILE)) {
                for (i, here) in band.clone().zip(&mut here) {
                    self.copy(i, others.clone(), here);
                }
                for (at, j) in others.enumerate() {
                    self.copy(j, band.clone(), &mut there);
                    if here
                        .iter()
                        .zip(there)
                        .fold(true, |all, (here, there)| all & (here[at] == there))
                    {
                        continue;
                    }
                    for ((i, here), there) in band.clone().zip(&here).zip(there) {
                        let size = (roots[i] * roots[j]).max(here[at].abs()).max(there.abs());
                        if (here[at] - there).abs() > worst[0].share * size {
                            let share = (here[at] / size - there / size).abs();
                            worst[0] = Asymmetry { share, rows: (i.min(j), i.max(j)) };
                        }
                    }
                }
            }
        });
        threads.control.check_cancelled()?;
        Ok(worst.into_iter().max_by(|a, b| a.share.total_cmp(&b.share)).unwrap_or_default())
    }

    pub fn refuse_unless_slight(&self, asymmetry: Asymmetry) -> Result<()> {
        let (i, j) = asymmetry.rows;
        if asymmetry.share <= SLIGHT {
            return Ok(());
        }
        Err(Error::data(format!(
            "the precomputed kernel is not symmetric: row {i} has {} against row {j}, \
             which has {} against row {i} (rows count from 0)",
            self.value(i, j),
            self.value(j, i)
        )))
    }

    /// The mean of the matrix and its transpose, with its own markers, if that differs from it.
    pub fn averaged(&self, asymmetry: Asymmetry) -> Result<Option<[Rows<'static>; 2]>> {
        if asymmetry.share <= LAST_DIGITS {
            return Ok(None);
        }
        let count = self.columns.len();
        let mut values = Buffer::with_capacity(count.saturating_mul(count));
        for i in 0..count {
            values.extend((0..count).map(|j| self.value(i, j) / 2.0 + self.value(j, i) / 2.0));
        }
        Ok(Some([
            Rows::of_dense(values.into(), count)?,
            Rows::markers((0..count as u32).collect(), count)?,
        ]))
    }
}
