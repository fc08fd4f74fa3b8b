//! The C interfaces. Each export checks its pointers, makes one safe call and reports a status.
#![allow(unsafe_code, reason = "C hands us raw pointers")]
#![allow(non_camel_case_types, reason = "types carry their C names")]

#[cfg(feature = "c-api")]
pub mod legacy;
#[cfg(feature = "libsvm")]
pub mod libsvm;
#[cfg(feature = "c-api")]
pub mod native;
pub mod pointer;
pub mod status;
