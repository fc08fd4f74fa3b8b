//! LIBSVM's model file.
#![no_main]

#[path = "../../tests/formats/fuzz_checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    checks::model_file(bytes);
});
