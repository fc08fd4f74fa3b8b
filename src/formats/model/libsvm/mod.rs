//! LIBSVM's model file.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use crate::data::Label;
use crate::model::Task;

const TASKS: [(Task, &str); 5] = [
    (Task::CSvc, "c_svc"),
    (Task::NuSvc, "nu_svc"),
    (Task::OneClass, "one_class"),
    (Task::EpsilonSvr, "epsilon_svr"),
    (Task::NuSvr, "nu_svr"),
];

const KEYS: [&str; 13] = [
    "svm_type",
    "kernel_type",
    "degree",
    "gamma",
    "coef0",
    "nr_class",
    "total_sv",
    "rho",
    "label",
    "probA",
    "probB",
    "prob_density_marks",
    "nr_sv",
];

/// The C `int` that a label is, if it is one.
pub(super) fn whole_label(label: &Label) -> Option<i32> {
    let number = label.number()?;
    Some(number as i32).filter(|&whole| f64::from(whole) == number)
}
