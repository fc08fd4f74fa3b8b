//! Training: tasks as dual problems, class pairs and probabilities.

pub(crate) mod assemble;
mod calibrate;
mod classic;
mod cost_path;
mod duplicates;
mod earlier;
pub(crate) mod example;
pub(crate) mod machine;
mod params;
mod precomputed;
pub(crate) mod shortfall;
pub(crate) mod space;
pub(crate) mod stratifier;
pub(crate) mod subproblem;
pub(crate) mod training_set;

use assemble::{Plan, Trained};
pub use classic::Classic;
pub use params::{KernelKind, Params};
use stratifier::{CALIBRATION_FOLDS, FoldSource, Stratifier};
use training_set::{Passes, TrainingSet};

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
    train_on(&TrainingSet::new(data, params)?, params, control)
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
    train_on(&TrainingSet::new(data, params)?.starting_from(earlier, params)?, params, control)
}

fn train_on(set: &TrainingSet, params: &Params, control: &Control) -> Result<Model> {
    let mut stratifier = Stratifier::new(params.seed);
    let draw_folds = &mut |strata: &[usize]| stratifier.deal(strata, CALIBRATION_FOLDS);
    let Trained { model, is_unfinished, .. } = fit(set, params, control, draw_folds)?;
    if is_unfinished { Err(Error::StepLimit { model: Box::new(model) }) } else { Ok(model) }
}

/// Trains as LIBSVM's callers expect: see [`training_set::Convention`].
#[cfg(feature = "libsvm")]
pub(crate) fn fit_as_libsvm(
    data: &Dataset,
    params: &Params,
    draw_folds: &mut FoldSource,
) -> Result<Trained> {
    let set = TrainingSet::with_convention(data, params, training_set::Convention::Libsvm)?;
    fit(&set, params, &Control::default(), draw_folds)
}

fn fit(
    set: &TrainingSet,
    params: &Params,
    control: &Control,
    draw_folds: &mut FoldSource,
) -> Result<Trained> {
    let groups = set.all_groups(params)?;
    let plan = Plan { set, params, groups: &groups };
    let folds = plan.deal(draw_folds)?;
    let fit = Threads::run(control, set.work(), set.data.rows().footprint(), |threads| {
        set.in_space_then(
            params,
            &groups,
            Passes::of(params),
            threads,
            |space| plan.solve(space, &folds, None, threads),
            |kernel, scaling, vectors, parts: Vec<_>| {
                plan.assemble_from(kernel, scaling, vectors, &parts)
            },
        )
    })?;
    control.report(1.0);
    Ok(fit)
}
