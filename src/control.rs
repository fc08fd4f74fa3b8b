//! How a long call runs: its threads, progress and cancellation.

use crate::{Error, Result};

/// How a call runs. None of it changes the result.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// Threads to use. 0 means `OMP_NUM_THREADS` if it is set, else one per core.
    pub threads: usize,
    /// Called now and then, from any thread, with an estimate of the share done (0 to 1).
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
    /// Polled often, from any thread. Returning true ends the call with [`Error::Cancelled`].
    pub cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Control<'_> {
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        match self.cancelled {
            Some(cancelled) if cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    pub(crate) fn report(&self, done: f64) {
        if let Some(progress) = self.progress {
            progress(done);
        }
    }
}
