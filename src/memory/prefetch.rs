//! Asking for memory ahead of its use.

use super::CACHE_LINE;

/// The CPU follows a longer run by itself.
const MOST_BYTES: usize = 16 * CACHE_LINE;

/// Starts to bring the first of `values` into the cache, on CPUs that stable Rust can ask.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    let start = values.as_ptr().cast::<i8>();
    let skipped = start.addr() % CACHE_LINE;
    for offset in (0..(skipped + size_of_val(values)).min(MOST_BYTES)).step_by(CACHE_LINE) {
        let _line = start.wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code, reason = "the standard library has no safe call")]
        // SAFETY: every x86-64 has SSE, and a prefetch cannot fault at any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
