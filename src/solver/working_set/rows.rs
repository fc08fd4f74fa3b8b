//! The kernel values within a working set.

use crate::kernel::{Matrix, MatrixBuffer, OnDemand, Place};
use crate::threads::Threads;

pub(crate) enum WorkingRows<'a, T> {
    Ready { values: &'a [T], stride: usize },
    OnDemand(Box<dyn OnDemand<T> + 'a>),
}

impl<'a, T: Copy> WorkingRows<'a, T> {
    pub fn ready(
        matrix: &(impl Matrix<T, Place> + ?Sized),
        places: &[Place],
        buffer: &'a mut MatrixBuffer<T>,
        threads: Threads,
    ) -> Self {
        let stride = matrix.block(places, buffer, threads);
        Self::Ready { values: buffer, stride }
    }

    /// Row `i`, and perhaps more.
    #[inline(always)]
    pub fn row(&self, i: usize) -> &[T] {
        match self {
            Self::Ready { values, stride } => &values[i * stride..],
            Self::OnDemand(rows) => rows.row(i),
        }
    }

    pub fn diagonal(&self, i: usize) -> T {
        match self {
            Self::Ready { values, stride } => values[i * stride + i],
            Self::OnDemand(rows) => rows.diagonal(i),
        }
    }
}
