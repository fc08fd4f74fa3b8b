//! Training problems and parameters.
#![no_main]
#![allow(dead_code, reason = "the tests use the rest")]

#[path = "../../tests/common/choices.rs"]
mod choices;
#[path = "../../tests/common/close.rs"]
mod command;
#[path = "../../tests/engine/conditions.rs"]
mod conditions;
#[path = "../../tests/engine/fuzz_check.rs"]
mod fuzz_check;
#[path = "../../tests/engine/problem.rs"]
mod problem;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzz_check::training(bytes);
});
