//! `svm_train` and `svm_cross_validation`.

use std::ffi::c_int;

use super::abi::{Layout, svm_parameter, svm_problem};
use super::model::Owned;
use super::problem::Problem;
use super::{folds, print};
use crate::control::Control;
use crate::data::{Dataset, Label, Rows, Schema};
use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::kernel::Kernel;
use crate::model::{Calibration, Model, ModelParts, Prediction, Task, pairs};
use crate::train::assemble::Trained;
use crate::train::{KernelKind, Params, fit_as_libsvm};

/// # Safety
/// The arrays of both structs are NULL or as long as they say, and each row is NULL or has an end.
pub unsafe fn train<L: Layout>(
    problem: &svm_problem,
    param: &svm_parameter,
) -> Result<Owned<L>, Failure> {
    // SAFETY: the caller vouches for all of it.
    let (params, copy, x) = unsafe {
        let (params, copy) = read::<L>(problem, param)?;
        (params, copy, problem.rows()?)
    };
    Ok(Owned::trained(&fit_aloud::<L>(copy, params)?, param, x)?)
}

/// Fills `target` with each row's prediction by the model that did not see it.
///
/// # Safety
/// As for [`train`], and `target` has a value for each row.
pub unsafe fn cross_validate<L: Layout>(
    problem: &svm_problem,
    param: &svm_parameter,
    fold_count: c_int,
    target: &mut [f64],
) -> Result<(), Failure> {
    // SAFETY: the caller vouches for both.
    let (params, problem) = unsafe { read::<L>(problem, param) }?;
    let rows = problem.rows.len();
    if fold_count < 2 || rows < 2 {
        return Err(Failure::argument("it needs at least 2 folds and 2 rows"));
    }
    if fold_count as usize > rows {
        print::warn("WARNING: there are more folds than rows, so each row is left out once");
    }
    let fold_count = rows.min(fold_count as usize);
    let groups = if params.task.is_classification() && fold_count < rows {
        let classes = problem.classes()?;
        let mut groups = vec![Vec::new(); classes.labels().len()];
        for (row, &class) in (0..).zip(classes.of_rows()) {
            groups[class as usize].push(row);
        }
        groups
    } else {
        vec![(0..rows as u32).collect()]
    };
    let folds = folds::draw(groups, fold_count);
    for (f, held_out) in folds.iter().enumerate() {
        let others = [folds[..f].concat(), folds[f + 1..].concat()].concat();
        let model = fit_aloud::<L>(problem.select(&others)?, params.clone())?.model;
        let predictions = predict(&model, &problem.select(held_out)?.rows)?;
        for (&row, prediction) in held_out.iter().zip(predictions) {
            target[row as usize] = match prediction {
                Prediction::Class(class) => model.classes()[class].number().unwrap_or(f64::NAN),
                Prediction::Value(value) => value,
            };
        }
    }
    Ok(())
}

/// What `svm_predict`, or `svm_predict_probability` if the model has them, says of each row.
fn predict(model: &Model, rows: &Rows) -> crate::error::Result<Vec<Prediction>> {
    let mut predictions = vec![Prediction::Class(0); rows.len()];
    let control = Control::default();
    model.evaluate(rows, &control, &mut predictions, |values, prediction| {
        prediction[0] = match (model.probability_count(), model.classes().len()) {
            (0, 0) => model.decide(values),
            // A decision value of zero goes to the later class here.
            (0, classes) => {
                Prediction::Class(crate::model::vote(classes, values.iter().map(|&f| f >= 0.0)))
            }
            (count, _) => model.decide_by_probability(values, &mut vec![0.0; count]),
        };
    })?;
    Ok(predictions)
}

