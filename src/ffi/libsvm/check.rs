//! `svm_check_parameter`: LIBSVM's tests, in its order and with its strings.

use std::collections::HashMap;
use std::ffi::{CStr, c_int};

use super::abi::{Layout, svm_parameter, svm_problem};
use crate::kernel::Kernel;
use crate::model::Task;

/// The first thing wrong with `param`, if anything.
///
/// # Safety
/// The arrays of `problem` are NULL or as long as it says.
pub unsafe fn fault<L: Layout>(
    problem: Option<&svm_problem>,
    param: &svm_parameter,
) -> Option<&'static CStr> {
    let Ok(task) = param.task() else {
        return Some(c"unknown svm type");
    };
    let Ok(kernel) = param.kernel() else {
        return Some(c"unknown kernel type");
    };
    Some(if kernel.gamma().is_some_and(|gamma| gamma < 0.0) {
        c"gamma < 0"
    } else if matches!(kernel, Kernel::Polynomial { .. }) && param.degree < 0 {
        c"degree of polynomial kernel < 0"
    } else if param.cache_size <= 0.0 {
        c"cache_size <= 0"
    } else if param.eps <= 0.0 {
        c"eps <= 0"
    } else if task.has_cost() && param.c <= 0.0 {
        c"C <= 0"
    } else if task.has_nu() && (param.nu <= 0.0 || param.nu > 1.0) {
        c"nu <= 0 or nu > 1"
    } else if task == Task::EpsilonSvr && param.p < 0.0 {
        c"p < 0"
    } else if !matches!(param.shrinking, 0 | 1) {
        c"shrinking != 0 and shrinking != 1"
    } else if !matches!(param.probability, 0 | 1) {
        c"probability != 0 and probability != 1"
    } else if task == Task::OneClass && param.probability == 1 && !L::HAS_MARKS {
        c"one-class SVM probability output not supported yet"
    } else if task != Task::NuSvc {
        return None;
    } else {
        // SAFETY: the caller vouches for the labels.
        match problem.map(|problem| unsafe { problem.targets() }) {
            Some(Ok(labels)) if is_feasible(param.nu, labels) => return None,
            Some(Ok(_)) => c"specified nu is infeasible",
            _ => c"the problem has no labels",
        }
    })
}

/// The hardest pair for nu is the smallest class against the largest.
fn is_feasible(nu: f64, labels: &[f64]) -> bool {
    let mut sizes = HashMap::new();
    for &label in labels {
        *sizes.entry(label as c_int).or_insert(0u32) += 1;
    }
    let least = f64::from(sizes.values().copied().min().unwrap_or(0));
    let most = f64::from(sizes.values().copied().max().unwrap_or(0));
    let too_large = nu * (least + most) / 2.0 > least;
    !too_large
}
