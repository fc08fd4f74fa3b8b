//! A thread pool for the length of one call, so that nothing outlives it: `fork` and `dlclose`
//! are safe afterwards.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::{Control, Result, memory};

/// Below this many multiply-adds, starting threads costs more than it saves.
const WORTH_A_POOL: f64 = 1e7;
/// From this many, page faults cost more than clearing a huge page.
const WORTH_WARMING: f64 = 5e8;
/// The multiply-adds in a piece of work that is worth handing to another thread.
pub(crate) const LEAST_PIECE_WORK: usize = 1 << 17;
/// More threads than this are taken as a slip of the hand.
const MOST_THREADS: usize = 1024;

/// The threads that [`Threads::run`] started, and the caller's callbacks.
#[derive(Clone, Copy)]
pub(crate) struct Threads<'a> {
    count: usize,
    pub control: Control<'a>,
}

impl<'a> Threads<'a> {
    pub const ONE: Self =
        Self { count: 1, control: Control { threads: 1, progress: None, cancelled: None } };

    /// Runs `job`, in a pool if its `work` (in multiply-adds) is worth one and threads can start.
    pub fn run<R: Send>(control: &Control<'a>, work: f64, job: impl FnOnce(Self) -> R + Send) -> R {
        let with = |count| Self { count, control: *control };
        let count = match control.threads {
            _ if work < WORTH_A_POOL => 1,
            0 => default_count(),
            wanted => wanted,
        };
        let is_long = work >= WORTH_WARMING;
        if count == 1 {
            if is_long {
                memory::warm_heap();
            }
            return job(with(1));
        }
        let count = count.min(MOST_THREADS);
        let mut handles = Vec::new();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|thread| {
                handles.push(std::thread::Builder::new().spawn(move || {
                    if is_long {
                        memory::warm_heap();
                    }
                    thread.run()
                })?);
                Ok(())
            })
            .build();
        let result = match pool {
            Ok(pool) => pool.install(|| with_workers_awake(|| job(with(count)))),
            Err(_) => job(with(1)),
        };
        for handle in handles {
            // A worker cannot have panicked: rayon hands panics to the caller of `install`.
            handle.join().ok();
        }
        // Unlinks the workers from rayon's collector, where valgrind would report them as lost.
        let collector = crossbeam_epoch::default_collector();
        collector.register().pin().flush();
        result
    }

    pub fn are_several(self) -> bool {
        self.count > 1
    }

    /// The same threads, without progress reports.
    pub fn quiet(mut self) -> Self {
        self.control.progress = None;
        self
    }

    /// A piece's size, for `items` of `work` multiply-adds each that are best kept together: one
    /// piece for each thread, unless they would be too small to be worth handing over.
    #[inline]
    pub fn share(self, items: usize, work: usize) -> usize {
        match (items * work / LEAST_PIECE_WORK).min(self.count) {
            0 | 1 => items.max(1),
            pieces => items.div_ceil(pieces),
        }
    }

    /// Both results, made side by side if there are threads.
    pub fn both<A: Send, B: Send>(
        self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.count == 1 { (a(), b()) } else { rayon::join(a, b) }
    }

    /// Calls `job` on each piece of `size` items, with the place where the piece starts.
    pub fn pieces<T: Send>(
        self,
        items: &mut [T],
        size: usize,
        job: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let job = |(i, piece)| job(i * size, piece);
        if self.count == 1 || items.len() <= size {
            items.chunks_mut(size).enumerate().for_each(job);
        } else {
            items.par_chunks_mut(size).enumerate().for_each(job);
        }
    }

    /// The results of `job` on 0, 1, 2 … for each of `sizes`, or the first error. The largest
    /// jobs start first, and each reports its progress as its share of the whole.
    pub fn map<R: Send>(
        self,
        sizes: &[f64],
        job: impl Fn(usize, Threads) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if let [_] = sizes {
            return Ok(vec![job(0, self)?]);
        }
        let mut results: Vec<Option<R>> = sizes.iter().map(|_| None).collect();
        self.take_turns(&mut results, sizes, 1, |i, _, result, threads| {
            *result = Some(job(i, threads)?);
            Ok(())
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Calls `job` with each of `states`, its number, and each of `turns` in order. A state waits
    /// for the others between its turns, so that few states keep all threads busy to the end.
    /// Otherwise as [`Threads::map`].
    pub fn take_turns<S: Send>(
        self,
        states: &mut [S],
        sizes: &[f64],
        turns: usize,
        job: impl Fn(usize, usize, &mut S, Threads) -> Result<()> + Sync,
    ) -> Result<()> {
        let total = sizes.iter().sum::<f64>() * turns as f64;
        let whole = Mutex::new(0.0);
        let run = |i: usize, turn: usize, state: &mut S| {
            let own = Mutex::new(0.0);
            let report = |done: f64| {
                let (mut whole, mut own) = (lock(&whole), lock(&own));
                *whole += (done - *own).max(0.0) * sizes[i] / total;
                *own = done.max(*own);
                self.control.report(whole.min(1.0));
            };
            let progress = self.control.progress.map(|_| &report as &(dyn Fn(f64) + Sync));
            self.control.check_cancelled()?;
            let control = Control { progress, ..self.control };
            job(i, turn, state, Threads { count: self.count, control }).map(|()| report(1.0))
        };
        let mut order: Vec<_> = states.iter_mut().enumerate().map(|(i, s)| (i, 0, s)).collect();
        order.sort_by(|a, b| sizes[b.0].total_cmp(&sizes[a.0]));
        let (queue, failures) = (Mutex::new(VecDeque::from(order)), Mutex::new(Vec::new()));
        let next = || lock(&queue).pop_front().filter(|_| lock(&failures).is_empty());
        let work = || {
            while let Some((i, turn, state)) = next() {
                match run(i, turn, state) {
                    Ok(()) if turn + 1 < turns => lock(&queue).push_back((i, turn + 1, state)),
                    Ok(()) => {}
                    Err(error) => lock(&failures).push((i, error)),
                }
            }
        };
        match self.count {
            1 => work(),
            count => (0..count).into_par_iter().with_max_len(1).for_each(|_| work()),
        }
        // The first in the queue, which is the same whatever else had started by then.
        let failures = std::mem::take(&mut *lock(&failures)).into_iter();
        let first = failures.min_by(|a, b| sizes[b.0].total_cmp(&sizes[a.0]).then(a.0.cmp(&b.0)));
        first.map_or(Ok(()), |failure| Err(failure.1))
    }
}

/// Runs `job` while the pool's other threads poll for work. Left to sleep, they would take longer
/// to wake than a round of the solver takes.
fn with_workers_awake<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    const PATIENCE: Duration = Duration::from_millis(2);
    struct Finish<'a>(&'a AtomicBool);
    impl Drop for Finish<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (finished, leader) = (AtomicBool::new(false), rayon::current_thread_index());
    rayon::scope(|scope| {
        scope.spawn_broadcast(|_, worker| {
            let mut last_busy = Instant::now();
            while Some(worker.index()) != leader && !finished.load(Relaxed) {
                if rayon::yield_now() == Some(rayon::Yield::Executed) {
                    last_busy = Instant::now();
                } else if last_busy.elapsed() < PATIENCE {
                    std::thread::yield_now();
                } else {
                    std::thread::sleep(PATIENCE / 20);
                }
            }
        });
        let _finish = Finish(&finished);
        job()
    })
}

/// A panic elsewhere is already on its way to the caller, so a poisoned lock needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn default_count() -> usize {
    let setting = std::env::var("OMP_NUM_THREADS").unwrap_or_default();
    // OpenMP allows a list, with a count for each level of nesting.
    let first = setting.split(',').next().unwrap_or_default();
    match first.trim().parse() {
        Ok(count) if count > 0 => count,
        _ => std::thread::available_parallelism().map_or(1, usize::from),
    }
}
