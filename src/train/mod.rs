//! Training: tasks as dual problems, class pairs and probabilities.

pub(crate) mod assemble;
mod calibrate;
mod cost_path;
pub(crate) mod deck;
mod params;
pub(crate) mod pose;
mod precomputed;
pub(crate) mod shortfall;
pub(crate) mod study;
mod twins;

use assemble::Plan;
use deck::Deck;
pub use params::{KernelKind, Params};
pub(crate) use study::Convention;
use study::{Passes, Study};

use crate::threads::Threads;
use crate::{Control, Dataset, Model, Result};

/// Trains a model, whose KKT gap has been checked against the data.
pub fn train(data: &Dataset, params: &Params) -> Result<Model> {
    train_with(data, params, &Control::default())
}

/// [`train`], with a choice of threads, progress and cancellation.
pub fn train_with(data: &Dataset, params: &Params, control: &Control) -> Result<Model> {
    let mut deck = Deck::new(params.seed);
    let dealer = &mut |strata: &[usize]| deck.deal(strata, CALIBRATION_FOLDS);
    Ok(fit(data, params, control, dealer, Convention::Own)?.model)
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
    /// The training row that each support vector is.
    pub support_rows: Vec<u32>,
    /// Every problem solved: for each decision function, its calibration folds and then itself.
    pub reports: Vec<Report>,
    /// With [`Convention::Libsvm`]: why the model is not the optimum, if it is not.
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

pub(crate) fn fit(
    data: &Dataset,
    params: &Params,
    control: &Control,
    dealer: &mut Dealer,
    convention: Convention,
) -> Result<Fit> {
    let study = Study::with_convention(data, params, convention)?;
    let groups = study.all_groups(params)?;
    let plan = Plan { study: &study, params, groups: &groups };
    let folds = plan.deal(dealer)?;
    let fit = Threads::run(control, study.work(), data.rows().footprint(), |threads| {
        study.in_space(params, &groups, Passes::of(params), threads, |space| {
            plan.assemble(space, &plan.solve(space, &folds, None, threads)?)
        })
    })?;
    control.report(1.0);
    Ok(fit)
}
