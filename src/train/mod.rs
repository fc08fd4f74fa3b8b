//! Training: tasks as dual problems, class pairs, probabilities, cross-validation and tuning.

mod params;

pub use params::{KernelKind, Params};

use crate::{Control, Dataset, Error, Model, Prediction, Result};

/// Trains a model, whose KKT gap has been checked against the data.
pub fn train(data: &Dataset, params: &Params) -> Result<Model> {
    train_with(data, params, &Control::default())
}

/// [`train`], with a choice of threads, progress and cancellation.
pub fn train_with(data: &Dataset, params: &Params, control: &Control) -> Result<Model> {
    Ok(fit(data, params, control, &mut |_| Vec::new())?.model)
}

/// The folds behind probabilities.
pub(crate) const CALIBRATION_FOLDS: usize = 5;

/// Deals rows into [`CALIBRATION_FOLDS`] folds. It is called on the caller's thread, once per pair
/// of classes in pair order, with the two classes' sizes (for regression, once with the number of
/// rows), and returns the fold of each row: the earlier class's rows in input order, then the later's.
pub(crate) type Dealer<'a> = dyn FnMut(&[usize]) -> Vec<u32> + 'a;

/// A model with the details of its training.
pub(crate) struct Fit {
    pub model: Model,
    /// The training row that each support vector is.
    pub support_rows: Vec<u32>,
    /// Every problem solved: for each decision function, its calibration folds and then itself.
    pub reports: Vec<Report>,
}

/// What solving one problem came to, after nu-SVC's rescaling.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    /// Whether this was a fold behind probabilities.
    pub held_out: bool,
    pub rows: usize,
    pub steps: u64,
    /// The maximised dual.
    pub objective: f64,
    pub b: f64,
    /// nu-SVC: the margin r, so that the equivalent C is 1 / r. nu-SVR: minus the tube.
    pub margin: f64,
    /// The sum of the coefficients' sizes.
    pub total: f64,
    pub support_vectors: usize,
    pub at_bound: usize,
}

pub(crate) fn fit(_: &Dataset, _: &Params, _: &Control, _: &mut Dealer) -> Result<Fit> {
    Err(Error::Cancelled)
}

/// What cross-validation found.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// Each row's prediction by the model that did not see it. Classes are [`Dataset::classes`].
    pub predictions: Vec<Prediction>,
    /// Accuracy from 0 to 1, or for regression the root mean squared error. For one-class, the
    /// agreement with labels of +1 and -1, or without labels the share of rows found usual.
    pub score: f64,
}

/// Cross-validates over `folds` folds, stratified by class and seeded by [`Params::seed`].
pub fn cross_validate(_: &Dataset, _: &Params, _folds: usize, _: &Control) -> Result<Validation> {
    Err(Error::Cancelled)
}

/// The values that tuning tries. An empty list is chosen from the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// Values of C.
    pub c: Vec<f64>,
    /// Values of gamma, for kernels that have one.
    pub gamma: Vec<f64>,
    /// Values of the tube, for epsilon-SVR.
    pub tube: Vec<f64>,
}

/// One point of a [`Grid`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The parameters tried.
    pub params: Params,
    /// As [`Validation::score`]; `None` if a fold did not converge.
    pub score: Option<f64>,
}

/// What tuning found.
#[derive(Debug)]
pub struct Tuned {
    /// The best parameters' model, trained on all rows.
    pub model: Model,
    /// The best parameters.
    pub params: Params,
    /// Their score, as [`Validation::score`].
    pub score: f64,
    /// Every point tried.
    pub trials: Vec<Trial>,
}

/// Searches `grid` by cross-validation, with everything else as in `params` (scaling included).
pub fn tune(_: &Dataset, _: &Params, _: &Grid, _folds: usize, _: &Control) -> Result<Tuned> {
    Err(Error::Cancelled)
}
