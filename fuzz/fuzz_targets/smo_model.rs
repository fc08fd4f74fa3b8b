//! Our model file: as it is, and with its length and checksum put right.
#![no_main]

#[path = "../../tests/formats/fuzz_checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    checks::model_file(bytes);
    if let Some(body) = bytes.get(20..bytes.len().saturating_sub(4)) {
        checks::model_file(&checks::sealed(body));
    }
});
