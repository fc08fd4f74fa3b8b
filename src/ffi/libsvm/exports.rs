//! LIBSVM's functions, each written once for both layouts.
//!
//! They are exported as `smo_libsvm3_NAME` and `smo_libsvm4_NAME`, so that one build serves both
//! libraries. `packaging/link` picks one set and drops its prefix.
//!
//! # Safety
//! Every pointer is NULL, or as LIBSVM's `svm.h` describes it.

use std::ffi::{c_char, c_int};
use std::ptr::{null, null_mut};

use super::abi::{Layout, Nodes, WithMarks, WithoutMarks};
use super::abi::{svm_model, svm_node, svm_parameter, svm_problem};
use super::arrays::Odds;
use super::kernel_row::with_zeros;
use super::model::{self, Owned};
use super::print::{self, Hook, reported};
use super::{check, file, train};
use crate::ffi::pointer::{count, path, reference, slice_mut};
use crate::ffi::status::Failure;

/// Defines functions that are generic over the layout `L`, and exports each for both layouts.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        $(
            #[allow(unused_unsafe, clippy::extra_unused_type_parameters, reason = "one form for all")]
            #[inline(always)]
            unsafe fn $name<L: Layout>($($argument: $type),*) $(-> $result)? {
                // SAFETY: the caller vouches for every pointer.
                unsafe { $body }
            }
        )*
        exports!("smo_libsvm3_" WithoutMarks $($name($($argument: $type),*) $(-> $result)?;)*);
        exports!("smo_libsvm4_" WithMarks $($name($($argument: $type),*) $(-> $result)?;)*);
    };
    (
        $prefix:literal $layout:ident
        $($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*
    ) => {
        const _: () = {
            type L = $layout;
            #[unsafe(export_name = concat!($prefix, "libsvm_version"))]
            static VERSION: c_int = L::VERSION;
            $(
                #[unsafe(export_name = concat!($prefix, stringify!($name)))]
                unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
                    // SAFETY: the caller vouches for every pointer.
                    unsafe { self::$name::<L>($($argument),*) }
                }
            )*
        };
    };
}

