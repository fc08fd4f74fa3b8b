//! Fits that cannot converge say so soon, and those near the limit of f64 tell the truth.

use std::sync::atomic::{AtomicUsize, Ordering};

use smo::{Control, Error, KernelKind, Params, Task};

use crate::conditions::assert_trains_to_optimum;
use crate::problem::{Problem, Shape};

/// The advice, from a fit that must fail with the user's own tolerance.
fn advice(problem: &Problem, params: &Params, control: &Control) -> String {
    match smo::train_with(&problem.data(), params, control) {
        Err(Error::NotConverged { tolerance, advice, .. }) if tolerance == params.tolerance => {
            advice
        }
        other => panic!("{:?}", other.map(|model| model.parts().summary)),
    }
}

#[test]
fn an_unscaled_polynomial_is_given_up_early() {
    let problem = Problem::new(Task::CSvc, 1500, Shape::Dense(3), 1).mapped(|_, v| 1e4 * (v + 3.0));
    let params = Params { kernel: KernelKind::Polynomial, c: 7.0, ..Params::default() };
    // Each round of steps polls once. Running to the cap on steps takes tens of thousands.
    let rounds = AtomicUsize::new(0);
    let cancel = || rounds.fetch_add(1, Ordering::Relaxed) > 20_000;
    let advice =
        advice(&problem, &params, &Control { cancelled: Some(&cancel), ..Control::default() });
    assert!(advice.contains("scale the features") && advice.contains("C well below 7"), "{advice}");
}

#[test]
fn the_least_tolerance_that_an_error_names_can_be_met() {
    for task in crate::problem::TASKS {
        let problem = match task.is_classification() {
            true => Problem::with_classes(3, 200, Shape::Dense(3), 2),
            false => Problem::new(task, 200, Shape::Dense(3), 2),
        };
        let params = Params { tolerance: 1e-19, ..problem.params(task, KernelKind::Rbf) };
        let advice = advice(&problem, &params, &Control::default());
        assert!(!advice.contains("scale") && advice.contains(" C ") == task.has_cost(), "{advice}");
        let named = advice.split("a tolerance of ").nth(1).and_then(|rest| rest.split(',').next());
        let tolerance: f64 = named.expect(&advice).parse().unwrap();
        assert!(tolerance < 1e-11, "{advice}");
        problem.train(&Params { tolerance, ..params });
    }
}

#[test]
fn a_tight_gap_holds_for_rows_far_from_the_centre() {
    // Distances made from dot products lose four digits here, which a large C magnifies.
    let problem = Problem::new(Task::EpsilonSvr, 500, Shape::Dense(1), 3);
    let problem = problem.mapped(|_, value| value + 130.0 * (5.0 * value).round() / 6.0);
    let params = Params { task: Task::EpsilonSvr, c: 2000.0, tolerance: 1e-8, ..Params::default() };
    assert_trains_to_optimum(&problem, &params);
}
