//! NumPy's and SciPy's arrays as rows, borrowed where they lie, and back.

use numpy::{
    Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smo::{CsrIndex, Dataset, Float, Row, Rows, Targets};

use crate::errors::exception;

pub type Vector<'py, T = f64> = PyReadonlyArray1<'py, T>;

/// A dense array, or a CSR matrix's `indptr`, `indices`, `data` and width.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    Csr(Vector<'py, i32>, Vector<'py, i32>, Values<'py>, usize),
    LargeCsr(Vector<'py, i64>, Vector<'py, i64>, Values<'py>, usize),
}

#[derive(FromPyObject)]
pub enum Values<'py> {
    Double(Vector<'py, f64>),
    Single(Vector<'py, f32>),
}

impl Matrix<'_> {
    pub fn rows(&self) -> PyResult<Rows<'_>> {
        match self {
            Self::Double(x) => Rows::dense(by_rows(x)?, x.shape()[1]).map_err(exception),
            Self::Single(x) => Rows::dense_f32(by_rows(x)?, x.shape()[1]).map_err(exception),
            Self::Csr(starts, columns, values, width) => values.rows(starts, columns, *width),
            Self::LargeCsr(starts, columns, values, width) => values.rows(starts, columns, *width),
        }
    }
}

fn by_rows<'a, T: Element>(x: &'a PyReadonlyArray2<T>) -> PyResult<&'a [T]> {
    match x.is_c_contiguous() {
        true => Ok(x.as_slice()?),
        false => Err(PyValueError::new_err("the array is not in C order")),
    }
}

impl Values<'_> {
    fn rows<'a, I: CsrIndex + Element>(
        &'a self,
        starts: &'a Vector<I>,
        columns: &'a Vector<I>,
        width: usize,
    ) -> PyResult<Rows<'a>> {
        fn csr<'a, I: CsrIndex, V: Float + Element>(
            (starts, columns, width): (&'a [I], &'a [I], usize),
            values: &'a Vector<V>,
        ) -> PyResult<Rows<'a>> {
            Rows::csr(starts, columns, values.as_slice()?, width).map_err(exception)
        }
        let pattern = (starts.as_slice()?, columns.as_slice()?, width);
        match self {
            Self::Double(values) => csr(pattern, values),
            Self::Single(values) => csr(pattern, values),
        }
    }
}

/// Rows, targets and weights. The target of a class is its place in `classes_`.
#[derive(FromPyObject)]
pub struct Data<'py>(Matrix<'py>, Option<Vector<'py>>, Option<Vector<'py>>);

impl Data<'_> {
    pub fn dataset(&self) -> PyResult<Dataset<'_>> {
        let Self(x, y, weights) = self;
        let targets = match y {
            Some(y) => Targets::Numbers(y.as_slice()?.into()),
            None => Targets::None,
        };
        let data = Dataset::with_targets(x.rows()?, targets).map_err(exception)?;
        match weights {
            Some(weights) => data.weighted(weights.as_slice()?).map_err(exception),
            None => Ok(data),
        }
    }
}

/// The arrays of a CSR matrix, built row by row.
pub struct Csr {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Csr {
    pub fn of(rows: impl Iterator<Item = impl IntoIterator<Item = (u32, f64)>>) -> Self {
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in rows {
            entries.extend(row);
            starts.push(entries.0.len());
        }
        Self { starts, columns: entries.0, values: entries.1 }
    }

    /// In the form of a [`Matrix`].
    pub fn into_python(self, py: Python, width: usize) -> PyResult<Bound<PyAny>> {
        let (starts, columns) = (self.starts.into_pyarray(py), self.columns.into_pyarray(py));
        (starts, columns, self.values.into_pyarray(py), width).into_bound_py_any(py)
    }
}

/// A copy of `rows`, in the form of a [`Matrix`].
pub fn to_python<'py>(py: Python<'py>, rows: &Rows) -> PyResult<Bound<'py, PyAny>> {
    if rows.is_sparse() {
        return Csr::of(rows.iter().map(Row::entries)).into_python(py, rows.features());
    }
    table(py, dense_values(rows), [rows.len(), rows.features()])
}

/// A copy of `rows` that a model can keep.
pub fn to_owned(rows: &Rows) -> smo::Result<Rows<'static>> {
    if !rows.is_sparse() {
        return Rows::dense(dense_values(rows), rows.features());
    }
    let Csr { starts, columns, values } = Csr::of(rows.iter().map(Row::entries));
    Rows::sparse(starts, columns, values, rows.features())
}

fn dense_values(rows: &Rows) -> Vec<f64> {
    Vec::from_iter(rows.iter().map(Row::values)).concat()
}

/// Values, row after row, as an array of this shape.
pub fn table(py: Python, values: Vec<f64>, shape: [usize; 2]) -> PyResult<Bound<PyAny>> {
    Ok(values.into_pyarray(py).reshape(shape)?.into_any())
}
