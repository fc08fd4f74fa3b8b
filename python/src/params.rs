//! Parameters, under scikit-learn's names.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smo::{KernelKind, Label, Params, Task};

/// Tasks go by their estimators' names.
pub const TASKS: [(&str, Task); 5] = [
    ("SVC", Task::CSvc),
    ("NuSVC", Task::NuSvc),
    ("SVR", Task::EpsilonSvr),
    ("NuSVR", Task::NuSvr),
    ("OneClassSVM", Task::OneClass),
];

pub const KERNELS: [(&str, KernelKind); 5] = [
    ("linear", KernelKind::Linear),
    ("poly", KernelKind::Polynomial),
    ("rbf", KernelKind::Rbf),
    ("sigmoid", KernelKind::Sigmoid),
    ("precomputed", KernelKind::Precomputed),
];

pub fn named<T: Copy>(names: &[(&str, T)], name: &str) -> PyResult<T> {
    let found = names.iter().find(|known| known.0 == name).map(|known| known.1);
    found.ok_or_else(|| PyValueError::new_err(format!("the name {name} is not known")))
}

pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> Option<&'static str> {
    names.iter().find(|known| known.1 == value).map(|known| known.0)
}

/// A dictionary of parameters. Those that it lacks have the library's defaults.
pub fn params(given: &Bound<pyo3::types::PyDict>) -> PyResult<Params> {
    let mut params = Params::default();
    for (key, value) in given {
        match key.extract::<&str>()? {
            "task" => params.task = named(&TASKS, value.extract()?)?,
            "kernel" => params.kernel = named(&KERNELS, value.extract()?)?,
            "gamma" => match value.extract::<&str>() {
                Ok(rule) => params.gamma_by_variance = rule == "scale",
                Err(_) => params.gamma = Some(value.extract()?),
            },
            "degree" => params.degree = count(&value)?.try_into().unwrap_or(u32::MAX),
            "coef0" => params.coef0 = value.extract()?,
            "C" => params.c = value.extract()?,
            "nu" => params.nu = value.extract()?,
            "epsilon" => params.tube = value.extract()?,
            "tol" => params.tolerance = value.extract()?,
            "max_iter" if value.lt(0)? => params.max_steps = None,
            "max_iter" => params.max_steps = Some(count(&value)?.max(1)),
            "cache_size" => params.cache_mb = value.extract()?,
            "shrinking" => params.shrinking = value.is_truthy()?,
            "probability" => params.probability = value.is_truthy()?,
            "seed" => params.seed = value.extract()?,
            "class_weight" => {
                let labels = (0..).map(|class: u32| Label::from_number(class.into()));
                params.class_weights = labels.zip(value.extract::<Vec<f64>>()?).collect();
            }
            other => return Err(PyValueError::new_err(format!("{other} is no parameter"))),
        }
    }
    Ok(params)
}

/// Python's integers have no limit.
fn count(value: &Bound<PyAny>) -> PyResult<u64> {
    Ok(value.extract::<f64>()? as u64)
}
