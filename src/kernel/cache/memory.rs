//! The memory of stored kernel values: what `-m` limits.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use crate::lock::lock;
use crate::memory::{self, Buffer, CACHE_LINE, HUGE_PAGE};

/// Lines that come to this many bytes are worth huge pages.
const MANY_BYTES: usize = HUGE_PAGE / 4;

/// Threads share a stock only when there are more than this many.
const STOCKS: usize = 8;

/// What all caches of one call draw on.
#[derive(Default)]
pub(crate) struct CacheMemory {
    limit: usize,
    /// The bytes that may yet be stored.
    room: AtomicUsize,
    /// The bytes made or expected so far, counted until they are many.
    demand: AtomicUsize,
    /// One for each thread, so that a line is reused by the core that has it in its cache.
    stocks: OnceLock<Box<[Stock; STOCKS]>>,
}

/// Lines that were handed back, which need no clearing.
#[derive(Default)]
#[repr(align(128))]
struct Stock(Mutex<Vec<Buffer<f32>>>);

/// A buffer of kernel values.
#[derive(Default)]
pub(crate) struct Line {
    values: Buffer<f32>,
    stock: u8,
    is_counted: bool,
}

impl CacheMemory {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, room: limit.into(), ..Self::default() })
    }

    /// The most bytes that are stored at once. Plans go by this even where the system gives less,
    /// so that results do not depend on what it gives.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Says that about this many bytes are about to be taken.
    pub fn expect(&self, bytes: usize) {
        self.demand.fetch_max(bytes.min(self.room.load(Relaxed)), Relaxed);
    }

    /// A line of at least `len` values, which may hold anything.
    pub fn take(&self, len: usize) -> Line {
        let stock = (rayon::current_thread_index().unwrap_or(0) % STOCKS) as u8;
        let mut spare = self.stock(stock);
        let spare = std::iter::from_fn(|| spare.pop()).find(|spare| spare.len() >= len);
        Line { values: spare.unwrap_or_else(|| self.make(len)), stock, is_counted: false }
    }

    fn stock(&self, number: u8) -> MutexGuard<'_, Vec<Buffer<f32>>> {
        lock(&self.stocks.get_or_init(Box::default)[usize::from(number)].0)
    }

    fn make(&self, len: usize) -> Buffer<f32> {
        // A little longer than needed, so that it also fits the next problem of about this size.
        let unit = (len.next_power_of_two() / 16).max(CACHE_LINE / size_of::<f32>());
        let len = len.next_multiple_of(unit);
        if self.demand.load(Relaxed) < MANY_BYTES {
            self.demand.fetch_add(len * size_of::<f32>(), Relaxed);
            return Buffer::zeros(len);
        }
        let values = Buffer::one_of_many(len);
        if memory::is_scarce() {
            // From here on, a line is kept only in place of another.
            self.room.store(0, Relaxed);
        }
        values
    }

    /// Whether there is room to keep `line`. If so, it now counts against that room.
    pub fn admit(&self, line: &mut Line) -> bool {
        let less = |room: usize| room.checked_sub(size_of_val(&line[..]));
        line.is_counted = self.room.fetch_update(Relaxed, Relaxed, less).is_ok();
        line.is_counted
    }

    pub fn give_back(&self, line: Line) {
        if line.is_counted {
            self.room.fetch_add(size_of_val(&line[..]), Relaxed);
        }
        let mut spare = self.stock(line.stock);
        if spare.try_reserve(1).is_ok() {
            spare.push(line.values);
        }
    }
}

impl Deref for Line {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values
    }
}

impl DerefMut for Line {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }
}
