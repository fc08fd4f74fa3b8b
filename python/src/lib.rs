//! `smo_svm._native`: arrays in, one call of the library, arrays out.

mod convert;
mod errors;
mod model;
mod params;
mod rows;
mod run;
mod search;
mod train;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::convert::{from_bytes, from_libsvm, load, standardised};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::search::search;
    #[pymodule_export]
    use crate::train::fit;
}
