//! Runs a call without the GIL, while Ctrl-C and progress still reach Python.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use smo::Control;

use crate::errors::exception;

/// The time between two visits to Python.
const PERIOD: Duration = Duration::from_millis(50);
/// Below this many multiply-adds, starting threads costs more than it saves.
const WORTH_THREADS: f64 = 1e7;

/// The most threads (0 for the default), and a function that is told the share done.
#[derive(FromPyObject)]
pub struct Run(usize, Option<Py<PyAny>>);

impl Run {
    /// The result of `job`, which takes about `work` multiply-adds.
    pub fn detached<T: Send>(
        &self,
        py: Python,
        work: f64,
        job: impl FnOnce(&Control) -> smo::Result<T> + Send,
    ) -> PyResult<T> {
        let threads = if work < WORTH_THREADS { 1 } else { self.0 };
        let watch = Watch::new(self.1.as_ref());
        let result = py.detach(|| match threads {
            1 => Ok(watch.run(1, &|| watch.poll(), job)),
            _ => watch.run_aside(threads, job),
        });
        match watch.raised.into_inner() {
            Some(raised) => Err(raised),
            None => result?.map_err(exception),
        }
    }
}

/// What a call and the thread that made it share. Python runs signal handlers on no other.
struct Watch<'a> {
    progress: Option<&'a Py<PyAny>>,
    /// The bits of the share done.
    done: AtomicU64,
    start: Instant,
    /// The periods from `start` to the last visit.
    visited: AtomicU64,
    raised: OnceLock<PyErr>,
    is_cancelled: AtomicBool,
}

impl<'a> Watch<'a> {
    fn new(progress: Option<&'a Py<PyAny>>) -> Self {
        let (done, visited, raised, is_cancelled) = Default::default();
        Self { progress, done, start: Instant::now(), visited, raised, is_cancelled }
    }

    fn run<T>(
        &self,
        threads: usize,
        poll: &(dyn Fn() + Sync),
        job: impl FnOnce(&Control) -> T,
    ) -> T {
        let report = |done: f64| self.done.store(done.to_bits(), Relaxed);
        let cancelled = || {
            poll();
            self.is_cancelled.load(Relaxed)
        };
        let progress = self.progress.map(|_| &report as _);
        job(&Control { threads, progress, cancelled: Some(&cancelled) })
    }

    /// A job on several threads blocks the one that starts it, so that must not be Python's.
    fn run_aside<T: Send>(
        &self,
        threads: usize,
        job: impl FnOnce(&Control) -> T + Send,
    ) -> std::io::Result<T> {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                self.run(threads, &|| {}, job)
            })?;
            while ended.recv_timeout(PERIOD) == Err(mpsc::RecvTimeoutError::Timeout) {
                self.poll();
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Visits Python, if it is time to.
    fn poll(&self) {
        let periods = self.start.elapsed().div_duration_f64(PERIOD) as u64;
        if self.visited.swap(periods, Relaxed) == periods || self.is_cancelled.load(Relaxed) {
            return;
        }
        let visit = Python::attach(|py| {
            py.check_signals()?;
            let done = f64::from_bits(self.done.load(Relaxed));
            self.progress.map(|progress| progress.call1(py, (done,)).map(drop)).transpose()
        });
        if let Err(raised) = visit {
            self.raised.get_or_init(|| raised);
            self.is_cancelled.store(true, Relaxed);
        }
    }
}
