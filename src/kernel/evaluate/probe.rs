//! The solver's inner loop alone, for `benches/peak.rs`.

use super::gram::{Gram, Matrix};
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::kernel::function::Kernel;
use crate::kernel::index::Id;
use crate::kernel::layout::Coordinates;
use crate::kernel::terms::Terms;
use crate::threads::Threads;

/// Each row's sum of kernel values against all rows, in f32 and on one thread.
pub fn single_precision_sums(kernel: Kernel, rows: &Rows) -> Result<Vec<f64>> {
    let coordinates = Coordinates::new(kernel, rows);
    let gram = Gram::new(&coordinates, rows, rows, Threads::ONE)?;
    let matrix = gram.in_f32().ok_or_else(|| Error::data("these rows need f64"))?;
    let terms = Terms { ids: u32::all(rows.len()), weights: vec![1.0; rows.len()] };
    let mut sums = vec![0.0; rows.len()];
    matrix.add_sums(&terms, &terms.ids, &mut sums, Threads::ONE)?;
    Ok(sums)
}
