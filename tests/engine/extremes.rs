//! Extreme costs, scales and shifts converge, taken one at a time.

use smo::{Error, KernelKind, Params, Task};

use crate::command::assert_close;
use crate::conditions::{assert_optimal, assert_trains_to_optimum};
use crate::problem::{Problem, Shape};

const POWERS: [f64; 6] = [1e-6, 1e-4, 1e-2, 1e2, 1e4, 1e6];

/// Small problems whose classes overlap, or whose targets are noisy.
fn problems(kernel: KernelKind) -> Vec<(Problem, Params)> {
    let sizes = [(20, 2), (60, 3), (150, 5)];
    let tasks = sizes.map(|size| [(Task::CSvc, size), (Task::EpsilonSvr, size)]);
    let posed = |(task, (count, features))| {
        let params = Params { task, kernel, ..Params::default() };
        let problem = Problem::new(task, count, Shape::Dense(features), count as u64);
        (problem, params)
    };
    tasks.concat().into_iter().map(posed).collect()
}

fn any_cost(kernel: KernelKind) {
    for (problem, params) in problems(kernel) {
        for c in POWERS {
            let params = params.clone();
            assert_trains_to_optimum(&problem, &Params { c, ..params });
        }
    }
}

fn any_scale(kernel: KernelKind) {
    for (problem, params) in problems(kernel) {
        for scale in POWERS {
            println!("{} rows times {scale}", problem.rows.len());
            assert_trains_to_optimum(&problem.mapped(|_, value| value * scale), &params);
            let uneven = problem.mapped(|j, value| if j == 0 { value * scale } else { value });
            assert_trains_to_optimum(&uneven, &params);
        }
    }
}

fn any_shift(kernel: KernelKind) {
    for (problem, params) in problems(kernel) {
        let objective = |model: smo::Model| model.parts().summary.unwrap().objective;
        let expected = objective(problem.train(&params));
        for shift in [1e2, 1e4, 1e6, -1e6] {
            println!("{} rows plus {shift}", problem.rows.len());
            let model = assert_trains_to_optimum(&problem.mapped(|_, v| v + shift), &params);
            assert_close(&[objective(model)], &[expected], 1e-3, (shift, &params));
        }
    }
}

#[test]
fn linear_kernel_with_any_cost() {
    any_cost(KernelKind::Linear);
}

#[test]
fn rbf_kernel_with_any_cost() {
    any_cost(KernelKind::Rbf);
}

#[test]
fn linear_kernel_with_any_scale() {
    any_scale(KernelKind::Linear);
}

#[test]
fn rbf_kernel_with_any_scale() {
    any_scale(KernelKind::Rbf);
}

#[test]
fn linear_kernel_with_any_shift() {
    any_shift(KernelKind::Linear);
}

#[test]
fn rbf_kernel_with_any_shift() {
    any_shift(KernelKind::Rbf);
}

#[test]
fn extremes_together_end_in_the_optimum_or_in_advice() {
    let (problem, params) = problems(KernelKind::Linear).swap_remove(2);
    let problem = problem.mapped(|_, value| 1e6 * value + 1e9);
    let params = Params { c: 1e6, ..params };
    match smo::train(&problem.data(), &params) {
        Ok(model) => assert_optimal(&problem, &params, &model),
        Err(error) => {
            assert!(matches!(error, Error::NotConverged { .. }), "{error}");
            assert!(error.to_string().contains("scale the features"));
        }
    }
}

#[test]
fn a_kernel_that_overflows_is_an_error() {
    let (problem, params) = problems(KernelKind::Polynomial).swap_remove(2);
    let problem = problem.mapped(|_, value| 1e120 * value);
    assert!(smo::train(&problem.data(), &params).is_err());
}
