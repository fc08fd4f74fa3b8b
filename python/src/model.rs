//! A trained model: what it holds, and what it predicts.

use std::io::Write;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use smo::formats::{AtomicFile, CHeader, LibsvmArrays, ModelFormat};
use smo::{Control, Kernel, KernelKind, Label, Prediction, Rows, Summary};

use crate::errors::exception;
use crate::params::{KERNELS, TASKS, name_of, named, params};
use crate::rows::{Csr, Data, Matrix, Vector, table, to_python};
use crate::run::Run;

const FORMATS: [(&str, ModelFormat); 2] =
    [("smo", ModelFormat::Smo), ("libsvm", ModelFormat::Libsvm)];

type Array<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "smo_svm._native")]
pub struct Model(pub smo::Model);

impl Model {
    /// The result of a `job` that takes the decision values of `rows`.
    fn on<T: Send>(
        &self,
        py: Python,
        rows: &Rows,
        run: &Run,
        job: impl FnOnce(&smo::Model, &Control) -> smo::Result<T> + Send,
    ) -> PyResult<T> {
        let sources = match self.0.parts().kernel {
            Kernel::Linear => self.0.decisions().len(),
            _ => self.0.support_vectors().len(),
        };
        let work = sources as f64 * (rows.stored_values() + 30 * rows.len()) as f64;
        // One row cannot be shared among threads.
        run.detached(py, if rows.len() == 1 { 0.0 } else { work }, |control| job(&self.0, control))
    }
}

