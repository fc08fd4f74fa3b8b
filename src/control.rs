//! How a long call runs: its threads, progress and cancellation.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};

/// How a call runs. None of it changes the result.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// The most threads to use. 0 means `OMP_NUM_THREADS` if it is set, else one per core. A call
    /// never runs more than the process may use, and inside a rayon pool it uses that pool's.
    pub threads: usize,
    /// Called now and then, from any thread, with an estimate of the share done (0 to 1).
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
    /// Polled often, from any thread. Returning true, even once, ends the call with [`Error::Cancelled`].
    pub cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Control<'_> {
    /// Runs `job` under a control that stays cancelled once it has been. Work may then be skipped
    /// wherever that is seen: whatever `job` makes of it, the result is [`Error::Cancelled`].
    pub(crate) fn latched<R>(&self, job: impl FnOnce(Control) -> Result<R>) -> Result<R> {
        let latch = AtomicBool::new(false);
        let poll = || {
            if !latch.load(Relaxed) && self.check_cancelled().is_err() {
                latch.store(true, Relaxed);
            }
            latch.load(Relaxed)
        };
        let result = job(Control { cancelled: self.cancelled.map(|_| &poll as _), ..*self });
        if latch.load(Relaxed) { Err(Error::Cancelled) } else { result }
    }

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
