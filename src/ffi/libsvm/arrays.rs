//! A caller's `svm_model`, checked as far as it can be. The struct is the whole state, so every
//! call looks at it afresh.

use std::ffi::c_int;

use super::abi::{Layout, svm_model, svm_node};
use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::kernel::Kernel;
use crate::model::{Task, pair_count};

/// How many marks a one-class model with probabilities has.
const MARKS: usize = 10;

/// The arrays that prediction reads.
pub struct ModelArrays<'a> {
    pub task: Task,
    pub kernel: Kernel,
    pub vectors: &'a [*const svm_node],
    /// Each is as long as `vectors`.
    coefficients: &'a [*mut f64],
    /// One for each decision function.
    pub rho: &'a [f64],
    /// Empty unless it classifies.
    pub labels: &'a [c_int],
    /// One for each label: none negative, and adding up to the number of vectors.
    pub sizes: &'a [c_int],
}

/// The arrays behind probabilities.
pub enum Odds<'a> {
    Sigmoids { a: &'a [f64], b: &'a [f64] },
    Laplace(f64),
    Marks(&'a [f64; MARKS]),
}

impl ModelArrays<'_> {
    pub fn coefficient_rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.coefficients.len()).map(|row| self.coefficients(row))
    }

    /// Row `row` of `sv_coef`.
    #[inline(always)]
    pub fn coefficients(&self, row: usize) -> &[f64] {
        // SAFETY: `arrays` has checked each row.
        unsafe { pointer::slice(self.coefficients[row], self.vectors.len(), "") }.unwrap_or(&[])
    }
}

impl<L: Layout> svm_model<L> {
    /// # Safety
    /// Each array is NULL or as long as the counts say.
    #[inline(always)]
    pub unsafe fn arrays(&self) -> Result<ModelArrays<'_>, Failure> {
        let task = self.param.task()?;
        let total = pointer::count(self.l, "the model's l")?;
        let (classes, rows, functions) = if task.is_classification() {
            let classes = pointer::count(self.nr_class, "nr_class")?;
            if classes == 0 {
                return Err(Failure::argument("the model has no classes"));
            }
            (classes, classes - 1, pair_count(classes))
        } else {
            (0, 1, 1)
        };
        // SAFETY: the caller vouches for the arrays.
        let arrays = unsafe {
            let arrays = ModelArrays {
                task,
                kernel: self.param.kernel()?,
                vectors: pointer::slice(self.sv, total, "SV")?,
                coefficients: pointer::slice(self.sv_coef, rows, "sv_coef")?,
                rho: pointer::slice(self.rho, functions, "rho")?,
                labels: pointer::slice(self.label, classes, "label")?,
                sizes: pointer::slice(self.n_sv, classes, "nSV")?,
            };
            for &row in arrays.coefficients {
                pointer::slice(row, total, "a row of sv_coef")?;
            }
            arrays
        };
        let rest = |rest: usize, &size| rest.checked_sub(usize::try_from(size).ok()?);
        if classes > 0 && arrays.sizes.iter().try_fold(total, rest) != Some(0) {
            return Err(Failure::argument("nSV does not add up to the model's l"));
        }
        Ok(arrays)
    }

    /// What the model knows of probabilities, if anything.
    ///
    /// # Safety
    /// Each array is NULL or as long as the counts say.
    #[inline]
    pub unsafe fn odds(&self) -> Option<Odds<'_>> {
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            match self.param.task().ok()? {
                Task::CSvc | Task::NuSvc if self.prob_a.is_null() || self.prob_b.is_null() => None,
                Task::CSvc | Task::NuSvc => {
                    let pairs = pair_count(self.nr_class.try_into().ok()?);
                    let a = pointer::slice(self.prob_a, pairs, "probA").ok()?;
                    let b = pointer::slice(self.prob_b, pairs, "probB").ok()?;
                    Some(Odds::Sigmoids { a, b })
                }
                Task::OneClass => {
                    let marks = self.prob_density_marks.marks().cast::<[f64; MARKS]>();
                    marks.as_ref().map(Odds::Marks)
                }
                Task::EpsilonSvr | Task::NuSvr => self.prob_a.as_ref().copied().map(Odds::Laplace),
            }
        }
    }
}
