//! Data files and model files.

mod batches;
mod capped;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod first_index;
mod fuzz_checks;
mod hashed;
mod hostile;
mod kept;
mod libsvm_models;
mod models;
mod mutations;
mod one_class;
mod packed;
mod preparation;
mod saving;
mod sparse;
mod support;
mod tables;
