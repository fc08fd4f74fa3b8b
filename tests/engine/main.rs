//! The engine from outside: against LIBSVM, and against the optimality conditions.

#[path = "../common/choices.rs"]
mod choices;
#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

mod conditions;
mod control;
mod extremes;
mod folds;
mod fuzz_check;
mod hard_cases;
mod inputs;
mod invariance;
mod libsvm;
mod linear;
mod margins;
#[cfg(target_os = "linux")]
mod memory;
mod metrics;
mod one_class;
mod optimality;
mod precomputed;
mod prediction;
mod probabilities;
mod problem;
mod reproducible;
mod scaling;
mod search;
mod shortfalls;
mod starts;
mod suggestions;
mod threads;
mod validation;
mod violations;
