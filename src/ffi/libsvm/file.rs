//! `svm_save_model` and `svm_load_model`, through the library's own reader and writer.

use std::path::Path;

use super::abi::{Layout, svm_model};
use super::arrays::Odds;
use super::model::Owned;
use super::problem::{Entries, nodes, own_columns};
use crate::data::{Label, Rows, Schema};
use crate::ffi::status::Failure;
use crate::formats::{LibsvmArrays, ModelFormat, write_in_place};
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{Model, ModelParts};

pub fn load<L: Layout>(path: &Path) -> Result<Owned<L>, Failure> {
    let parts = Model::load(path)?.into_parts();
    // The file may be in our own format, and hold more than the struct can.
    ModelFormat::Libsvm.check(&parts.classes, parts.scaling.is_some())?;
    ModelFormat::Libsvm.check_schema(&parts.schema)?;
    Ok(Owned::loaded(&parts)?)
}

/// # Safety
/// Each array is NULL or as long as the counts say, and each support vector is NULL or has an end.
pub unsafe fn save<L: Layout>(model: &svm_model<L>, path: &Path) -> Result<(), Failure> {
    // SAFETY: the caller vouches for all of it.
    let (given, odds, vectors) = unsafe {
        let given = model.arrays()?;
        let vectors = nodes(given.vectors, "a support vector")?;
        (given, model.odds(), vectors)
    };
    let copy = |values: &[f64]| limits::collect(values.len(), values.iter().copied());
    let mut arrays = LibsvmArrays {
        sv_coef: given.coefficient_rows().map(copy).collect::<Result<_, _>>()?,
        rho: copy(given.rho)?,
        ..LibsvmArrays::default()
    };
    match odds {
        Some(Odds::Sigmoids { a, b }) => {
            (arrays.prob_a, arrays.prob_b) = (Some(copy(a)?), Some(copy(b)?));
        }
        Some(Odds::Laplace(scale)) => arrays.prob_a = Some(vec![scale]),
        Some(Odds::Marks(marks)) => arrays.prob_density_marks = Some(marks.to_vec()),
        None => {}
    }
    let mut schema = Schema::default();
    let vectors = if given.kernel == Kernel::Precomputed {
        Rows::markers(own_columns(&vectors)?, 0)?
    } else {
        let entries = Entries::read(&vectors)?;
        schema.zero_based = entries.zero_based;
        entries.into_sparse()?
    };
    let class_sizes: Vec<usize> = given.sizes.iter().map(|&size| size as usize).collect();
    let labels = given.labels.iter();
    let parts = ModelParts {
        task: given.task,
        kernel: given.kernel,
        classes: labels.map(|&l| Label::from_number(l.into())).collect(),
        vectors,
        decisions: arrays.decisions(given.task, &class_sizes)?,
        class_sizes,
        scaling: None,
        calibration: arrays.calibration(given.task)?,
        schema,
        summary: None,
    };
    // Callers hold the file open, as they may with LIBSVM, so it cannot be replaced.
    Ok(write_in_place(path, &Model::new(parts)?.to_bytes(ModelFormat::Libsvm)?)?)
}
