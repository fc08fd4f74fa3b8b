//! Kernel functions, packed layouts and the vector code that evaluates them.
//!
//! A [`Frame`] turns rows into [`Points`]; [`Panels`] pack some of them and evaluate the kernel
//! against any others. [`Gram`] is that machinery as the solver sees it.

mod aligned;
mod bound;
mod bundle;
mod cache;
mod chunk;
mod finish;
mod frame;
mod function;
mod gather;
mod gram;
mod linear;
mod lookup;
mod marks;
mod mutual;
mod panels;
mod plain;
mod points;
mod pool;
#[cfg(feature = "probe")]
pub(crate) mod probe;
mod rare;
mod real;
pub(crate) mod simd;
mod single;
mod terms;
mod vector;
mod window;

pub(crate) use aligned::Aligned;
pub(crate) use bundle::{BATCH, Bundle, PLACES};
pub(crate) use frame::Frame;
pub use function::Kernel;
pub(crate) use gram::{Gram, Matrix, View};
pub(crate) use linear::Normal;
pub(crate) use panels::{Panels, STRIDE_UNIT, Weights};
pub(crate) use points::Points;
pub(crate) use pool::Pool;
pub(crate) use real::{Real, TAGS, Vector};
pub(crate) use single::{Single, Sum};
pub(crate) use terms::{Terms, add_at, add_to_some, counting, pick};
#[cfg(feature = "libsvm")]
pub(crate) use vector::kernel_of_each;
pub(crate) use vector::{add_scaled, dot, load};
pub(crate) use window::{OnDemand, Window};
