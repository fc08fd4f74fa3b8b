//! The memory of stored kernel values: what `-m` limits.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use bytes::{Buf, BytesMut};

use crate::memory::{HUGE_PAGE, prefer_huge_pages};
use crate::threads::lock;

const CACHE_LINE: usize = 64;
/// Lines are cut from slabs. A large one is past the size that allocators clear by hand, so only
/// the part in use takes memory.
const SMALL_SLAB: usize = 64 << 10;
const LARGE_SLAB: usize = 17 * HUGE_PAGE;

/// What all caches of one matrix draw on.
pub(super) struct Pool(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    /// The bytes that may yet be stored.
    room: usize,
    slab: BytesMut,
    is_large: bool,
    /// Lines that were handed back. Fresh memory costs as much as filling it.
    spare: Vec<BytesMut>,
}

/// A buffer of kernel values.
#[derive(Default)]
pub(super) struct Line {
    bytes: BytesMut,
    /// Whether there was room to keep it.
    pub is_counted: bool,
}

impl Pool {
    pub fn new(room: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Stock { room, ..Stock::default() })))
    }

    /// Says that about this many bytes are about to be taken.
    pub fn expect(&self, bytes: usize) {
        let mut stock = lock(&self.0);
        stock.is_large |= bytes.min(stock.room) >= HUGE_PAGE / 4;
    }

    /// A line of at least `len` values, which may hold anything.
    pub fn take(&self, len: usize) -> Line {
        let needed = len * size_of::<f32>();
        let mut stock = lock(&self.0);
        let spare = std::iter::from_fn(|| stock.spare.pop()).find(|spare| spare.len() >= needed);
        // A little longer than needed, so that it also fits the next problem of about this size.
        let bytes = spare.unwrap_or_else(|| {
            stock.cut(needed.next_multiple_of((needed.next_power_of_two() / 16).max(CACHE_LINE)))
        });
        let is_counted = stock.room >= bytes.len();
        stock.room -= if is_counted { bytes.len() } else { 0 };
        Line { bytes, is_counted }
    }

    pub fn give_back(&self, lines: impl Iterator<Item = Line>) {
        let mut stock = lock(&self.0);
        for line in lines {
            stock.room += if line.is_counted { line.bytes.len() } else { 0 };
            stock.spare.push(line.bytes);
        }
    }
}

impl Stock {
    fn cut(&mut self, bytes: usize) -> BytesMut {
        if self.slab.len() < bytes {
            let (size, alignment) =
                if self.is_large { (LARGE_SLAB, HUGE_PAGE) } else { (SMALL_SLAB, CACHE_LINE) };
            self.slab = BytesMut::zeroed(size.max(bytes + alignment));
            prefer_huge_pages(&mut self.slab);
            let start = self.slab.as_ptr().addr();
            self.slab.advance(start.next_multiple_of(alignment) - start);
        }
        self.slab.split_to(bytes)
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
