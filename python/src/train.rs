//! Training.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use smo::{Control, Dataset, Error, KernelKind, Params};

use crate::model::Model;
use crate::params::params;
use crate::rows::Data;
use crate::run::Run;

/// A model with a wider KKT gap is not worth returning.
const LOOSEST_TOLERANCE: f64 = 0.1;

/// Up to this many rows, a tighter solution than was asked for takes microseconds.
const FEW_ROWS: usize = 200;

/// A linear kernel and its matrix are one problem, but the solver takes two paths through it.
/// scikit-learn's callers expect both to end in the same coefficients, so small fits aim higher.
fn tightened(data: &Dataset, params: &Params) -> Option<Params> {
    let applies = matches!(params.kernel, KernelKind::Linear | KernelKind::Precomputed)
        && !params.task.has_nu()
        && params.c.is_finite()
        && params.max_steps.is_none()
        && data.rows().len() <= FEW_ROWS;
    let (tolerance, max_steps) = (params.tolerance.min(1e-9), Some(5 * FEW_ROWS as u64));
    applies.then(|| Params { tolerance, max_steps, ..params.clone() })
}

/// About the multiply-adds of one fit.
pub fn work(data: &Dataset) -> f64 {
    let rows = data.rows();
    rows.len() as f64 * (rows.stored_values() + 30 * rows.len()) as f64
}

/// The model, whether `max_iter` stopped it, and why it missed the tolerance if it did otherwise.
#[pyfunction]
#[pyo3(signature = (data, settings, run, start = None))]
pub fn fit(
    py: Python,
    data: Data,
    settings: &Bound<PyDict>,
    run: Run,
    start: Option<&Model>,
) -> PyResult<(Model, bool, Option<String>)> {
    let (data, mut params) = (data.dataset()?, params(settings)?);
    let train = |params: &Params, control: &Control| match start {
        Some(start) => smo::train_from(&data, params, &start.0, control),
        None => smo::train_with(&data, params, control),
    };
    run.detached(py, work(&data), |control| {
        if let Some(Ok(model)) = tightened(&data, &params).map(|tight| train(&tight, control)) {
            return Ok((Model(model), false, None));
        }
        // scikit-learn's callers expect the nearest model and a warning, where the library refuses.
        let mut shortfall: Option<Error> = None;
        loop {
            let (model, is_cut_short) = match train(&params, control) {
                Ok(model) => (model, false),
                Err(Error::StepLimit { model }) => (*model, true),
                Err(error @ Error::NotConverged { gap, .. }) => {
                    params.tolerance = (100.0 * params.tolerance).max(2.0 * gap).max(1e-12);
                    let first = shortfall.take().unwrap_or(error);
                    if params.tolerance > LOOSEST_TOLERANCE {
                        return Err(first);
                    }
                    shortfall = Some(first);
                    continue;
                }
                Err(error) => return Err(error),
            };
            return Ok((Model(model), is_cut_short, shortfall.map(|error| error.to_string())));
        }
    })
}
