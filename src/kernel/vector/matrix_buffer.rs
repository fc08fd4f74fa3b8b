//! Space for a matrix that is written again and again, at any size.

use std::ops::{Deref, DerefMut};

use super::real::Real;
use crate::memory::Buffer;

/// It starts on a cache line, as every [`Buffer`] does.
#[derive(Default)]
pub(crate) struct MatrixBuffer<T> {
    store: Buffer<T>,
    len: usize,
}

impl<T: Real> MatrixBuffer<T> {
    pub fn zeros(len: usize) -> Self {
        Self { store: Buffer::zeros(len), len }
    }

    /// Sets the length, leaving any values: for a buffer that is about to be overwritten.
    pub fn reuse(&mut self, len: usize) {
        if len > self.store.len() {
            // The old memory goes first, so that it can be part of the new.
            *self = Self::default();
            *self = Self::zeros(len);
        }
        self.len = len;
    }
}

impl<T> Deref for MatrixBuffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.store[..self.len]
    }
}

impl<T> DerefMut for MatrixBuffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.store[..self.len]
    }
}
