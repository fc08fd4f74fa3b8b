//! Large buffers in huge pages. Touching fresh memory 4 KiB at a time can cost more than the
//! arithmetic that fills it.

use smallvec::{Array, SmallVec};

/// The usual size of a huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// `len` zeros.
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    let mut values = vec![T::default(); len];
    prefer_huge_pages(&mut values);
    values
}

/// `len` zeros, held in place if they fit.
#[inline(always)]
pub(crate) fn few_zeros<A: Array<Item: Clone + Default>>(len: usize) -> SmallVec<A> {
    let mut values = SmallVec::new();
    fill_zeros(&mut values, len);
    values
}

/// [`few_zeros`] into empty `values`, which spares moving them.
#[inline(always)]
pub(crate) fn fill_zeros<A: Array<Item: Clone + Default>>(values: &mut SmallVec<A>, len: usize) {
    if len <= A::size() {
        values.resize(len, A::Item::default());
    } else {
        *values = SmallVec::from_vec(zeros(len));
    }
}

/// An empty vector with room for `capacity` values, all of which will be used.
pub(crate) fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut values = Vec::with_capacity(capacity);
    prefer_huge_pages(values.spare_capacity_mut());
    values
}

/// Prepares this thread's heap for many short-lived buffers of up to a few megabytes.
///
/// glibc maps each such buffer afresh until it has seen a larger one freed, and then serves them
/// from a heap that it keeps. The second buffer here comes from that heap, which thereby gets huge
/// pages. Neither is touched, so with any other allocator this costs four system calls.
pub(crate) fn warm_heap() {
    for pages in [12, 11] {
        let mut buffer = Vec::<u8>::new();
        if buffer.try_reserve_exact(pages * HUGE_PAGE).is_ok() {
            prefer_huge_pages(std::hint::black_box(buffer.spare_capacity_mut()));
        }
    }
}

/// Advises the system about the whole huge pages within `buffer`. It is free to decline.
#[inline]
#[allow(unsafe_code, reason = "there is no safe way to give this advice")]
pub(crate) fn prefer_huge_pages<T>(buffer: &mut [T]) {
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let pages = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE;
    if pages > 0 {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies within `buffer`, and this advice changes no byte of it.
        unsafe {
            libc::madvise(start.add(skipped).cast(), pages * HUGE_PAGE, libc::MADV_HUGEPAGE);
        }
    }
}
