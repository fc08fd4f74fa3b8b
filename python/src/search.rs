//! The search for C, gamma and the tube.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use smo::metrics::Metric;
use smo::{Candidate, Folds, Grid, Search, Split};

use crate::params::{named, params};
use crate::rows::{Data, Vector};
use crate::run::Run;
use crate::train::work;

const METRICS: [(&str, Metric); 5] = [
    ("accuracy", Metric::Accuracy),
    ("balanced_accuracy", Metric::BalancedAccuracy),
    ("auc", Metric::Auc),
    ("rmse", Metric::Rmse),
    ("mae", Metric::Mae),
];

/// A point that was tried, with each split's score unless a fit did not converge.
#[derive(IntoPyObject)]
pub struct Trial(f64, Option<f64>, f64, Option<Vec<Option<f64>>>);

/// The C, gamma and tube of every point tried, smoothest first. An empty axis is searched for.
#[pyfunction]
pub fn search(
    py: Python,
    data: Data,
    settings: &Bound<PyDict>,
    axes: (Vec<f64>, Vec<f64>, Vec<f64>),
    splits: Vec<(Vector<u32>, Vector<u32>)>,
    metric: &str,
    run: Run,
) -> PyResult<Vec<Trial>> {
    let (data, params, (c, gamma, tube)) = (data.dataset()?, params(settings)?, axes);
    let split = |(train, test): &(Vector<u32>, Vector<u32>)| {
        Ok(Split { train: train.as_slice()?.into(), test: test.as_slice()?.into() })
    };
    let search = Search {
        grid: Grid { c, gamma, tube },
        metric: Some(named(&METRICS, metric)?),
        folds: Folds::Splits(splits.iter().map(split).collect::<PyResult<_>>()?),
        keep_weights: true,
        ..Search::default()
    };
    let work = work(&data) * splits.len() as f64;
    let found = run.detached(py, work, |control| smo::search(&data, &params, &search, control))?;
    let trial = |Candidate { params, estimate, .. }| {
        Trial(params.c, params.gamma, params.tube, estimate.map(|estimate| estimate.by_split))
    };
    Ok(found.candidates.into_iter().map(trial).collect())
}
