//! The engine from outside: against LIBSVM, and against the optimality conditions.

#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

mod conditions;
mod control;
mod extremes;
mod hard_cases;
mod invariance;
mod libsvm;
#[cfg(target_os = "linux")]
mod memory;
mod optimality;
mod prediction;
mod probabilities;
mod problem;
mod reproducible;
mod validation;
