//! The library's errors as Python's.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use smo::Error;

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        // With its number, it becomes the usual subclass, such as FileNotFoundError.
        Error::Io { name, cause } => match cause.raw_os_error() {
            Some(number) if cfg!(unix) => PyOSError::new_err((number, cause.to_string(), name)),
            _ => std::io::Error::new(cause.kind(), format!("{name}: {cause}")).into(),
        },
        // Programs look for scikit-learn's words.
        Error::Parameter(message) if message.contains("is infeasible") => {
            PyValueError::new_err(format!("specified nu is infeasible. {message}"))
        }
        Error::Data(fault) if fault.contains("too large for this kernel") => PyValueError::new_err(
            format!("The dual coefficients or intercepts are not finite: {fault}"),
        ),
        _ => PyValueError::new_err(error.to_string()),
    }
}
