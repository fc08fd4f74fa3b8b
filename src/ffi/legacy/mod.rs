//! The interface of `smo_legacy.h`: the legacy module's eight functions, and calls for moving on.
//!
//! # Safety
//! What every export here asks of its caller: each pointer is NULL or valid; `alpha` and `svm_e`
//! hold `countx` values and `x` holds `countf`; what a call writes overlaps nothing else.

mod report;
mod sample;
mod settings;
mod steps;
mod whole;

pub use sample::s_Sample;
pub use settings::*;
pub use steps::*;
pub use whole::*;
