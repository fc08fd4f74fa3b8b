//! How a call reports failure to C: a status, and a message that its thread keeps.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::Error;

/// How a call ended. After any status but `SMO_OK`, `smo_last_error()` gives the cause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum smo_status {
    /// Success.
    SMO_OK = 0,
    /// A pointer, count, index or parameter cannot be used.
    SMO_BAD_ARGUMENT = 1,
    /// The rows, labels or weights cannot be used.
    SMO_BAD_DATA = 2,
    /// Training did not reach the tolerance.
    SMO_NOT_CONVERGED = 3,
    /// A callback asked to stop.
    SMO_CANCELLED = 4,
    /// A file could not be read or written.
    SMO_IO_ERROR = 5,
    /// A model file is cut short, damaged or too new.
    SMO_BAD_MODEL = 6,
    /// A fault in the library itself.
    SMO_INTERNAL_ERROR = 7,
    /// The system refused memory that the call cannot do without.
    SMO_OUT_OF_MEMORY = 8,
    /// Training reached `max_steps` before the tolerance, and gave the unfinished model.
    SMO_STEP_LIMIT = 9,
}

/// Why a call from C failed.
#[derive(Debug)]
pub struct Failure {
    /// What the call returns.
    pub status: smo_status,
    /// What `smo_last_error()` then says.
    pub message: String,
}

impl Failure {
    /// A pointer, count, index or parameter that cannot be used.
    #[cold]
    pub fn argument(message: impl ToString) -> Self {
        Self { status: smo_status::SMO_BAD_ARGUMENT, message: message.to_string() }
    }

    #[cold]
    fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let cause = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("unknown cause");
        Self { status: smo_status::SMO_INTERNAL_ERROR, message: format!("internal error: {cause}") }
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Parameter(_) => smo_status::SMO_BAD_ARGUMENT,
            Error::Data(_) | Error::Limit(_) => smo_status::SMO_BAD_DATA,
            Error::NotConverged { .. } => smo_status::SMO_NOT_CONVERGED,
            Error::StepLimit { .. } => smo_status::SMO_STEP_LIMIT,
            Error::OutOfMemory => smo_status::SMO_OUT_OF_MEMORY,
            Error::Cancelled => smo_status::SMO_CANCELLED,
            Error::Io { .. } => smo_status::SMO_IO_ERROR,
            Error::Model(_) => smo_status::SMO_BAD_MODEL,
        };
        let message = error.to_string();
        Self { status, message }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an export: no panic gets past, and a failure becomes the last error.
#[inline(always)]
pub fn guard<T>(body: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|payload| Err(Failure::from_panic(payload)))
        .inspect_err(remember)
}

/// [`guard`] for an export that returns only a status.
pub fn status(body: impl FnOnce() -> Result<(), Failure>) -> smo_status {
    guard(body).map_or_else(|failure| failure.status, |()| smo_status::SMO_OK)
}

#[cold]
fn remember(failure: &Failure) {
    let message = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // This fails only while the thread is ending, when the message has nowhere to live.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
}

/// The cause of this thread's latest failure, or "" if it has had none. Never NULL.
///
/// Calls that succeed leave it alone. The text is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn smo_last_error() -> *const c_char {
    (LAST_ERROR.try_with(|last| last.borrow().as_ptr())).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error() -> String {
        // SAFETY: the text is a C string that lives until this thread's next failure.
        let text = unsafe { std::ffi::CStr::from_ptr(smo_last_error()) };
        text.to_string_lossy().into_owned()
    }

    #[test]
    fn a_panic_becomes_a_status_and_stays_in_its_thread() {
        let ended = status(|| panic!("row {}", 3));
        assert_eq!(ended, smo_status::SMO_INTERNAL_ERROR);
        assert_eq!(last_error(), "internal error: row 3");
        assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    }
}