/// Trains with LIBSVM's folds, warnings and printed text.
fn fit_aloud<L: Layout>(problem: Problem, mut params: Params) -> crate::error::Result<Trained> {
    let data = problem.into_dataset(params.task)?;
    let mut costs = Vec::new();
    if params.task.is_classification() {
        let classes = data.classes()?;
        costs.resize(classes.labels().len(), 1.0);
        for (label, weight) in std::mem::take(&mut params.class_weights) {
            match classes.labels().iter().position(|l| l.same_class(&label)) {
                Some(class) => costs[class] *= weight,
                None => print::warn(&format!(
                    "WARNING: class label {label} specified in weight is not found"
                )),
            }
        }
        if params.task == Task::CSvc {
            let weights = classes.labels().iter().zip(&costs);
            let weights = weights.filter(|(_, weight)| **weight != 1.0);
            params.class_weights = weights.map(|(l, &weight)| (l.clone(), weight)).collect();
        }
    }
    let fit = match costs.len() {
        1 => only_class(&data, &params)?,
        _ => fit_as_libsvm(&data, &params, &mut folds::deal)?,
    };
    if let Some(shortfall) = &fit.shortfall {
        print::warn(&format!("WARNING: the model is unfinished: {shortfall}"));
    }
    if L::HAS_MARKS && params.probability && fit.model.parts().calibration.is_none() {
        print::warn("WARNING: too few rows on one side of the boundary to give probabilities");
    }
    // A class that weighs nothing is left out of the model.
    costs.retain(|&cost| cost > 0.0);
    let equal_costs = pairs(costs.len()).map(|(i, j)| costs[i] == costs[j]);
    print::training::<L>(&fit, &params, equal_costs.chain([true]));
    Ok(fit)
}

/// The library refuses to train on one class, but LIBSVM's callers expect a model that names it.
fn only_class(data: &Dataset, params: &Params) -> crate::error::Result<Trained> {
    let model = Model::new(ModelParts {
        task: params.task,
        kernel: params.kernel_for(data.rows().features()),
        classes: data.classes()?.labels().to_vec(),
        vectors: data.rows().select(&[]),
        class_sizes: vec![0],
        decisions: Vec::new(),
        scaling: None,
        calibration: (params.probability).then_some(Calibration::Sigmoids(Vec::new())),
        schema: Schema::default(),
        summary: None,
    })?;
    Ok(Trained { model, is_unfinished: false, reports: Vec::new(), shortfall: None })
}

/// # Safety
/// As for [`train`].
unsafe fn read<L: Layout>(
    problem: &svm_problem,
    param: &svm_parameter,
) -> Result<(Params, Problem), Failure> {
    let (task, kernel) = (param.task()?, param.kernel()?);
    let mut params = Params {
        task,
        kernel: KernelKind::of(kernel),
        gamma: kernel.gamma(),
        coef0: kernel.coef0().unwrap_or(0.0),
        tolerance: param.eps,
        // LIBSVM trains with any cache size, zero included.
        cache_mb: param.cache_size.max(1.0),
        shrinking: param.shrinking != 0,
        probability: param.probability != 0 && (L::HAS_MARKS || task != Task::OneClass),
        ..Params::default()
    };
    // Callers leave unset what their task does not use.
    if let Kernel::Polynomial { degree, .. } = kernel {
        params.degree = degree;
    }
    match task {
        Task::CSvc => params.c = param.c,
        Task::NuSvc | Task::OneClass => params.nu = param.nu,
        Task::EpsilonSvr => (params.c, params.tube) = (param.c, param.p),
        Task::NuSvr => (params.c, params.nu) = (param.c, param.nu),
    }
    if task.is_classification() {
        let count = pointer::count(param.nr_weight, "nr_weight")?;
        // SAFETY: the caller vouches for both arrays.
        let (labels, weights) = unsafe {
            let labels = pointer::slice(param.weight_label, count, "weight_label")?;
            (labels, pointer::slice(param.weight, count, "weight")?)
        };
        let labels = labels.iter().map(|&label| Label::from_number(label.into()));
        params.class_weights = labels.zip(weights.iter().copied()).collect();
    }
    params.check()?;
    // SAFETY: the caller vouches for it.
    let problem = unsafe { Problem::read(problem, task, params.kernel == KernelKind::Precomputed) };
    Ok((params, problem?))
}
