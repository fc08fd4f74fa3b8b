//! Numbers that name a row, and lists of them.
//!
//! A bare `u32` is a row's number in its data set, as it is in the public interface. Other
//! numberings have types of their own, so that none can be taken for another.

use std::ops::{Index, IndexMut};

pub(crate) trait Id: Copy + Default + Ord {
    fn new(number: usize) -> Self;
    fn get(self) -> usize;

    /// 0, 1, 2 …
    fn all(count: usize) -> Vec<Self> {
        (0..count).map(Self::new).collect()
    }
}

impl Id for u32 {
    #[inline(always)]
    fn new(number: usize) -> Self {
        number as u32
    }

    #[inline(always)]
    fn get(self) -> usize {
        self as usize
    }
}

/// Declares an [`Id`].
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) struct $name(u32);

        impl Id for $name {
            #[inline(always)]
            fn new(number: usize) -> Self {
                Self(number as u32)
            }

            #[inline(always)]
            fn get(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id_type;

id_type!(
    /// A row's place among the rows of one problem, such as a pair of classes or a fold.
    Place
);

macro_rules! indexed_by_place {
    ($($list:ty),*) => {$(
        impl<T> Index<Place> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, place: Place) -> &T {
                &self[place.get()]
            }
        }

        impl<T> IndexMut<Place> for $list {
            #[inline(always)]
            fn index_mut(&mut self, place: Place) -> &mut T {
                &mut self[place.get()]
            }
        }
    )*};
}
indexed_by_place!([T], Vec<T>);

/// The `values` at `ids`.
pub(crate) fn pick<T: Copy>(values: &[T], ids: &[impl Id]) -> Vec<T> {
    ids.iter().map(|id| values[id.get()]).collect()
}

/// Lets `add` add to the `sums` of only those `queries` whose numbers are `wanted`.
pub(crate) fn add_to_some<I: Id, R>(
    queries: &[I],
    sums: &mut [f64],
    wanted: impl Fn(usize) -> bool,
    add: impl FnOnce(&[I], &mut [f64]) -> R,
) -> R {
    let some: Vec<u32> = (0..queries.len() as u32).filter(|&i| wanted(i as usize)).collect();
    add_at(&some, sums, |sums| add(&pick(queries, &some), sums))
}

/// Lets `add` add to the `sums` at `ids`, as if they lay together.
pub(crate) fn add_at<R>(ids: &[impl Id], sums: &mut [f64], add: impl FnOnce(&mut [f64]) -> R) -> R {
    let mut changes = vec![0.0; ids.len()];
    let result = add(&mut changes);
    for (id, change) in ids.iter().zip(changes) {
        sums[id.get()] += change;
    }
    result
}
