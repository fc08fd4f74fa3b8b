//! The legacy signatures cannot return a failure, so each cause is also told to stderr, once.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::ffi::status::{Failure, guard};

/// Hashes of the causes told so far, or 0. There are more slots than causes.
static TOLD: [AtomicU64; 128] = [const { AtomicU64::new(0) }; 128];

/// Runs the body of an export, which returns `refusal` if that fails.
#[inline(always)]
pub(super) fn or_report<T>(refusal: T, body: impl FnOnce() -> Result<T, Failure>) -> T {
    guard(body).unwrap_or_else(|failure| {
        tell_once(failure);
        refusal
    })
}

#[cold]
fn tell_once(failure: Failure) {
    // Messages that differ only in their numbers have one cause.
    let mut hasher = DefaultHasher::new();
    (failure.message.split(|symbol: char| !symbol.is_alphanumeric()))
        .filter(|word| word.starts_with(char::is_alphabetic) && word.parse::<f64>().is_err())
        .for_each(|word| hasher.write(word.as_bytes()));
    let cause = hasher.finish() | 1;
    for slot in &TOLD {
        match slot.compare_exchange(0, cause, Relaxed, Relaxed) {
            Ok(_) => {
                let line = format!("smo: {}\n", failure.message);
                // A closed stderr must not bring the caller down.
                let _ = std::io::stderr().write_all(line.as_bytes());
                return;
            }
            Err(told) if told == cause => return,
            Err(_) => {}
        }
    }
}
