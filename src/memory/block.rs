//! Stretches of anonymous maps, and lists of those that are free.

use std::sync::{Arc, Mutex, Weak};

use memmap2::{MmapMut, MmapRaw};

use super::HUGE_PAGE;
use crate::lock::lock;

/// Elsewhere, everything is on the heap.
pub(super) const CAN_MAP: bool = cfg!(any(unix, windows));

/// A map, which goes back to the system with the last of its blocks.
pub(super) struct Region {
    map: MmapRaw,
    /// Where its blocks go after use, while that lasts.
    home: Weak<FreeList>,
}

/// A stretch of a region that no other block overlaps. It starts on a cache line.
pub(super) struct Block {
    pub region: Arc<Region>,
    pub start: usize,
    pub len: usize,
    /// The bytes past this many are still zero.
    pub dirty: usize,
}

/// Blocks in order of address, with neighbours joined. Fresh memory costs as much as filling it.
#[derive(Default)]
pub(super) struct FreeList(Mutex<Vec<Block>>);

impl Region {
    pub fn base(&self) -> *mut u8 {
        self.map.as_mut_ptr()
    }
}

impl Block {
    /// A new region. Touching it 4 KiB at a time can cost more than the arithmetic that fills it,
    /// so it asks for huge pages if it can hold one.
    pub fn map(len: usize, home: Weak<FreeList>) -> Option<Self> {
        let is_huge = cfg!(target_os = "linux") && len >= HUGE_PAGE;
        let map = MmapMut::map_anon(len.checked_add(if is_huge { HUGE_PAGE } else { 0 })?).ok()?;
        let start = if is_huge { map.as_ptr().addr().wrapping_neg() % HUGE_PAGE } else { 0 };
        #[cfg(target_os = "linux")]
        if is_huge {
            // The system is free to decline.
            _ = map.advise_range(memmap2::Advice::HugePage, start, len);
        }
        Some(Self { region: Arc::new(Region { map: map.into(), home }), start, len, dirty: 0 })
    }

    /// Cuts off the first `len` bytes.
    fn split_to(&mut self, len: usize) -> Self {
        let dirty = self.dirty.min(len);
        let front = Self { region: self.region.clone(), start: self.start, len, dirty };
        (self.start, self.len, self.dirty) = (self.start + len, self.len - len, self.dirty - dirty);
        front
    }

    pub fn give_back(self) {
        if let Some(home) = self.region.home.upgrade() {
            home.add(self);
        }
    }

    /// The first `len` bytes, with the rest given back.
    pub fn trimmed_to(mut self, len: usize) -> Self {
        let front = self.split_to(len);
        if self.len > 0 {
            self.give_back();
        }
        front
    }

    fn address(&self) -> usize {
        self.region.base().addr() + self.start
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        Arc::ptr_eq(&self.region, &next.region) && self.start + self.len == next.start
    }

    fn join(&mut self, next: Self) {
        if next.dirty > 0 {
            self.dirty = self.len + next.dirty;
        }
        self.len += next.len;
    }
}

impl FreeList {
    /// `len` bytes from the smallest block that has them.
    pub fn take(&self, len: usize) -> Option<Block> {
        let mut blocks = lock(&self.0);
        let best = (0..blocks.len()).filter(|&i| blocks[i].len >= len);
        let best = best.min_by_key(|&i| blocks[i].len)?;
        Some(if blocks[best].len == len { blocks.remove(best) } else { blocks[best].split_to(len) })
    }

    fn add(&self, mut block: Block) {
        let mut blocks = lock(&self.0);
        let at = blocks.partition_point(|other| other.address() < block.address());
        if blocks.get(at).is_some_and(|next| block.is_followed_by(next)) {
            block.join(blocks.remove(at));
        }
        match blocks[..at].last_mut() {
            Some(previous) if previous.is_followed_by(&block) => previous.join(block),
            _ => blocks.insert(at, block),
        }
    }

    /// Unmaps the regions that are wholly free.
    pub fn release(&self) {
        lock(&self.0).retain(|block| Arc::strong_count(&block.region) > 1);
    }
}
