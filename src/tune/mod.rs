//! Cross-validation, and the search for the parameters that it scores best.

mod axes;
mod climb;
mod columns;
mod folds;
mod guess;
mod outliers;
mod paths;
mod score;
mod search;
mod splits;
mod suggest;
mod truth;
mod validate;

pub use folds::{Folds, Split};
pub use guess::seems_to_guess;
pub use score::Estimate;
pub use search::{Candidate, Search, Selection, search};
pub use suggest::{labels_are_measurements, suggested_scale};
pub use validate::{Evaluation, Validation, cross_validate, evaluate, folds};

use crate::control::Control;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::Model;
use crate::train::Params;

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

/// A [`search()`] of `grid` over stratified folds, by the usual metric and with the classes'
/// weights as given.
pub fn tune(
    data: &Dataset,
    params: &Params,
    grid: &Grid,
    folds: usize,
    control: &Control,
) -> Result<Tuned> {
    let (grid, folds) = (grid.clone(), Folds::Stratified(folds));
    let found = search(
        data,
        params,
        &Search { grid, folds, keep_weights: true, ..Search::default() },
        control,
    )?;
    let trial = |Candidate { params, estimate }| Trial { params, score: estimate.map(|e| e.plain) };
    let trials = found.candidates.into_iter().map(trial).collect();
    Ok(Tuned { model: found.model, params: found.params, score: found.estimate.plain, trials })
}
