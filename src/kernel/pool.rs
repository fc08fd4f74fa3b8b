//! The memory of stored kernel values: what `-m` limits.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use bytes::{Buf, BytesMut};

use super::aligned::CACHE_LINE;
use crate::memory::{HUGE_PAGE, prefer_huge_pages};
use crate::threads::lock;

/// Lines are cut from slabs. A large one is past the size that allocators clear by hand, so only
/// the part in use takes memory.
const SMALL_SLAB: usize = 16 << 10;
const LARGE_SLAB: usize = 17 * HUGE_PAGE;

/// Threads share a stock only when there are more than this many.
const STOCKS: usize = 8;

/// What all caches of one call draw on.
#[derive(Default)]
pub(crate) struct Pool {
    limit: usize,
    /// The bytes that may yet be stored.
    room: AtomicUsize,
    is_large: AtomicBool,
    /// One for each thread, so that a line is reused by the core that has it in its cache.
    stocks: OnceLock<Box<[Stock; STOCKS]>>,
}

/// What is left of a slab, and lines that were handed back: fresh memory costs as much as filling it.
#[derive(Default)]
#[repr(align(128))]
struct Stock(Mutex<(BytesMut, Vec<BytesMut>)>);

/// A buffer of kernel values.
#[derive(Default)]
pub(super) struct Line {
    bytes: BytesMut,
    stock: usize,
    is_counted: bool,
}

impl Pool {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, room: limit.into(), ..Self::default() })
    }

    /// The most bytes that are stored at once.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Says that about this many bytes are about to be taken.
    pub fn expect(&self, bytes: usize) {
        if bytes.min(self.room.load(Relaxed)) >= HUGE_PAGE / 4 {
            self.is_large.store(true, Relaxed);
        }
    }

    /// A line of at least `len` values, which may hold anything.
    pub(super) fn take(&self, len: usize) -> Line {
        let needed = len * size_of::<f32>();
        let stock = rayon::current_thread_index().unwrap_or(0) % STOCKS;
        let (slab, spare) = &mut *self.stock(stock);
        let spare = std::iter::from_fn(|| spare.pop()).find(|spare| spare.len() >= needed);
        // A little longer than needed, so that it also fits the next problem of about this size.
        let unit = (needed.next_power_of_two() / 16).max(CACHE_LINE);
        let bytes = spare.unwrap_or_else(|| self.cut(slab, needed.next_multiple_of(unit)));
        Line { bytes, stock, is_counted: false }
    }

    fn stock(&self, number: usize) -> MutexGuard<'_, (BytesMut, Vec<BytesMut>)> {
        lock(&self.stocks.get_or_init(Box::default)[number].0)
    }

    fn cut(&self, slab: &mut BytesMut, bytes: usize) -> BytesMut {
        if slab.len() < bytes {
            let (size, alignment) = match self.is_large.load(Relaxed) {
                true => (LARGE_SLAB, HUGE_PAGE),
                false => (SMALL_SLAB, CACHE_LINE),
            };
            *slab = BytesMut::zeroed(size.max(bytes + alignment));
            prefer_huge_pages(slab);
            let start = slab.as_ptr().addr();
            slab.advance(start.next_multiple_of(alignment) - start);
        }
        slab.split_to(bytes)
    }

    /// Whether there is room to keep `line`. If so, it now counts against that room.
    pub(super) fn admit(&self, line: &mut Line) -> bool {
        let less = |room: usize| room.checked_sub(line.bytes.len());
        line.is_counted = self.room.fetch_update(Relaxed, Relaxed, less).is_ok();
        line.is_counted
    }

    pub(super) fn give_back(&self, line: Line) {
        if line.is_counted {
            self.room.fetch_add(line.bytes.len(), Relaxed);
        }
        self.stock(line.stock).1.push(line.bytes);
    }
}

impl Deref for Line {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.bytes)
    }
}

impl DerefMut for Line {
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.bytes)
    }
}
