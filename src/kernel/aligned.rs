//! Buffers that start on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

pub(super) const CACHE_LINE: usize = 64;

#[derive(Default)]
pub(crate) struct Aligned<T> {
    store: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let spare = CACHE_LINE / size_of::<T>();
        let store: Vec<T> = crate::memory::zeros(len + spare);
        let start = store.as_ptr().align_offset(CACHE_LINE).min(spare);
        Self { store, start, len }
    }

    /// Sets the length, leaving any values: for a buffer that is about to be overwritten.
    pub fn reuse(&mut self, len: usize) {
        if self.start + len > self.store.len() {
            *self = Self::zeros(len);
        }
        self.len = len;
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.store[self.start..][..self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.store[self.start..][..self.len]
    }
}
