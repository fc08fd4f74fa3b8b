//! Values that are held in place while they are few, so that a small call allocates nothing.

use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;
use smallvec::SmallVec;

use super::Buffer;

pub(crate) enum Few<T, const N: usize> {
    /// At most `N`.
    InPlace(SmallVec<[T; N]>),
    Many(Buffer<T>),
}

impl<T: Copy + Zeroable, const N: usize> Few<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self::InPlace(SmallVec::new())
    }

    /// Readies an empty `self` for about `count` values.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) {
        if count > N {
            *self = Self::Many(Buffer::with_capacity(count));
        }
    }

    #[inline(always)]
    pub fn zeros(len: usize) -> Self {
        let mut values = Self::new();
        values.fill_zeros(len);
        values
    }

    /// [`Few::zeros`] into an empty `self`, which spares moving them.
    #[inline(always)]
    pub fn fill_zeros(&mut self, len: usize) {
        match self {
            Self::InPlace(values) if len <= N => values.resize(len, T::zeroed()),
            _ => *self = Self::Many(Buffer::zeros(len)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        match self {
            Self::Many(values) => values.push(value),
            Self::InPlace(values) if values.len() < N => values.push(value),
            Self::InPlace(_) => self.spill(value),
        }
    }

    #[cold]
    fn spill(&mut self, last: T) {
        *self = Self::Many(self.iter().copied().chain([last]).collect());
    }
}

impl<T, const N: usize> Deref for Few<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::InPlace(values) => values,
            Self::Many(values) => values,
        }
    }
}

impl<T, const N: usize> DerefMut for Few<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::InPlace(values) => values,
            Self::Many(values) => values,
        }
    }
}
