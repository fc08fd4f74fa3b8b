//! Conversions to and from other crates' types, each behind a feature of that crate's name.

#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "serde")]
mod serde;
