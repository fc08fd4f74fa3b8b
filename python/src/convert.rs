//! Models from elsewhere: files, pickles and scikit-learn's arrays.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use smo::formats::LibsvmArrays;
use smo::{ColumnScale, Label, ModelParts, Scale, Scaling, Schema};

use crate::errors::exception;
use crate::model::Model;
use crate::params::params;
use crate::rows::{Matrix, to_owned};

#[pyfunction]
pub fn load(py: Python, path: PathBuf) -> PyResult<Model> {
    py.detach(|| smo::Model::load(path)).map(Model).map_err(exception)
}

#[pyfunction]
pub fn from_bytes(bytes: &[u8]) -> PyResult<Model> {
    smo::Model::from_bytes(bytes).map(Model).map_err(exception)
}

/// A model from LIBSVM's `nSV`, `sv_coef`, `rho` and (`probA`, `probB`).
#[pyfunction]
pub fn from_libsvm(
    settings: &Bound<PyDict>,
    vectors: Matrix,
    class_sizes: Vec<usize>,
    sv_coef: Vec<Vec<f64>>,
    rho: Vec<f64>,
    sigmoids: Option<(Vec<f64>, Vec<f64>)>,
) -> PyResult<Model> {
    let (params, vectors) = (params(settings)?, vectors.rows()?);
    let (prob_a, prob_b) = sigmoids.unzip();
    let arrays = LibsvmArrays { sv_coef, rho, prob_a, prob_b, prob_density_marks: None };
    let build = || {
        smo::Model::new(ModelParts {
            task: params.task,
            kernel: params.kernel_for(vectors.features()),
            classes: (0..class_sizes.len()).map(|class| Label::from_number(class as f64)).collect(),
            vectors: to_owned(&vectors)?,
            decisions: arrays.decisions(params.task, &class_sizes)?,
            class_sizes,
            scaling: None,
            calibration: arrays.calibration(params.task)?,
            schema: Schema::default(),
            summary: None,
        })
    };
    build().map(Model).map_err(exception)
}

/// A copy of `model` that first takes each column's mean off, and divides by its deviation.
#[pyfunction]
pub fn standardised(model: &Model, means: Vec<f64>, deviations: Vec<f64>) -> PyResult<Model> {
    let scale = |(column, (shift, deviation)): (u32, (f64, f64))| ColumnScale {
        column,
        shift,
        factor: deviation.recip(),
    };
    let columns = (0..).zip(means.into_iter().zip(deviations)).map(scale).collect();
    let scaling = Some(Scaling { kind: Scale::Standard, columns });
    model
        .0
        .with_parts(ModelParts { scaling, ..model.0.parts().clone() })
        .map(Model)
        .map_err(exception)
}
