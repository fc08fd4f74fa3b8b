//! Removing the unfinished file when a signal ends the program. It takes no thread.
#![allow(unsafe_code, reason = "there is no safe way to see or to hold back a signal")]

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

const ENDINGS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// Null, or a path that is never freed.
static DRAFT: AtomicPtr<c_char> = AtomicPtr::new(null_mut());

/// Makes the signals that end a program remove `draft` first. Those that it was started to
/// ignore, as by `nohup`, stay ignored.
pub fn remove_when_ended(draft: &Path) {
    let draft = CString::new(draft.as_os_str().as_bytes());
    DRAFT.store(draft.map_or(null_mut(), CString::into_raw), SeqCst);
    for signal in ENDINGS {
        // SAFETY: all zeros are a valid `sigaction`, and `end` is safe in a handler.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = end as extern "C" fn(c_int) as libc::sighandler_t;
                action.sa_flags = libc::SA_NODEFER;
                libc::sigaction(signal, &action, null_mut());
            }
        }
    }
}

extern "C" fn end(signal: c_int) {
    let draft = DRAFT.load(SeqCst);
    // SAFETY: POSIX allows these calls in a handler, and the path lives for ever.
    unsafe {
        if !draft.is_null() {
            libc::unlink(draft);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        // The first process of a container outlives its own signal.
        libc::_exit(128 + signal);
    }
}

/// Runs `step` while those signals wait. No other thread runs between the library's calls.
pub fn held_back<T>(step: impl FnOnce() -> T) -> T {
    // SAFETY: each set is filled before it is read.
    unsafe {
        let (mut endings, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigemptyset(&mut endings);
        for signal in ENDINGS {
            libc::sigaddset(&mut endings, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &endings, &mut before);
        let result = step();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        result
    }
}
