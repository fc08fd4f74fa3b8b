//! The threads of one call, and the ways to share work among them.

mod pool;

use std::collections::VecDeque;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::control::Control;
use crate::error::Result;
use crate::lock::lock;
use crate::memory::{self, Footprint, Scratch};

/// Below this many multiply-adds, starting threads costs more than it saves.
const WORTH_A_POOL: f64 = 1e7;
/// From this many, page faults cost more than clearing a huge page.
const WORTH_HUGE_PAGES: f64 = 5e8;
/// The multiply-adds in a piece of work that is worth handing to another thread.
pub(crate) const LEAST_PIECE_WORK: usize = 1 << 17;

/// The threads and the memory that [`Threads::run`] found, and the caller's callbacks.
#[derive(Clone, Copy)]
pub(crate) struct Threads<'a> {
    count: usize,
    scratch: Option<&'a Scratch>,
    pub control: Control<'a>,
}

impl Threads<'_> {
    pub const ONE: Self = Self {
        count: 1,
        scratch: None,
        control: Control { threads: 1, progress: None, cancelled: None },
    };

    /// Runs `job`, on several threads if its `work` (in multiply-adds) is worth them. They are
    /// those of the caller's rayon pool, if it is in one.
    pub fn run<R: Send>(
        control: &Control,
        work: f64,
        footprint: Footprint,
        job: impl FnOnce(Threads) -> Result<R> + Send,
    ) -> Result<R> {
        let count = if work < WORTH_A_POOL { 1 } else { pool::count(control.threads, footprint) };
        control.latched(|control| {
            let with = |count| {
                let scratch = Scratch::new(footprint, count, work >= WORTH_HUGE_PAGES);
                scratch.run(|| job(Threads { count, scratch: Some(&scratch), control }))
            };
            if count == 1 || pool::callers_pool().is_some() {
                return with(count);
            }
            pool::run(count, with)
        })
    }

    /// Runs a `job` that may have moved to another thread.
    fn enter<R>(self, job: impl FnOnce() -> R) -> R {
        match self.scratch {
            Some(scratch) => scratch.enter(job),
            None => job(),
        }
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
        match (items.saturating_mul(work) / LEAST_PIECE_WORK).min(self.count) {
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
        if self.count == 1 { (a(), b()) } else { rayon::join(a, || self.enter(b)) }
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
            // A caller's pool may have more threads than this call should keep busy.
            let is_larger = rayon::current_num_threads() > self.count;
            let together = if is_larger { items.len().div_ceil(size * self.count) } else { 1 };
            let runs = items.par_chunks_mut(size * together).enumerate();
            runs.for_each(|(run, items)| {
                self.enter(|| (run * together..).zip(items.chunks_mut(size)).for_each(job));
            });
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
        memory::claim(sizes.len() * size_of::<Option<R>>());
        let mut results: Vec<Option<R>> = sizes.iter().map(|_| None).collect();
        self.take_turns(&mut results, sizes, 1, |i, _, result, threads| {
            *result = Some(job(i, threads)?);
            Ok(())
        })?;
        memory::claim(size_of_val(&results[..]));
        let mut all = Vec::with_capacity(results.len());
        all.extend(results.into_iter().flatten());
        Ok(all)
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
            let mut job = || job(i, turn, state, Threads { control, ..self }).map(|()| report(1.0));
            // Earlier jobs' results have taken memory, so each looks at the headroom again.
            match self.scratch {
                Some(scratch) => scratch.run(job),
                None => job(),
            }
        };
        memory::claim(2 * sizes.len() * size_of::<(usize, usize, &mut S)>());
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
