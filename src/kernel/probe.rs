//! The solver's inner loop alone, for `benches/peak.rs`.

use super::{Frame, Gram, Kernel, Matrix, Pool, Terms, counting};
use crate::data::Rows;
use crate::threads::Threads;
use crate::{Error, Result};

/// Each row's sum of kernel values against all rows, in f32 and on one thread.
pub fn single_precision_sums(kernel: Kernel, rows: &Rows) -> Result<Vec<f64>> {
    let frame = Frame::new(kernel, rows);
    let gram = Gram::new(&frame, rows, rows, Pool::new(0), Threads::ONE)?;
    let view = gram.single().ok_or_else(|| Error::data("these rows need f64"))?;
    let terms = Terms { ids: counting(rows.len()), weights: vec![1.0; rows.len()] };
    let mut sums = vec![0.0; rows.len()];
    view.add_sums(&terms, &terms.ids, &mut sums, Threads::ONE)?;
    Ok(sums)
}
