//! The arrays behind rows.

use std::borrow::Cow;
use std::ops::Deref;

use crate::memory::Buffer;

#[derive(Clone)]
pub(crate) enum Array<'a, T: Clone> {
    /// The caller's, borrowed or handed over.
    Given(Cow<'a, [T]>),
    /// The library's own.
    Made(Buffer<T>),
}

impl<'a, T: Clone + 'a> Array<'a, T> {
    pub const EMPTY: Self = Self::Given(Cow::Borrowed(&[]));
}

impl<T: Clone> From<Buffer<T>> for Array<'_, T> {
    fn from(values: Buffer<T>) -> Self {
        Self::Made(values)
    }
}

impl<T: Clone> Deref for Array<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Given(values) => values,
            Self::Made(values) => values,
        }
    }
}

impl<T: Clone + PartialEq> PartialEq for Array<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Clone + std::fmt::Debug> std::fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