exports! {
    fn svm_train(problem: *const svm_problem, param: *const svm_parameter) -> *mut svm_model<L> {
        let train = || train::train(reference(problem, "prob")?, reference(param, "param")?);
        reported("svm_train", train).map_or(null_mut(), Owned::release)
    }

    fn svm_cross_validation(
        problem: *const svm_problem, param: *const svm_parameter, folds: c_int, target: *mut f64
    ) {
        reported("svm_cross_validation", || {
            let problem = reference(problem, "prob")?;
            let target = slice_mut(target, count(problem.l, "l")?, "target")?;
            reference(param, "param")
                .and_then(|param| train::cross_validate::<L>(problem, param, folds, target))
                .inspect_err(|_| target.fill(f64::NAN))
        });
    }

    fn svm_save_model(file: *const c_char, model: *const svm_model<L>) -> c_int {
        let save = || file::save(reference(model, "model")?, path(file, "the file name")?);
        reported("svm_save_model", save).map_or(-1, |()| 0)
    }

    fn svm_load_model(file: *const c_char) -> *mut svm_model<L> {
        let load = || file::load(path(file, "the file name")?);
        reported("svm_load_model", load).map_or(null_mut(), Owned::release)
    }

    fn svm_get_svm_type(model: *const svm_model<L>) -> c_int {
        model.as_ref().map_or(-1, |model| model.param.svm_type)
    }

    fn svm_get_nr_class(model: *const svm_model<L>) -> c_int {
        model.as_ref().map_or(0, |model| model.nr_class)
    }

    fn svm_get_nr_sv(model: *const svm_model<L>) -> c_int {
        model.as_ref().map_or(0, |model| model.l)
    }

    fn svm_get_labels(model: *const svm_model<L>, labels: *mut c_int) {
        if let Some(model) = model.as_ref() {
            copy_if_there(model.label, labels, model.nr_class);
        }
    }

    fn svm_get_sv_indices(model: *const svm_model<L>, indices: *mut c_int) {
        if let Some(model) = model.as_ref() {
            copy_if_there(model.sv_indices, indices, model.l);
        }
    }

    fn svm_get_svr_probability(model: *const svm_model<L>) -> f64 {
        let scale = || match reference(model, "model")?.odds() {
            Some(Odds::Laplace(scale)) => Ok(scale),
            _ => Err(Failure::argument("this is not a regression model with probabilities")),
        };
        reported("svm_get_svr_probability", scale).unwrap_or(0.0)
    }

    fn svm_predict(model: *const svm_model<L>, x: *const svm_node) -> f64 {
        let predict = || {
            let (arrays, row) = (reference(model, "model")?.arrays()?, Nodes::new(x, "x")?);
            with_zeros(arrays.rho.len(), |values| arrays.predict(row, values))
        };
        reported("svm_predict", predict).unwrap_or(f64::NAN)
    }

    fn svm_predict_values(model: *const svm_model<L>, x: *const svm_node, values: *mut f64) -> f64 {
        let predict = || {
            let (arrays, row) = (reference(model, "model")?.arrays()?, Nodes::new(x, "x")?);
            arrays.predict(row, slice_mut(values, arrays.rho.len(), "dec_values")?)
        };
        reported("svm_predict_values", predict).unwrap_or(f64::NAN)
    }

    fn svm_predict_probability(model: *const svm_model<L>, x: *const svm_node, p: *mut f64) -> f64 {
        let predict = || {
            let model = reference(model, "model")?;
            let (arrays, row) = (model.arrays()?, Nodes::new(x, "x")?);
            with_zeros(arrays.rho.len(), |values| {
                let plain = arrays.predict(row, values)?;
                let (odds, count) = match model.odds() {
                    Some(odds @ Odds::Sigmoids { .. }) => (odds, arrays.labels.len()),
                    Some(odds @ Odds::Marks(_)) => (odds, 2),
                    _ => return Ok(plain),
                };
                let p = slice_mut(p, count, "prob_estimates")?;
                Ok(arrays.probabilities(&odds, values, p).unwrap_or(plain))
            })
        };
        reported("svm_predict_probability", predict).unwrap_or(f64::NAN)
    }

    fn svm_free_model_content(model: *mut svm_model<L>) {
        if let Some(model) = model.as_mut() {
            model.free_content();
        }
    }

    fn svm_free_and_destroy_model(model: *mut *mut svm_model<L>) {
        if let Some(model) = model.as_mut() {
            svm_free_model_content(*model);
            model::free(model);
        }
    }

    fn svm_destroy_param(param: *mut svm_parameter) {
        if let Some(param) = param.as_ref() {
            libc::free(param.weight_label.cast());
            libc::free(param.weight.cast());
        }
    }

    fn svm_check_parameter(
        problem: *const svm_problem, param: *const svm_parameter
    ) -> *const c_char {
        let fault = match param.as_ref() {
            Some(param) => check::fault::<L>(problem.as_ref(), param),
            None => Some(c"param is NULL"),
        };
        fault.map_or(null(), |fault| fault.as_ptr())
    }

    fn svm_check_probability_model(model: *const svm_model<L>) -> c_int {
        model.as_ref().is_some_and(|model| model.odds().is_some()).into()
    }

    fn svm_set_print_string_function(hook: Hook) {
        print::set_hook(hook);
    }
}

/// # Safety
/// Each pointer is NULL or has `count` values.
unsafe fn copy_if_there(from: *const c_int, to: *mut c_int, count: c_int) {
    if !from.is_null() && !to.is_null() && count > 0 {
        // SAFETY: the caller vouches for both.
        unsafe { from.copy_to(to, count as usize) };
    }
}
