//! Taking a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic elsewhere is already on its way to the caller, so a poisoned lock needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
