//! The memory of one call: its free blocks, and the headroom that it keeps.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use smallvec::SmallVec;

use super::block::{Block, CAN_MAP, FreeList};
use super::room::{self, WORTH_PROBING};
use super::{HUGE_PAGE, SLACK, TRIFLE};
use crate::error::{Error, Result};
use crate::lock::lock;

/// From about 128 KiB glibc maps a block itself, and freeing it then changes its thresholds for good.
const LARGE: usize = 120 << 10;
/// A long call keeps blocks from this size off the heap too, which would shrink and grow for them.
const LARGE_IF_LONG: usize = 8 << 10;
/// The size of a region that many blocks share. A larger block goes back to the system at once.
const REGION: usize = 8 * HUGE_PAGE;
/// About the most that a thread's buffers take, whatever the data: a block's matrix, and stored
/// rows on their way.
const WORKSPACE: usize = 24 << 20;

/// What a call on some data may take on each of its threads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// The most bytes in ordinary vectors, from one [`claim`] or job to the next.
    pub vectors: usize,
    /// The bytes in a copy of the data.
    pub copy: usize,
}

impl Footprint {
    /// What should be left for a thread, before memory goes to anything that a call can do without.
    pub fn ample(self) -> usize {
        (2 * self.vectors + WORKSPACE).saturating_add(self.copy)
    }
}

/// A stock for each thread of a call, so that a block is reused by the core that has it in its cache.
pub(crate) struct Scratch(SmallVec<[Arc<Stock>; 1]>);

struct Stock {
    free: Arc<FreeList>,
    budget: Arc<Budget>,
}

#[derive(Default)]
struct Budget {
    footprint: Footprint,
    threads: usize,
    is_long: bool,
    /// The bytes that may be claimed before the system is asked again.
    credit: AtomicUsize,
    is_uncapped: AtomicBool,
    is_scarce: AtomicBool,
    /// Held from finding room for a region until it is mapped.
    turn: Mutex<()>,
}

/// What unwinds when memory is refused.
struct Refused;

thread_local! {
    /// `None` between calls, so it needs no destructor.
    static CURRENT: RefCell<ManuallyDrop<Option<Arc<Stock>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
}

fn with_current<R>(job: impl FnOnce(&Stock) -> R) -> Option<R> {
    CURRENT.with_borrow(|current| current.as_deref().map(job))
}

impl Scratch {
    /// In a call that `is_long`, page faults would cost more than clearing a huge page.
    pub fn new(footprint: Footprint, threads: usize, is_long: bool) -> Self {
        if let Some(outer) = CURRENT.with_borrow(|outer| (**outer).clone())
            && threads == 1
            && (outer.budget.is_long || !is_long)
            && outer.budget.footprint.vectors >= footprint.vectors
        {
            return Self([outer].into());
        }
        let budget = Arc::new(Budget {
            footprint,
            threads,
            is_long,
            credit: TRIFLE.into(),
            ..Budget::default()
        });
        let stock = |_| Arc::new(Stock { free: Arc::default(), budget: budget.clone() });
        Self((0..threads).map(stock).collect())
    }

