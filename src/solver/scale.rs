//! The size of a problem's kernel values, from a sample of its rows.

use super::submatrix::SubmatrixF64;
use crate::kernel::{Gram, Id, Matrix, MatrixBuffer, Place};
use crate::threads::Threads;

const SAMPLE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelScale {
    /// The mean of K(x, x).
    pub size: f64,
    /// The variance of the rows in the kernel's feature space. Margins go as this, and a C that
    /// begins to separate classes as its inverse.
    pub variance: f64,
}

impl KernelScale {
    pub fn of(gram: &Gram, rows: &[u32]) -> Self {
        let count = rows.len().min(SAMPLE);
        let places: Vec<Place> = (0..count).map(|i| Place::new(i * rows.len() / count)).collect();
        let mut block = MatrixBuffer::default();
        let stride = SubmatrixF64 { gram, rows }.block(&places, &mut block, Threads::ONE);
        let row = |i: usize| &block[i * stride..][..count];
        let size = (0..count).map(|i| row(i)[i]).sum::<f64>() / count as f64;
        let mean = (0..count).flat_map(row).sum::<f64>() / (count * count) as f64;
        // Rows that are all alike have no scale of their own.
        let variance = Some((size - mean).abs()).filter(|variance| variance.is_normal());
        Self { size: size.abs(), variance: variance.unwrap_or(1.0) }
    }
}
