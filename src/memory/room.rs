//! How much more memory the system will give this process.

use memmap2::MmapOptions;

use super::block::CAN_MAP;

/// Where no cap is known, less than this is taken on trust.
pub(super) const WORTH_PROBING: usize = 8 << 20;

/// Whether `bytes` more could be had now.
pub(crate) fn has_room(bytes: usize) -> bool {
    spare().map_or_else(|| probe(bytes), |spare| spare >= bytes)
}

/// Maps `bytes` and gives them back untouched. For that moment other threads lack them, so
/// [`spare`] is better where it knows.
pub(super) fn probe(bytes: usize) -> bool {
    let map = || MmapOptions::new().len(bytes).no_reserve_swap().map_anon();
    bytes < WORTH_PROBING || !CAN_MAP || map().is_ok()
}

/// The bytes left under the caps on address space and on data, if there are any.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library has neither call")]
pub(super) fn spare() -> Option<usize> {
    use std::io::Read;

    let caps = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
        let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it writes only to `cap`.
        unsafe { libc::getrlimit(resource, &mut cap) };
        usize::try_from(cap.rlim_cur).unwrap_or(usize::MAX)
    });
    if caps == [usize::MAX; 2] {
        return None;
    }
    let mut text = [0; 160];
    let len = std::fs::File::open("/proc/self/statm").ok()?.read(&mut text).ok()?;
    let mut pages = str::from_utf8(&text[..len]).ok()?.split(' ').map(str::parse::<usize>);
    let (size, data) = (pages.next()?.ok()?, pages.nth(4)?.ok()?);
    // SAFETY: it has no preconditions.
    let page = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
    Some(caps[0].saturating_sub(size * page).min(caps[1].saturating_sub(data * page)))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn spare() -> Option<usize> {
    None
}