#[pymethods]
impl Model {
    /// Each row's value, or its place among the model's classes.
    fn predict<'py>(&self, py: Python<'py>, x: Matrix, run: Run) -> PyResult<Array<'py>> {
        let rows = x.rows()?;
        let all = self.on(py, &rows, &run, |model, control| model.predict_with(&rows, control))?;
        let number = |prediction| match prediction {
            Prediction::Class(class) => class as f64,
            Prediction::Value(value) => value,
        };
        Ok(PyArray1::from_iter(py, all.into_iter().map(number)).into_any())
    }

    fn decision_values<'py>(&self, py: Python<'py>, x: Matrix, run: Run) -> PyResult<Array<'py>> {
        let rows = x.rows()?;
        let all =
            self.on(py, &rows, &run, |model, control| model.decision_values(&rows, control))?;
        table(py, all, [rows.len(), self.0.decisions().len()])
    }

    fn probabilities<'py>(&self, py: Python<'py>, x: Matrix, run: Run) -> PyResult<Array<'py>> {
        let rows = x.rows()?;
        let all = self.on(py, &rows, &run, |model, control| model.probabilities(&rows, control))?;
        table(py, all.1, [rows.len(), self.0.probability_count()])
    }

    /// Each row's violation, and each decision function's two extremes.
    fn violations<'py>(
        &self,
        py: Python<'py>,
        data: Data,
        support: (Vector<i64>, Vector<i64>),
        settings: &Bound<PyDict>,
        run: Run,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let (data, params) = (data.dataset()?, params(settings)?);
        let support = support.0.as_slice()?.iter().zip(support.1.as_slice()?);
        let support = Vec::from_iter(support.map(|(&row, &vector)| (row as usize, vector as u32)));
        let found = self.on(py, data.rows(), &run, |model, control| {
            model.violations(&data, &support, (params.c, params.tube), control)
        })?;
        let extremes = table(py, found.extremes.concat(), [found.extremes.len(), 2])?;
        Ok((found.of_rows.into_pyarray(py).into_any(), extremes))
    }

    /// The parameters that the model records, under scikit-learn's names.
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (parts, all) = (self.0.parts(), PyDict::new(py));
        all.set_item("task", name_of(&TASKS, parts.task))?;
        all.set_item("kernel", name_of(&KERNELS, KernelKind::of(parts.kernel)))?;
        all.set_item("probability", self.0.probability_count() > 0)?;
        if let Kernel::Polynomial { degree, .. } = parts.kernel {
            all.set_item("degree", degree)?;
        }
        let numbers = [
            ("gamma", parts.kernel.gamma()),
            ("coef0", parts.kernel.coef0()),
            ("C", parts.summary.map(|summary| summary.c)),
            ("nu", parts.summary.map(|summary| summary.nu)),
            ("epsilon", parts.summary.map(|summary| summary.tube)),
            ("tol", parts.summary.map(|summary| summary.tolerance)),
        ];
        for (name, number) in numbers.into_iter().filter(|entry| entry.1.is_some()) {
            all.set_item(name, number)?;
        }
        Ok(all)
    }

    #[getter]
    fn kkt_gap(&self) -> f64 {
        self.0.parts().summary.map_or(f64::NAN, |summary| summary.kkt_gap)
    }

    #[getter]
    fn labels(&self) -> Vec<&str> {
        self.0.classes().iter().map(Label::text).collect()
    }

    #[getter]
    fn support_counts(&self) -> Vec<usize> {
        self.0.support_vector_counts()
    }

    #[getter]
    fn class_sizes(&self) -> Vec<usize> {
        self.0.parts().class_sizes.clone()
    }

    #[getter]
    fn features(&self) -> usize {
        self.0.features()
    }

    #[getter]
    fn feature_names(&self) -> Vec<String> {
        self.0.feature_names().to_vec()
    }

    /// Whether it takes a table's columns as they stand.
    #[getter]
    fn takes_numbers(&self) -> bool {
        self.0.parts().schema.preparation.as_ref().is_none_or(|preparation| preparation.is_plain())
    }

    #[getter]
    fn support_rows<'py>(&self, py: Python<'py>) -> Array<'py> {
        PyArray1::from_slice(py, self.0.support_rows().unwrap_or_default()).into_any()
    }

    #[getter]
    fn steps<'py>(&self, py: Python<'py>) -> Array<'py> {
        PyArray1::from_slice(py, self.0.steps().unwrap_or_default()).into_any()
    }

    fn support_vectors<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        to_python(py, self.0.support_vectors())
    }

    /// LIBSVM's `sv_coef` and `rho`.
    fn libsvm_arrays<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>)> {
        let LibsvmArrays { sv_coef, rho, .. } =
            LibsvmArrays::of(self.0.parts()).map_err(exception)?;
        let shape = [sv_coef.len(), self.0.support_vectors().len()];
        Ok((table(py, sv_coef.concat(), shape)?, rho.into_pyarray(py).into_any()))
    }

    /// A linear model's weights and offsets, in the data's own units.
    fn hyperplanes<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>)> {
        let planes = self.0.hyperplanes().unwrap_or_default();
        let offsets = PyArray1::from_iter(py, planes.iter().map(|plane| plane.b)).into_any();
        let weights = Csr::of(planes.into_iter().map(|plane| plane.weights));
        Ok((weights.into_python(py, self.0.features())?, offsets))
    }

    #[getter]
    fn is_scaled(&self) -> bool {
        self.0.scaling().is_some()
    }

    /// A copy with these labels, and with these names unless there are none.
    fn named(&self, labels: Vec<String>, feature_names: Vec<String>) -> PyResult<Self> {
        let mut parts = self.0.parts().clone();
        parts.classes = labels.into_iter().map(Label::new).collect();
        if !feature_names.is_empty() {
            parts.schema.feature_names = feature_names;
        }
        self.0.with_parts(parts).map(Self).map_err(exception)
    }

    /// A copy in which the decision functions with no offset have this one. Far from all support
    /// vectors their value is exactly 0, and it decides which class they then vote for.
    fn lifted(&self, offset: f64) -> PyResult<Self> {
        let mut parts = self.0.parts().clone();
        parts.decisions.iter_mut().filter(|d| d.b == 0.0).for_each(|d| d.b = -offset);
        self.0.with_parts(parts).map(Self).map_err(exception)
    }

    /// A copy that records a check on more rows than it was trained on.
    fn checked_on(&self, rows: usize, tolerance: f64, kkt_gap: f64) -> PyResult<Self> {
        let mut parts = self.0.parts().clone();
        parts.summary = parts.summary.map(|own| Summary { rows, tolerance, kkt_gap, ..own });
        self.0.with_parts(parts).map(Self).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf, format: &str) -> PyResult<()> {
        let format = named(&FORMATS, format)?;
        py.detach(|| self.0.save_as(path, format)).map_err(exception)
    }

    /// The text of a C header, which is also written to `path` if there is one.
    fn c_header(&self, name: &str, path: Option<PathBuf>) -> PyResult<String> {
        let mut text = Vec::new();
        CHeader::new(&self.0, name).map_err(exception)?.write(&mut text)?;
        if let Some(path) = path {
            let mut file = AtomicFile::create(path).map_err(exception)?;
            file.write_all(&text)?;
            file.commit().map_err(exception)?;
        }
        Ok(String::from_utf8(text)?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, (Bound<'py, PyBytes>,))> {
        let bytes = self.0.to_bytes(ModelFormat::Smo).map_err(exception)?;
        Ok((py.import("smo_svm._native")?.getattr("from_bytes")?, (PyBytes::new(py, &bytes),)))
    }
}