    /// Runs `job` with this thread's buffers cut from here. A refusal unwinds through it.
    pub fn enter<R>(&self, job: impl FnOnce() -> R) -> R {
        struct Restore(Option<Arc<Stock>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.with_borrow_mut(|current| std::mem::swap(&mut **current, &mut self.0));
            }
        }
        let stock = self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()].clone();
        let _restore = Restore(CURRENT.with_borrow_mut(|current| current.replace(stock)));
        job()
    }

    /// [`Scratch::enter`], if the headroom is still there, and with a refusal as an error.
    pub fn run<R, E: From<Error>>(
        &self,
        job: impl FnOnce() -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E> {
        let checked = || {
            with_current(|stock| stock.spend(stock.budget.footprint.vectors, 0));
            job()
        };
        match catch_unwind(AssertUnwindSafe(|| self.enter(checked))) {
            Ok(result) => result,
            Err(cause) if cause.is::<Refused>() => Err(Error::OutOfMemory.into()),
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// Runs a short `job` on this thread, in a scratch of its own unless it is in one that will do.
pub(crate) fn guarded<R>(footprint: Footprint, job: impl FnOnce() -> Result<R>) -> Result<R> {
    Scratch::new(footprint, 1, false).run(job)
}

/// Says that `bytes` of ordinary vectors, which the footprint leaves out, are about to be made.
#[inline]
pub(crate) fn claim(bytes: usize) {
    with_current(|stock| stock.spend(bytes, bytes));
}

/// Whether this call should keep nothing more that it can do without.
pub(crate) fn is_scarce() -> bool {
    with_current(|stock| stock.budget.is_scarce.load(Relaxed)).unwrap_or(false)
}

/// How a block will be used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Passing,
    /// Passing, and one of so many that together they are large.
    OneOfMany,
    /// It outlives the call, so it must keep no other block's memory mapped.
    Lasting,
}

/// A block of `len` bytes, which are whole cache lines, or `None` if they belong on the heap.
#[inline]
pub(super) fn block(len: usize, usage: Use) -> Option<Block> {
    with_current(|stock| stock.block(len, usage))
        .unwrap_or_else(|| (CAN_MAP && len >= LARGE).then(|| Block::map(len, Weak::new()))?)
}

impl Stock {
    fn block(&self, len: usize, usage: Use) -> Option<Block> {
        let Budget { footprint, threads, is_long, .. } = *self.budget;
        let least = match usage {
            Use::OneOfMany => 0,
            Use::Passing if is_long => LARGE_IF_LONG,
            _ => LARGE,
        };
        if len < least || !CAN_MAP {
            self.spend(len, len);
            return None;
        }
        let is_kept = usage != Use::Lasting && len <= REGION;
        if is_kept && let Some(block) = self.free.take(len) {
            return Some(block);
        }
        self.free.release();
        let _turn = lock(&self.budget.turn);
        let mut size = if is_kept && least < LARGE { REGION } else { len };
        if !self.has_room(size.saturating_add(footprint.ample().saturating_mul(threads))) {
            self.budget.is_scarce.store(true, Relaxed);
            size = size.min(len.max(2 * LARGE));
            if !self.has_room(size.saturating_add(size.min(HUGE_PAGE))) {
                refuse();
            }
        }
        let home = if is_kept { Arc::downgrade(&self.free) } else { Weak::new() };
        Some(Block::map(size, home).unwrap_or_else(|| refuse()).trimmed_to(len))
    }

    /// Notes that up to `spent` bytes leave the system, and that `needed` must be there for it.
    #[inline]
    fn spend(&self, spent: usize, needed: usize) {
        let Budget { credit, is_uncapped, .. } = &*self.budget;
        let is_covered = needed < WORTH_PROBING && is_uncapped.load(Relaxed)
            || credit.fetch_update(Relaxed, Relaxed, |credit| credit.checked_sub(spent)).is_ok();
        if !is_covered && !self.has_room(needed) {
            self.free.release();
            if !self.has_room(needed) {
                refuse();
            }
        }
    }

    /// Whether `bytes` can be had with the headroom left over.
    fn has_room(&self, bytes: usize) -> bool {
        let Budget { footprint, threads, credit, is_uncapped, .. } = &*self.budget;
        let headroom = (footprint.vectors + SLACK).saturating_mul(*threads) + SLACK;
        let wanted = bytes.saturating_add(headroom);
        let Some(spare) = room::spare() else {
            is_uncapped.store(true, Relaxed);
            return room::probe(wanted);
        };
        // Only a share, since the rest of the process goes on too.
        credit.store(spare.saturating_sub(wanted) / 4, Relaxed);
        spare >= wanted
    }
}

#[cold]
fn refuse() -> ! {
    resume_unwind(Box::new(Refused))
}
