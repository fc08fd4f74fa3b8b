//! Support vector machines.

#[doc(hidden)]
pub mod ffi;
