//! What LIBSVM's callers expect to be printed: progress through a hook, and faults on stderr.

use std::ffi::c_char;
use std::io::Write;
use std::sync::Mutex;

use super::abi::Layout;
use crate::ffi::status::{Failure, guard};
use crate::lock::lock;
use crate::model::{Calibration, Task};
use crate::train::Params;
use crate::train::assemble::Trained;
use crate::train::machine::SolveReport;

pub type Hook = Option<unsafe extern "C" fn(*const c_char)>;

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
}

static HOOK: Mutex<Hook> = Mutex::new(None);

pub fn set_hook(hook: Hook) {
    *lock(&HOOK) = hook;
}

/// Runs the body of the export `name`. LIBSVM has no statuses, so a failure goes to stderr.
#[inline(always)]
pub fn reported<T>(name: &str, body: impl FnOnce() -> Result<T, Failure>) -> Option<T> {
    let report = |failure: Failure| warn(&format!("{name}: {}", failure.message));
    guard(body).map_err(report).ok()
}

#[cold]
pub fn warn(line: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Formats one piece of text, and hands it to the hook.
macro_rules! say {
    ($($format:tt)*) => { say(format_args!($($format)*)) };
}

fn say(text: std::fmt::Arguments) {
    // Room for two of the longest numbers, and always a NUL at the end.
    let mut buffer = [0u8; 1024];
    let _ = (&mut buffer[..1023]).write_fmt(text);
    let text = buffer.as_ptr().cast();
    let hook = *lock(&HOOK);
    // SAFETY: the text is a C string, and whoever set the hook vouches for it.
    unsafe {
        match hook {
            Some(hook) => hook(text),
            // Through C's stdout, so that it stays in order with the caller's own output.
            None => {
                libc::fputs(text, stdout);
                libc::fflush(stdout);
            }
        }
    }
}

/// Prints what LIBSVM prints while it trains. `equal_costs` has an item for each decision function.
pub fn training<L: Layout>(
    fit: &Trained,
    params: &Params,
    equal_costs: impl Iterator<Item = bool>,
) {
    let classifies = params.task.is_classification();
    if fit.model.classes().len() == 1 {
        say!("WARNING: training data in only one class.\n");
    }
    let functions = fit.reports.split_inclusive(|report| !report.held_out);
    for (reports, equal_costs) in functions.zip(equal_costs) {
        let (folds, own) = reports.split_at(reports.len() - 1);
        let print_own = || solved(&own[0], params, equal_costs);
        // The later releases fit a regression's noise after the model, not before it.
        let folds_first = classifies || !L::HAS_MARKS;
        if !folds_first {
            print_own();
        }
        for fold in folds {
            solved(fold, params, equal_costs);
            if classifies {
                say!("Total nSV = {}\n", fold.support_vectors);
            }
        }
        if let Some(Calibration::Laplace(scale)) = fit.model.parts().calibration {
            say!(
                "Prob. model for test data: target value = predicted value + z,\n\
                 z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma= {scale:.6}\n"
            );
        }
        if folds_first {
            print_own();
        }
    }
    if classifies {
        say!("Total nSV = {}\n", fit.model.support_vectors().len());
    }
}

fn solved(report: &SolveReport, params: &Params, equal_costs: bool) {
    let variables = report.rows * if params.task.is_regression() { 2 } else { 1 };
    for _ in 0..report.steps / variables.clamp(1, 1000) as u64 {
        say!(".");
    }
    say!("*");
    say!("\noptimization finished, #iter = {}\n", report.steps);
    match params.task {
        Task::CSvc | Task::EpsilonSvr if equal_costs => {
            let nu = report.total / (params.c * report.rows as f64);
            say!("nu = {nu:.6}\n");
        }
        Task::NuSvc => say!("C = {:.6}\n", 1.0 / report.margin),
        Task::NuSvr => say!("epsilon = {:.6}\n", -report.margin),
        _ => {}
    }
    let flips = params.task.is_classification();
    let rho = if flips { 0.0 - report.b } else { report.b };
    say!("obj = {:.6}, rho = {rho:.6}\n", 0.0 - report.objective);
    say!("nSV = {}, nBSV = {}\n", report.support_vectors, report.at_bound);
}
