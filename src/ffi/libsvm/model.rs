//! Making and freeing an `svm_model`. Its blocks come from `malloc`, since callers may free them.

use std::ffi::c_int;
use std::ptr::null_mut;

use super::abi::{Layout, TASKS, svm_model, svm_node, svm_parameter};
use crate::error::{Error, Result};
use crate::formats::LibsvmArrays;
use crate::kernel::Kernel;
use crate::model::ModelParts;
use crate::train::assemble::Trained;

/// A model that is freed when dropped, unless it has been released to the caller.
pub struct Owned<L: Layout>(*mut svm_model<L>);

impl<L: Layout> Owned<L> {
    /// A trained model, whose support vectors are rows of `x`.
    pub fn trained(fit: &Trained, param: &svm_parameter, x: &[*const svm_node]) -> Result<Self> {
        let mut owned = Self::without_vectors(fit.model.parts(), *param)?;
        let model = owned.model();
        let rows = fit.model.support_rows().unwrap_or_default().iter();
        model.sv = block(rows.clone().map(|&row| x[row as usize]))?;
        model.sv_indices = block(rows.map(|&row| row as c_int + 1))?;
        Ok(owned)
    }

    /// A model that owns its support vectors, all in one block.
    pub fn loaded(parts: &ModelParts) -> Result<Self> {
        let mut param = svm_parameter::of_kernel(parts.kernel);
        param.svm_type = TASKS.iter().take_while(|&&task| task != parts.task).count() as c_int;
        let mut owned = Self::without_vectors(parts, param)?;
        let model = owned.model();
        let (vectors, first_index) = (&parts.vectors, u32::from(!parts.schema.zero_based));
        model.sv = zeroed(vectors.len())?;
        model.free_sv = 1;
        if vectors.is_empty() {
            return Ok(owned);
        }
        let mut next = zeroed::<svm_node>(vectors.stored_values() + vectors.len())?;
        for (i, row) in vectors.iter().enumerate() {
            let node = |(column, value): (u32, f64)| match parts.kernel {
                Kernel::Precomputed => svm_node { index: 0, value: f64::from(column) + 1.0 },
                _ => svm_node { index: (column + first_index) as c_int, value },
            };
            // SAFETY: there is a pointer for each vector, and a node for each value and each end.
            unsafe {
                model.sv.add(i).write(next);
                for node in row.entries().map(node).chain([svm_node::END]) {
                    next.write(node);
                    next = next.add(1);
                }
            }
        }
        Ok(owned)
    }

    fn without_vectors(parts: &ModelParts, param: svm_parameter) -> Result<Self> {
        let arrays = LibsvmArrays::of(parts)?;
        let numbers = |values: &Vec<f64>| block(values.iter().copied());
        let if_there = |values: &Option<Vec<f64>>| values.as_ref().map_or(Ok(null_mut()), numbers);
        let mut owned = Self(zeroed(1)?);
        let model = owned.model();
        model.param = param;
        model.l = parts.vectors.len() as c_int;
        model.nr_class = arrays.sv_coef.len() as c_int + 1;
        model.sv_coef = zeroed(arrays.sv_coef.len())?;
        for (i, row) in arrays.sv_coef.iter().enumerate() {
            // SAFETY: there is a pointer for each row.
            unsafe { model.sv_coef.add(i).write(numbers(row)?) };
        }
        model.rho = numbers(&arrays.rho)?;
        model.prob_a = if_there(&arrays.prob_a)?;
        model.prob_b = if_there(&arrays.prob_b)?;
        if L::HAS_MARKS {
            model.prob_density_marks = L::new(if_there(&arrays.prob_density_marks)?);
        } else if arrays.prob_density_marks.is_some() {
            let cause = "the model has prob_density_marks, which need libsvm.so.4";
            return Err(Error::model(cause));
        }
        if parts.task.is_classification() {
            let labels = parts.classes.iter();
            model.label = block(labels.map(|label| label.number().unwrap_or(0.0) as c_int))?;
            model.n_sv = block(parts.class_sizes.iter().map(|&size| size as c_int))?;
        }
        Ok(owned)
    }

    fn model(&mut self) -> &mut svm_model<L> {
        // SAFETY: we own it, and all zeros is a valid model struct.
        unsafe { &mut *self.0 }
    }

    pub fn release(self) -> *mut svm_model<L> {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl<L: Layout> Drop for Owned<L> {
    fn drop(&mut self) {
        // SAFETY: each pointer is NULL or a block of our own.
        unsafe {
            self.model().free_content();
            free(&mut self.0);
        }
    }
}

impl<L: Layout> svm_model<L> {
    /// Frees the arrays, and leaves their pointers NULL.
    ///
    /// # Safety
    /// Each array is NULL, or a block from `malloc` that is as long as the counts say.
    pub unsafe fn free_content(&mut self) {
        // SAFETY: the caller vouches for the blocks.
        unsafe {
            if self.free_sv != 0 && self.l > 0 && !self.sv.is_null() {
                libc::free(self.sv.read().cast_mut().cast());
            }
            if !self.sv_coef.is_null() {
                for class in 1..self.nr_class {
                    libc::free(self.sv_coef.add(class as usize - 1).read().cast());
                }
            }
            free(&mut self.sv);
            free(&mut self.sv_coef);
            free(&mut self.rho);
            free(&mut self.prob_a);
            free(&mut self.prob_b);
            free(&mut self.prob_density_marks.marks());
            free(&mut self.sv_indices);
            free(&mut self.label);
            free(&mut self.n_sv);
        }
        self.prob_density_marks = L::new(null_mut());
    }
}

/// # Safety
/// `block` is NULL or from `malloc`.
pub unsafe fn free<T>(block: &mut *mut T) {
    // SAFETY: the caller vouches for it.
    unsafe { libc::free(std::mem::replace(block, null_mut()).cast()) }
}

/// Never NULL, even for no values: callers take NULL to mean that the model lacks the array.
fn zeroed<T>(count: usize) -> Result<*mut T> {
    // SAFETY: `calloc` has no preconditions.
    let block = unsafe { libc::calloc(count.max(1), size_of::<T>()) };
    if block.is_null() {
        return Err(Error::OutOfMemory);
    }
    Ok(block.cast())
}

fn block<T>(values: impl ExactSizeIterator<Item = T>) -> Result<*mut T> {
    let count = values.len();
    let block = zeroed::<T>(count)?;
    for (i, value) in (0..count).zip(values) {
        // SAFETY: the block has `count` values.
        unsafe { block.add(i).write(value) };
    }
    Ok(block)
}
