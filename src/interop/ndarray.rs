//! Arrays as rows. They are borrowed if they lie row after row, and else copied.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2};

use crate::data::Rows;
use crate::error::{Error, Result};

macro_rules! rows_from_arrays {
    ($value:ty, $dense:ident) => {
        impl<'a> TryFrom<ArrayView2<'a, $value>> for Rows<'a> {
            type Error = Error;

            fn try_from(array: ArrayView2<'a, $value>) -> Result<Self> {
                let copy = || Cow::from_iter(array.iter().copied());
                Self::$dense(array.to_slice().map_or_else(copy, Cow::Borrowed), array.ncols())
            }
        }

        impl<'a> TryFrom<&'a Array2<$value>> for Rows<'a> {
            type Error = Error;

            fn try_from(array: &'a Array2<$value>) -> Result<Self> {
                array.view().try_into()
            }
        }
    };
}

rows_from_arrays!(f64, dense);
rows_from_arrays!(f32, dense_f32);
