//! Support vector machines: fast training, with answers that are checked.

pub mod classic;
mod control;
mod data;
mod error;
#[doc(hidden)]
pub mod ffi;
pub mod formats;
mod kernel;
pub mod limits;
mod memory;
mod model;
mod solver;
mod threads;
mod train;

pub use control::Control;
pub use data::{Classes, ColumnScale, Dataset, Label, Row, Rows, Scale, Scaling, Schema, Targets};
pub use error::{Error, Result};
pub use kernel::Kernel;
#[cfg(feature = "probe")]
#[doc(hidden)]
pub use kernel::probe::single_precision_sums;
pub use model::{
    Calibration, Decision, Hyperplane, Model, ModelParts, Prediction, Sigmoid, Summary, Task, pairs,
};
pub use train::{
    Grid, KernelKind, Params, Trial, Tuned, Validation, cross_validate, train, train_with, tune,
};
