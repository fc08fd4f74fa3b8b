//! Bad input is refused with its cause, and changes nothing.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use smo::ffi::legacy::*;
use smo::ffi::status::{smo_last_error, smo_status};

use crate::module::{Call, LIBRARY, State, Turn};
use crate::problems::Problem;

const CALLS: [Call; 5] = [Call::Smo(5), Call::Choice, Call::First(1.0), Call::Second, Call::Random];

/// Checks the cause, and then replaces it so that the next check cannot pass on a stale one.
#[track_caller]
fn assert_cause(cause: &str) {
    let message = unsafe { CStr::from_ptr(smo_last_error()) }.to_str().unwrap();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
    unsafe {
        smo_legacy_train_simplified(null(), 1.0, 1.0, -9, 0, null_mut(), null_mut(), null_mut())
    };
}

fn broken_samples(problem: &Problem) -> [(s_Sample, &'static str); 4] {
    [
        (s_Sample { countx: -1, ..problem.raw() }, "countx is -1"),
        (s_Sample { countf: -2, ..problem.raw() }, "countf is -2"),
        (s_Sample { x: null_mut(), ..problem.raw() }, "sample->x is NULL"),
        (s_Sample { y: null_mut(), ..problem.raw() }, "sample->y is NULL"),
    ]
}

/// Runs `calls` on a fresh state, and checks that they leave it and `rand()` alone.
fn assert_changes_nothing(calls: impl FnOnce(&Turn, &mut State)) {
    let (turn, mut state) = (Turn::take(), State::zeros(8));
    turn.srand(3);
    let next = turn.rand();
    turn.srand(3);
    calls(&turn, &mut state);
    assert_eq!((state, turn.rand()), (State::zeros(8), next));
}

#[test]
fn steps_refuse_bad_indices_and_labels() {
    let mut problem = Problem::published();
    (problem.y[2], problem.y[3]) = (0.0, f64::NAN);
    assert_changes_nothing(|_, state| {
        for (row, cause) in [(-1, "is -1"), (8, "index 8"), (2, "y[2] is 0"), (3, "y[3] is NaN")] {
            for (call, row) in
                CALLS.map(|call| (call, row)).into_iter().chain([(Call::Smo(row), 5)])
            {
                assert_eq!(LIBRARY.call(call, &problem, state, row), 0);
                assert_cause(cause);
            }
        }
    });
}

#[test]
fn steps_refuse_bad_pointers_counts_and_settings() {
    let problem = Problem::published();
    assert_changes_nothing(|_, state| unsafe {
        let (alpha, b, errors) = state.pointers();
        let refuses = |sample, alpha, b, errors, cause| {
            assert_eq!(svm_smo(sample, alpha, b, 0, 5, errors), 0);
            assert_cause(cause);
            assert_eq!(svm_alpha_choice_first(sample, alpha, b, 0, 1.0, errors), 0);
            assert_cause(cause);
            for choice in [LIBRARY.choice, LIBRARY.second, LIBRARY.random] {
                assert_eq!(choice(sample, alpha, b, 0, errors), 0);
                assert_cause(cause);
            }
        };
        for (mut sample, cause) in broken_samples(&problem) {
            refuses(&raw mut sample, alpha, b, errors, cause);
            assert!(svm_parity(&mut sample, alpha, 0.0, errors).is_nan());
            assert_cause(cause);
        }
        let (mut sample, mut empty) = (problem.raw(), s_Sample { countx: 0, ..problem.raw() });
        refuses(&raw mut empty, alpha, b, errors, "there are 0 rows");
        refuses(null_mut(), alpha, b, errors, "sample is NULL");
        refuses(&raw mut sample, null_mut(), b, errors, "alpha is NULL");
        refuses(&raw mut sample, alpha, null_mut(), errors, "b is NULL");
        refuses(&raw mut sample, alpha, b, null_mut(), "svm_e is NULL");
        assert!(svm_parity(&mut sample, alpha, 0.0, null_mut()).is_nan());
        assert!(svm_kernel(-1, alpha, alpha).is_nan());
        assert!(svm_kernel(2, alpha, null_mut()).is_nan());
        assert_cause("x2 is NULL");

        for ([c, tolerance, epsilon], cause) in [
            ([0.0, 1.0, 0.0], "C is 0"),
            ([f64::INFINITY, 1.0, 0.0], "C is inf"),
            ([1.0, f64::NAN, 0.0], "tolerance is NaN"),
            ([1.0, 1.0, -1.0], "epsilon is -1"),
        ] {
            let settings = smo_legacy_settings { c, tolerance, epsilon };
            assert_eq!(smo_legacy_alpha_choice(&settings, &sample, alpha, b, 0, errors), 0);
            assert_cause(cause);
            let status = smo_legacy_train(&settings, &sample, null(), alpha, errors, null_mut());
            assert_eq!(status, smo_status::SMO_BAD_ARGUMENT);
            assert_cause(cause);
        }
    });
}

#[test]
fn whole_runs_refuse_bad_data() {
    let refuses = |sample: s_Sample, cause| {
        assert_changes_nothing(|turn, state| unsafe {
            let (alpha, b, errors) = state.pointers();
            let calls: [&dyn Fn() -> smo_status; 4] = [
                &|| smo_legacy_train(null(), &sample, null(), alpha, errors, null_mut()),
                &|| smo_legacy_train_simplified(&sample, 1.0, 0.1, 5, 1, alpha, errors, null_mut()),
                &|| smo_legacy_violation(null(), &sample, alpha, 0.0, b),
                &|| smo_legacy_finish(null(), &sample, alpha, b, errors),
            ];
            for call in calls {
                assert_ne!(call(), smo_status::SMO_OK);
                assert_cause(cause);
            }
            assert_eq!(turn.svm(&LIBRARY, sample, 1), "");
            assert_cause(cause);
        });
    };
    let problem = Problem::published();
    for (sample, cause) in broken_samples(&problem) {
        refuses(sample, cause);
    }
    refuses(s_Sample { countx: 0, ..problem.raw() }, "no rows");
    refuses(s_Sample { countf: 0, ..problem.raw() }, "no features");
    refuses(s_Sample { countx: 1, ..problem.raw() }, "two classes");
    for (x, y, cause) in [
        ([1.0, f64::NAN], [-1.0, 1.0], "row 1, feature 0 (both from 0) is NaN"),
        ([f64::INFINITY, 1.0], [-1.0, 1.0], "is inf"),
        ([1.0, 2.0], [0.0, 1.0], "y[0] is 0"),
        ([1.0, 2.0], [1.0, 2.0], "y[1] is 2"),
        ([1.0, 2.0], [1.0, 1.0], "two classes"),
    ] {
        refuses(Problem::new(&x, &y).raw(), cause);
    }
}

#[test]
fn values_whose_products_overflow_print_no_model() {
    let problem = Problem::new(&[-1e200, 3e200, 1e200], &[-1.0, -1.0, 1.0]);
    assert_eq!(Turn::take().svm(&LIBRARY, problem.raw(), 1), "");
}

#[test]
fn stderr_hears_of_each_cause_once() {
    let said = crate::rerun("steps_refuse_bad_indices", ("RUST_BACKTRACE", "0"));
    let expected = "smo: ind1 is -1, which is not a count\n\
                    smo: ind2 is -1, which is not a count\n\
                    smo: index 8 is out of range: there are 8 rows\n\
                    smo: y[2] is 0: labels must be -1 or +1\n";
    assert_eq!(said, expected);
}

/// The rows lie in 20 GB of address space, of which only two pages are ever written.
#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn rows_times_features_may_pass_an_int() {
    let (rows, features) = (50_000, 50_000);
    let (bytes, access) = (rows * features * 8, libc::PROT_READ | libc::PROT_WRITE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let memory = unsafe { libc::mmap(null_mut(), bytes, access, flags, -1, 0) };
    if memory == libc::MAP_FAILED {
        return crate::common::skip("20 GB of address space");
    }
    let (mut y, mut state) = (vec![1.0; rows], State::zeros(rows));
    y[0] = -1.0;
    let (x, y) = (memory.cast::<f64>(), y.as_mut_ptr());
    let mut sample = s_Sample { countx: rows as i32, countf: features as i32, x, y };
    let (alpha, b, errors) = state.pointers();
    unsafe {
        (*x, *x.add((rows - 1) * features)) = (-1.0, 1.0);
        assert_eq!(svm_smo(&mut sample, alpha, b, 0, rows as i32 - 1, errors), 1);
        libc::munmap(memory, bytes);
    }
    assert_eq!((state.alpha[0], state.alpha[rows - 1]), (0.5, 0.5));
}
