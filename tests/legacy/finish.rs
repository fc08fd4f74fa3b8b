//! Judging and finishing a state that a caller's own loop left.

use std::ptr::null;

use approx::assert_abs_diff_eq;
use smo::ffi::legacy::{smo_legacy_finish, smo_legacy_violation};
use smo::ffi::status::smo_status::SMO_OK;

use crate::module::State;
use crate::problems::{Dice, Problem};

fn violation(problem: &Problem, state: &State) -> f64 {
    let (alpha, mut worst) = (state.alpha.as_ptr(), -1.0);
    let status =
        unsafe { smo_legacy_violation(null(), &problem.raw(), alpha, state.b, &mut worst) };
    assert_eq!(status, SMO_OK);
    worst
}

#[test]
fn any_state_is_measured_and_finished() {
    for seed in 0..600 {
        let (problem, mut dice) = (Problem::awkward(seed, &[1.0, 0.01, 30.0]), Dice::new(seed));
        let mut state = State::zeros(problem.rows());
        state.b = dice.normal();
        state.alpha.fill_with(|| dice.pick(&[0.0, 0.0, 1.0, 0.3, 1e-17]));
        let expected = problem.violation(1.0, &state.alpha, state.b);
        approx::assert_relative_eq!(
            violation(&problem, &state),
            expected,
            max_relative = 1e-9,
            epsilon = 1e-9
        );

        state.alpha[0] = dice.pick(&[0.0, 0.0, -1.0, 7.0, f64::NAN, f64::INFINITY]);
        assert!(state.alpha[0].is_finite() || violation(&problem, &state) == f64::INFINITY);
        let (alpha, b, errors) = state.pointers();
        let status = unsafe { smo_legacy_finish(null(), &problem.raw(), alpha, b, errors) };
        assert_eq!(status, SMO_OK, "seed {seed}");
        problem.assert_optimal(1.0, 1e-3, &state.alpha, state.b);
        assert!(violation(&problem, &state) <= 1e-3);
        let expected = problem.errors(&state.alpha, state.b);
        assert_abs_diff_eq!(state.errors[..], expected[..], epsilon = 1e-8);
    }
}
