//! How many threads a call gets, and a pool of them that lasts only as long as the call, so that
//! `fork` and `dlclose` are safe afterwards.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::memory::{self, Footprint};

/// The address space of a thread's stack, and of the heap that glibc sets aside for it.
const THREAD_BYTES: usize = (2 + 128) << 20;
/// An idle worker polls for this long before it starts to doze.
const PATIENCE: Duration = Duration::from_millis(2);

/// The threads to use when `wanted` are asked for, with 0 for the default: no more than the
/// process may run at once, than the caller's pool has, or than there is memory for.
pub(super) fn count(wanted: usize, footprint: Footprint) -> usize {
    let wanted = if wanted > 0 { wanted } else { setting("OMP_NUM_THREADS").unwrap_or(usize::MAX) };
    if wanted == 1 {
        return 1;
    }
    // The system's answer takes in the affinity mask and the cgroup's quota.
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let most = (wanted.min(setting("SMO_CORES").unwrap_or_else(cores)))
        .min(callers_pool().unwrap_or_else(rayon::max_num_threads));
    let each = footprint.ample().saturating_add(THREAD_BYTES);
    (2..=most).rev().find(|&count| memory::has_room(each.saturating_mul(count))).unwrap_or(1)
}

/// The size of the rayon pool that this thread is in.
pub(super) fn callers_pool() -> Option<usize> {
    rayon::current_thread_index().map(|_| rayon::current_num_threads())
}

fn setting(name: &str) -> Option<usize> {
    // OpenMP allows a list, with a count for each level of nesting.
    let count = std::env::var(name).ok()?.split(',').next()?.trim().parse().ok();
    count.filter(|&count| count > 0)
}

/// Runs `job` in a new pool of `count` threads, or on this one if they cannot start. It is told
/// how many it got.
pub(super) fn run<R: Send>(count: usize, job: impl FnOnce(usize) -> R + Send) -> R {
    let mut workers = Workers::default();
    let finished = workers.finished.clone();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .start_handler(move |_| poll_until(&finished))
        .spawn_handler(|thread| {
            workers.handles.push(std::thread::Builder::new().spawn(|| thread.run())?);
            Ok(())
        })
        .build();
    // The pool is dropped before the workers are joined, also when `job` panics.
    match pool {
        Ok(pool) => pool.install(|| job(count)),
        Err(_) => {
            drop(workers);
            job(1)
        }
    }
}

/// Keeps a worker awake, since waking it would take longer than a round of the solver.
///
/// This is the first thing that a worker does, and never a job. So it lies beneath every job on the
/// worker's stack, and no job can be left waiting for it to end.
fn poll_until(finished: &AtomicBool) {
    let mut last_busy = Instant::now();
    while !finished.load(Relaxed) {
        if rayon::yield_now() == Some(rayon::Yield::Executed) {
            last_busy = Instant::now();
        } else if last_busy.elapsed() < PATIENCE {
            std::thread::yield_now();
        } else {
            std::thread::park_timeout(PATIENCE / 20);
        }
    }
}

/// Threads that are ended and joined when this is dropped.
#[derive(Default)]
struct Workers {
    handles: Vec<std::thread::JoinHandle<()>>,
    finished: Arc<AtomicBool>,
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.finished.store(true, Relaxed);
        self.handles.iter().for_each(|handle| handle.thread().unpark());
        for handle in self.handles.drain(..) {
            // A worker cannot have panicked: rayon hands panics to the caller of `install`.
            handle.join().ok();
        }
        // Unlinks the workers from rayon's collector, where valgrind would report them as lost.
        crossbeam_epoch::default_collector().register().pin().flush();
    }
}
