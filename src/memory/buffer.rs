//! A vector that is on the heap when small, and in a map when large.
#![allow(unsafe_code, reason = "a `Vec` cannot live in a map")]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::CACHE_LINE;
use super::block::{Block, Region};
use super::scratch::{self, Use};

/// It starts on a cache line, so that no vector load straddles two.
pub(crate) struct Buffer<T> {
    /// `bytes` that are this buffer's alone, with `len` values at their start.
    start: NonNull<T>,
    len: usize,
    bytes: usize,
    owner: Owner,
    values: PhantomData<T>,
}

enum Owner {
    Heap(#[allow(dead_code, reason = "held to be dropped")] Vec<u8>),
    Map(Arc<Region>),
}

// SAFETY: it owns its values, as a `Vec` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T> Buffer<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self::allocate(capacity, Use::Passing).0
    }

    /// [`Buffer::with_capacity`], for values that outlive the call.
    pub fn lasting(capacity: usize) -> Self {
        Self::allocate(capacity, Use::Lasting).0
    }

    /// An empty buffer, and the number of its bytes past which all are zero.
    fn allocate(capacity: usize, usage: Use) -> (Self, usize) {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= CACHE_LINE) };
        if capacity == 0 {
            return (Self::default(), 0);
        }
        // A size that overflows becomes one that nothing can supply.
        let bytes = capacity.saturating_mul(size_of::<T>()).min(isize::MAX as usize);
        let bytes = bytes.next_multiple_of(CACHE_LINE);
        let (start, dirty, owner) = match scratch::block(bytes, usage) {
            Some(Block { region, start, dirty, .. }) => {
                (region.base().wrapping_add(start), dirty, Owner::Map(region))
            }
            None => {
                let mut heap = Vec::<u8>::with_capacity(bytes + CACHE_LINE);
                let skipped = heap.as_ptr().addr().wrapping_neg() % CACHE_LINE;
                (heap.as_mut_ptr().wrapping_add(skipped), bytes, Owner::Heap(heap))
            }
        };
        // SAFETY: it points into an allocation.
        let start = unsafe { NonNull::new_unchecked(start.cast()) };
        (Self { start, len: 0, bytes, owner, values: PhantomData }, dirty)
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.bytes / size_of::<T>()
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.reserve(1);
        // SAFETY: there is room for one more.
        unsafe { self.start.add(self.len).write(value) };
        self.len += 1;
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if more > self.capacity() - self.len {
            self.grow(more);
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let mut larger = Self::with_capacity(self.len.saturating_add(more.max(self.len)));
        // SAFETY: `larger` has room for the values, and only it will drop them.
        unsafe { self.start.copy_to_nonoverlapping(larger.start, self.len) };
        larger.len = std::mem::take(&mut self.len);
        *self = larger;
    }
}

impl<T: Copy> Buffer<T> {
    pub fn filled(value: T, len: usize) -> Self {
        std::iter::repeat_n(value, len).collect()
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn resize(&mut self, len: usize, value: T) {
        self.truncate(len);
        self.extend(std::iter::repeat_n(value, len - self.len));
    }

    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.reserve(values.len());
        // SAFETY: there is room for them, and a borrowed slice cannot lie in that room.
        unsafe {
            self.start
                .add(self.len)
                .as_ptr()
                .copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
        self.len += values.len();
    }
}

impl<T: Copy + Zeroable> Buffer<T> {
    /// Fresh memory is left untouched, for whichever threads fill it.
    pub fn zeros(len: usize) -> Self {
        Self::zeros_for(len, Use::Passing)
    }

    /// [`Buffer::zeros`], for one of so many that together they are large.
    pub fn one_of_many(len: usize) -> Self {
        Self::zeros_for(len, Use::OneOfMany)
    }

    fn zeros_for(len: usize, usage: Use) -> Self {
        let (mut buffer, dirty) = Self::allocate(len, usage);
        // SAFETY: the dirty bytes are its own, the rest are zero, and zeros are valid values.
        unsafe { buffer.start.cast::<u8>().write_bytes(0, dirty) };
        buffer.len = len;
        buffer
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the values are valid, and never used again.
        unsafe { std::ptr::drop_in_place::<[T]>(&mut **self) };
        if let Owner::Map(region) = std::mem::replace(&mut self.owner, Owner::Heap(Vec::new())) {
            let start = self.start.addr().get() - region.base().addr();
            Block { region, start, len: self.bytes, dirty: self.bytes }.give_back();
        }
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        let owner = Owner::Heap(Vec::new());
        Self { start: NonNull::dangling(), len: 0, bytes: 0, owner, values: PhantomData }
    }
}

impl<T: Clone> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::lasting(self.len);
        copy.extend(self.iter().cloned());
        copy
    }
}

impl<T> Extend<T> for Buffer<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let mut values = values.into_iter();
        let promised = values.size_hint().0;
        self.reserve(promised);
        // With no test of the capacity, this loop can run in vector registers.
        let start = self.start;
        self.len =
            (self.len..self.len + promised).zip(&mut values).fold(self.len, |_, (i, value)| {
                // SAFETY: there is room for the promised values.
                unsafe { start.add(i).write(value) };
                i + 1
            });
        values.for_each(|value| self.push(value));
    }
}

impl<T> FromIterator<T> for Buffer<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut buffer = Self::default();
        buffer.extend(values);
        buffer
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` values are valid.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` values are valid, and nothing else can reach them.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<'a, T> IntoIterator for &'a Buffer<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::error::Error;
    use crate::memory::{Footprint, Scratch, guarded};

    #[test]
    fn buffers_start_as_zeros_never_overlap_and_outlive_their_scratch() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let is_whole = |(mark, buffer): &(u32, Buffer<u32>)| buffer.iter().all(|x| x == mark);
        for is_long in [false, true] {
            let mut held: Vec<(u32, Buffer<u32>)> = Vec::new();
            Scratch::new(Footprint::default(), 1, is_long).enter(|| {
                for mark in 1..600 {
                    let len = 2f64.powf(random.random_range(0.0..21.0)) as usize;
                    let mut buffer = Buffer::<u32>::zeros(len);
                    assert!(buffer.len() == len && buffer.iter().all(|&x| x == 0));
                    assert!(buffer.as_ptr().addr().is_multiple_of(CACHE_LINE));
                    buffer.fill(mark);
                    buffer.extend((0..mark % 3 * 20).filter(|i| i % 2 == 0).map(|_| mark));
                    assert_eq!(buffer.len(), len + mark as usize % 3 * 10);
                    held.push((mark, buffer));
                    if held.len() > 30 {
                        assert!(is_whole(&held.swap_remove(random.random_range(0..30))));
                    }
                }
            });
            assert!(held.iter().all(is_whole));
        }
    }

    #[test]
    fn values_are_dropped_once() {
        let counted = Arc::new(());
        let mut buffer = Buffer::default();
        (0..50_000).for_each(|_| buffer.push(counted.clone()));
        assert_eq!(Arc::strong_count(&counted), 50_001);
        drop(buffer);
        assert_eq!(Arc::strong_count(&counted), 1);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        for len in [usize::MAX / 16, usize::MAX] {
            let result = guarded(Footprint::default(), || Ok(Buffer::<f64>::zeros(len).len()));
            assert!(matches!(result, Err(Error::OutOfMemory)));
        }
    }
}
