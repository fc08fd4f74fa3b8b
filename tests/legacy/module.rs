//! The library and the C modules behind one table of functions, and the libc state they share.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use smo::classic::Settings;
use smo::ffi::legacy::{self as ours, s_Sample};

use crate::problems::Problem;

type Doubles = *mut f64;
type Choice = unsafe extern "C" fn(*mut s_Sample, Doubles, Doubles, c_int, Doubles) -> c_int;
type ChoiceWith<T> =
    unsafe extern "C" fn(*mut s_Sample, Doubles, Doubles, c_int, T, Doubles) -> c_int;

/// The eight functions, as c_ref/table.c lists them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Module {
    pub kernel: unsafe extern "C" fn(c_int, Doubles, Doubles) -> f64,
    pub parity: unsafe extern "C" fn(*mut s_Sample, Doubles, f64, Doubles) -> f64,
    pub smo: ChoiceWith<c_int>,
    pub choice: Choice,
    pub first: ChoiceWith<f64>,
    pub second: Choice,
    pub random: Choice,
    pub svm: unsafe extern "C" fn(*mut s_Sample),
}

pub const LIBRARY: Module = Module {
    kernel: ours::svm_kernel,
    parity: ours::svm_parity,
    smo: ours::svm_smo,
    choice: ours::svm_alpha_choice,
    first: ours::svm_alpha_choice_first,
    second: ours::svm_alpha_choice_second,
    random: ours::svm_alpha_choice_random,
    svm: ours::svm,
};

/// The macros that build.rs gives the module `edited`.
pub const EDITED: Settings = Settings { c: 0.3, tolerance: 0.05, epsilon: 1e-6 };

#[link(name = "reference")]
#[link(name = "edited")]
#[cfg_attr(legacy_source, link(name = "original"))]
unsafe extern "C" {
    pub safe static reference: Module;
    pub safe static edited: Module;
    #[cfg(legacy_source)]
    safe static original: Module;
}

/// The real module, if `SMO_LEGACY_SOURCE` named it.
pub fn real_module() -> Option<Module> {
    #[cfg(legacy_source)]
    return Some(original);
    #[cfg(not(legacy_source))]
    None
}

/// A call of one of the five functions that move alphas, on a row.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Smo(c_int),
    Choice,
    First(f64),
    Second,
    Random,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub alpha: Vec<f64>,
    pub b: f64,
    pub errors: Vec<f64>,
}

impl State {
    pub fn zeros(rows: usize) -> Self {
        Self { alpha: vec![0.0; rows], b: 0.0, errors: vec![0.0; rows] }
    }

    pub fn pointers(&mut self) -> (Doubles, Doubles, Doubles) {
        (self.alpha.as_mut_ptr(), &raw mut self.b, self.errors.as_mut_ptr())
    }
}

impl Module {
    pub fn call(&self, call: Call, problem: &Problem, state: &mut State, row: c_int) -> c_int {
        let (sample, (alpha, b, errors)) = (&mut problem.raw(), state.pointers());
        unsafe {
            match call {
                Call::Smo(partner) => (self.smo)(sample, alpha, b, row, partner, errors),
                Call::Choice => (self.choice)(sample, alpha, b, row, errors),
                Call::First(error) => (self.first)(sample, alpha, b, row, error, errors),
                Call::Second => (self.second)(sample, alpha, b, row, errors),
                Call::Random => (self.random)(sample, alpha, b, row, errors),
            }
        }
    }

    pub fn decision(&self, problem: &Problem, state: &State, x: &[f64]) -> f64 {
        let (alpha, x) = (state.alpha.as_ptr().cast_mut(), x.as_ptr().cast_mut());
        unsafe { (self.parity)(&mut problem.raw(), alpha, state.b, x) }
    }

    pub fn product(&self, a: &[f64], b: &[f64]) -> f64 {
        unsafe { (self.kernel)(a.len() as c_int, a.as_ptr().cast_mut(), b.as_ptr().cast_mut()) }
    }

    /// The loop of `svm`, as a caller would write it, for at most `calls` calls.
    /// Gives the last state and whether the loop ended.
    pub fn own_loop(
        &self,
        problem: &Problem,
        c: f64,
        mut calls: usize,
        mut after_each: impl FnMut(c_int, &State),
    ) -> (State, bool) {
        let mut state = State::zeros(problem.rows());
        let mut all_rows = true;
        loop {
            let mut moved = 0;
            for row in 0..problem.rows() {
                if all_rows || (state.alpha[row] != 0.0 && state.alpha[row] != c) {
                    if calls == 0 {
                        return (state, false);
                    }
                    calls -= 1;
                    let result = self.call(Call::Choice, problem, &mut state, row as c_int);
                    after_each(result, &state);
                    moved += result;
                }
            }
            if all_rows && moved == 0 {
                return (state, true);
            }
            all_rows = moved == 0;
        }
    }
}

static CLOCK: AtomicU32 = AtomicU32::new(0);

/// Takes the place of libc's `time` in this program, so that `svm` gets a known seed.
#[unsafe(no_mangle)]
unsafe extern "C" fn time(out: *mut libc::time_t) -> libc::time_t {
    let now = CLOCK.load(Relaxed).into();
    if let Some(out) = unsafe { out.as_mut() } {
        *out = now;
    }
    now
}

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
}

/// The right to use `rand`, `time` and `stdout`, which tests take in turns.
pub struct Turn(#[expect(dead_code, reason = "held for its lock")] MutexGuard<'static, ()>);

impl Turn {
    pub fn take() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        Self(LOCK.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn srand(&self, seed: c_uint) {
        unsafe { libc::srand(seed) }
    }

    pub fn rand(&self) -> c_int {
        unsafe { libc::rand() }
    }

    /// What `svm` prints through libc's `stdout` when the clock says `now`.
    pub fn svm(&self, module: &Module, mut sample: s_Sample, now: c_uint) -> String {
        CLOCK.store(now, Relaxed);
        let (mut text, mut len): (*mut c_char, _) = (null_mut(), 0);
        unsafe {
            let terminal = stdout;
            stdout = libc::open_memstream(&raw mut text, &raw mut len);
            (module.svm)(&raw mut sample);
            libc::fclose(stdout);
            stdout = terminal;
            let printed = CStr::from_ptr(text).to_str().unwrap().to_owned();
            libc::free(text.cast());
            printed
        }
    }
}
