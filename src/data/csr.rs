//! Compressed sparse rows with any of the types that SciPy uses.

use std::borrow::Cow;

use super::array::Array;
use super::rows::{Rows, Values};
use crate::error::{Error, Result};
use crate::memory;

/// A type of value that [`Rows`] can borrow: `f64` or `f32`.
pub trait Float: sealed::Float {}
/// A type of index that [`Rows::csr`] takes: `i32`, `i64`, `u32` or `usize`.
pub trait CsrIndex: sealed::Index {}

impl<'a> Rows<'a> {
    /// [`Rows::sparse`] for values and indices of other types. The values are borrowed, and so are
    /// indices that have the size of those.
    pub fn csr<S: CsrIndex, C: CsrIndex, V: Float>(
        starts: &'a [S],
        columns: &'a [C],
        values: &'a [V],
        features: usize,
    ) -> Result<Self> {
        let (starts, columns) = (indices(starts, "row start")?, indices(columns, "column")?);
        Self::of_sparse(
            Array::Given(starts),
            Array::Given(columns),
            V::borrowed(values).0,
            features,
        )
    }
}

/// Borrowed if they have the right size. A negative one is then too large, and refused as that.
fn indices<'a, I: CsrIndex, T>(given: &'a [I], name: &str) -> Result<Cow<'a, [T]>>
where
    T: TryFrom<usize> + bytemuck::Pod + Default,
{
    if let Ok(borrowed) = bytemuck::try_cast_slice(given)
        && size_of::<I>() == size_of::<T>()
    {
        return Ok(Cow::Borrowed(borrowed));
    }
    let mut all = memory::filled(T::default(), given.len())?;
    for (at, (converted, &index)) in all.iter_mut().zip(given).enumerate() {
        let bad = || Error::data(format!("{name} {at} is {index}, which is no index"));
        *converted =
            index.try_into().ok().and_then(|index| index.try_into().ok()).ok_or_else(bad)?;
    }
    Ok(all.into())
}

mod sealed {
    use super::{Array, Values};

    pub struct Borrowed<'a>(pub(super) Values<'a>);

    pub trait Float: Sized {
        fn borrowed(values: &[Self]) -> Borrowed<'_>;
    }

    pub trait Index: bytemuck::Pod + TryInto<usize> + std::fmt::Display {}

    impl Float for f64 {
        fn borrowed(values: &[f64]) -> Borrowed<'_> {
            Borrowed(Values::F64(Array::Given(values.into())))
        }
    }

    impl Float for f32 {
        fn borrowed(values: &[f32]) -> Borrowed<'_> {
            Borrowed(Values::of_f32(values.into()))
        }
    }

    impl Index for i32 {}
    impl Index for i64 {}
    impl Index for u32 {}
    impl Index for usize {}
}

impl<T: sealed::Float> Float for T {}
impl<T: sealed::Index> CsrIndex for T {}
