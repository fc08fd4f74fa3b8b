//! Data files and model files.

mod batches;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod fuzz_checks;
mod hostile;
mod kept;
mod libsvm_models;
mod models;
mod mutations;
mod saving;
mod sparse;
mod support;
mod tables;
