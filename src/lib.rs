//! Support vector machines: fast training, with answers that are checked.
//!
//! Wrap your numbers in [`Rows`] and a [`Dataset`], which borrow them, and call [`train`].
//!
//! ```
//! use smo::{Dataset, Params, Prediction, Rows};
//!
//! // Exclusive or, which no line separates. The default kernel is RBF.
//! let x = [0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0];
//! let data = Dataset::new(Rows::dense(&x, 2)?, &[0.0, 0.0, 1.0, 1.0])?;
//! let model = smo::train(&data, &Params { c: 100.0, ..Params::default() })?;
//!
//! let predictions = model.predict(&Rows::dense(&[0.1, 0.9], 2)?)?;
//! assert_eq!(predictions, [Prediction::Class(1)]);
//! assert_eq!(model.classes()[1].text(), "1");
//! # Ok::<(), smo::Error>(())
//! ```
//!
//! [`cross_validate`] scores parameters and [`tune()`] searches them; [`evaluate`] and [`search`] do
//! so with a choice of folds and [`metrics`]. [`formats`] reads data files
//! and saves models, and [`classic`] has the legacy module's algorithms. Long calls take a
//! [`Control`], for threads, progress and cancellation:
//!
//! ```
//! use smo::{Control, Dataset, Error, KernelKind, Params, Rows, Task};
//!
//! // Three sparse rows: (1, 0), (0, 0) and (2, 1).
//! let rows = Rows::sparse(&[0, 1, 1, 3], &[0, 0, 1], &[1.0, 2.0, 1.0], 2)?;
//! let data = Dataset::new(rows, &[1.5, 0.0, 3.5])?;
//! let params = Params { task: Task::EpsilonSvr, kernel: KernelKind::Linear, ..Params::default() };
//!
//! let control = Control { cancelled: Some(&|| true), ..Control::default() };
//! assert!(matches!(smo::train_with(&data, &params, &control), Err(Error::Cancelled)));
//! # Ok::<(), smo::Error>(())
//! ```

pub mod classic;
mod control;
mod data;
mod error;
#[cfg(any(feature = "c-api", feature = "libsvm"))]
#[doc(hidden)]
pub mod ffi;
pub mod formats;
mod interop;
mod kernel;
pub mod limits;
mod lock;
mod memory;
pub mod metrics;
mod model;
mod solver;
mod threads;
mod train;
mod tune;

pub use control::Control;
pub use data::{
    Case, Classes, Column, ColumnNote, ColumnScale, CsrIndex, Dataset, Encoding, Float, Label,
    Notes, Preparation, Row, Rows, Scale, Scaling, Schema, Targets, Treatment,
};
pub use error::{Error, Fault, Result};
pub use kernel::Kernel;
#[cfg(feature = "probe")]
#[doc(hidden)]
pub use kernel::probe::single_precision_sums;
pub use model::{
    Calibration, Decision, Hyperplane, Model, ModelParts, Prediction, Sigmoid, Summary, Task,
    Violations, pairs,
};
pub use train::{Classic, KernelKind, Params, train, train_from, train_with};
pub use tune::{
    Candidate, Estimate, Evaluation, Folds, Grid, Search, Selection, Split, Trial, Tuned,
    Validation, cross_validate, evaluate, folds, labels_are_measurements, search, seems_to_guess,
    suggested_scale, tune,
};
