//! Tables and LIBSVM text, under every option.
#![no_main]

#[path = "../../tests/formats/fuzz_checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    checks::data_file(bytes);
});
