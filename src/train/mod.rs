//! Training: tasks as dual problems, class pairs and probabilities.

pub(crate) mod assemble;
mod calibrate;
mod classic;
mod cost_path;
pub(crate) mod deck;
mod earlier;
mod params;
pub(crate) mod pose;
mod precomputed;
pub(crate) mod shortfall;
pub(crate) mod study;
mod twins;

use assemble::Plan;
pub use classic::Classic;
use deck::Deck;
pub use params::{KernelKind, Params};
use study::{Passes, Study};

use crate::control::Control;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::threads::Threads;

/// Trains a model, whose KKT gap has been checked against the data.
pub fn train(data: &Dataset, params: &Params) -> Result<Model> {
    train_with(data, params, &Control::default())
}

/// [`train`], with a choice of threads, progress and cancellation.
pub fn train_with(data: &Dataset, params: &Params, control: &Control) -> Result<Model> {
    train_study(&Study::new(data, params)?, params, control)
}

/// [`train_with`], starting from the solution in an `earlier` model of the same task, which saves
/// time when the rows or the parameters have changed a little. Its support vectors are found among
/// the rows by their values, so rows may have been added, removed or moved. The result is the same
/// optimum as from any start.
pub fn train_from(
    data: &Dataset,
    params: &Params,
    earlier: &Model,
    control: &Control,
) -> Result<Model> {
    train_study(&Study::new(data, params)?.starting_from(earlier, params)?, params, control)
}

fn train_study(study: &Study, params: &Params, control: &Control) -> Result<Model> {
    let mut deck = Deck::new(params.seed);
    let dealer = &mut |strata: &[usize]| deck.deal(strata, CALIBRATION_FOLDS);
    let Fit { model, is_unfinished, .. } = fit_study(study, params, control, dealer)?;
    if is_unfinished { Err(Error::StepLimit { model: Box::new(model) }) } else { Ok(model) }
}

/// The folds behind probabilities.
pub(crate) const CALIBRATION_FOLDS: usize = 5;

/// Deals rows into [`CALIBRATION_FOLDS`] folds. It is called on the caller's thread, once per pair
/// of classes in pair order, with the two classes' sizes (for regression, once with the number of
/// rows), and returns the fold of each row: the earlier class's rows in input order, then the later's.
pub(crate) type Dealer<'a> = dyn FnMut(&[usize]) -> Vec<u32> + 'a;

/// A model with the details of its training.
#[cfg_attr(not(feature = "libsvm"), allow(dead_code, reason = "for LIBSVM's face"))]
pub(crate) struct Fit {
    pub model: Model,
    /// Whether [`Params::max_steps`] stopped a decision function short.
    pub is_unfinished: bool,
    /// Every problem solved: for each decision function, its calibration folds and then itself.
    pub reports: Vec<Report>,
    /// For LIBSVM's callers: why the model is not the optimum, if it is not.
    pub shortfall: Option<String>,
}

/// What solving one problem came to, after nu-SVC's rescaling.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "libsvm"), allow(dead_code, reason = "for LIBSVM's face"))]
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

/// Trains as LIBSVM's callers expect: see [`study::Convention`].
#[cfg(feature = "libsvm")]
pub(crate) fn fit_as_libsvm(data: &Dataset, params: &Params, dealer: &mut Dealer) -> Result<Fit> {
    let study = Study::with_convention(data, params, study::Convention::Libsvm)?;
    fit_study(&study, params, &Control::default(), dealer)
}

fn fit_study(
    study: &Study,
    params: &Params,
    control: &Control,
    dealer: &mut Dealer,
) -> Result<Fit> {
    let groups = study.all_groups(params)?;
    let plan = Plan { study, params, groups: &groups };
    let folds = plan.deal(dealer)?;
    let fit = Threads::run(control, study.work(), study.data.rows().footprint(), |threads| {
        study.in_space(params, &groups, Passes::of(params), threads, |space| {
            plan.assemble(space, &plan.solve(space, &folds, None, threads)?)
        })
    })?;
    control.report(1.0);
    Ok(fit)
}
