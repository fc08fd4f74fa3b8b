//! A Gram matrix that is held whole: a precomputed one, or that of few and very wide rows.

use crate::data::{Rows, StoredRow};
use crate::error::Result;
use crate::kernel::index::{Id, pick};
use crate::kernel::layout::STRIDE_UNIT;
use crate::kernel::terms::Terms;
use crate::kernel::vector::MatrixBuffer;
use crate::threads::Threads;

/// Looking a value up takes about as long as this many multiply-adds.
pub(super) const LOOKUP_COST: usize = 12;

/// It is symmetric, so a sum reads along its terms' rows.
pub(super) struct Explicit<'a> {
    values: Values<'a>,
    /// The column that belongs to each row.
    columns: Vec<u32>,
}

enum Values<'a> {
    Precomputed(&'a Rows<'a>),
    /// With each row's squared length.
    Computed(Rows<'static>, Vec<f64>),
}

impl<'a> Explicit<'a> {
    /// Each of `markers` has one entry, in its row's own column.
    pub fn precomputed(values: &'a Rows<'a>, markers: &Rows) -> Self {
        let columns = markers.stored_rows().map(|marker| marker.entry(0).0).collect();
        Self { values: Values::Precomputed(values), columns }
    }

    pub fn computed(values: Rows<'static>, squared_lengths: Vec<f64>) -> Self {
        Self {
            columns: u32::all(squared_lengths.len()),
            values: Values::Computed(values, squared_lengths),
        }
    }

    pub fn squared_length(&self, id: u32) -> f64 {
        match &self.values {
            Values::Precomputed(_) => 0.0,
            Values::Computed(_, squared_lengths) => squared_lengths[id as usize],
        }
    }

    #[inline(always)]
    fn row(&self, id: u32) -> StoredRow<'_> {
        match &self.values {
            &Values::Precomputed(values) => values.stored_row(id as usize),
            Values::Computed(values, _) => values.stored_row(id as usize),
        }
    }

    /// See [`Matrix::block`](super::Matrix::block).
    pub fn block(&self, ids: &[u32], out: &mut MatrixBuffer<f64>, threads: Threads) -> usize {
        let (columns, stride) = (pick(&self.columns, ids), ids.len().next_multiple_of(STRIDE_UNIT));
        out.reuse(ids.len() * stride);
        threads.pieces(
            out,
            stride.max(1) * threads.share(ids.len(), stride * LOOKUP_COST),
            |start, rows| {
                for (row, &id) in rows.chunks_exact_mut(stride).zip(&ids[start / stride..]) {
                    let (row, padding) = row.split_at_mut(ids.len());
                    self.row(id).gather(&columns, row, |out, value| *out = value);
                    padding.fill(0.0);
                }
            },
        );
        stride
    }

    /// See [`Matrix::add_sums`](super::Matrix::add_sums).
    pub fn add_sums(
        &self,
        terms: &Terms,
        queries: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        threads.control.check_cancelled()?;
        // Long pieces, because reading rows from memory is fastest in long stretches.
        let size = threads.share(queries.len(), terms.len().saturating_mul(LOOKUP_COST));
        threads.pieces(sums, size, |start, sums| {
            let columns = pick(&self.columns, &queries[start..][..sums.len()]);
            for (&id, weight) in terms.ids.iter().zip(&terms.weights) {
                let row = self.row(id);
                row.gather(&columns, sums, |sum, value| *sum += weight * value);
            }
        });
        Ok(())
    }
}
