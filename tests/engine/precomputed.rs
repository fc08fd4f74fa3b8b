//! A precomputed matrix that is not symmetric.

use smo::{Dataset, Kernel, KernelKind, Model, Params, Result, Rows, Task};

use crate::command::assert_close;
use crate::conditions::kernel;
use crate::problem::{Problem, Shape};

/// Trains on an RBF matrix with `change(i, j)` added to each value.
fn train(change: impl Fn(usize, usize) -> f64) -> Result<Model> {
    let problem = Problem::new(Task::CSvc, 150, Shape::Dense(3), 1);
    let value = |at: usize| {
        let (i, j) = (at / 150, at % 150);
        kernel(Kernel::Rbf { gamma: 0.5 }, &problem.rows[i], &problem.rows[j]) + change(i, j)
    };
    let rows = Rows::dense(Vec::from_iter((0..150 * 150).map(value)), 150)?;
    let params =
        Params { kernel: KernelKind::Precomputed, c: 100.0, tolerance: 1e-8, ..Params::default() };
    smo::train(&Dataset::new(rows, problem.targets.clone())?, &params)
}

#[test]
fn clear_asymmetry_is_named() {
    let error = train(|i, j| if (i, j) == (140, 17) { 0.5 } else { 0.0 }).unwrap_err().to_string();
    assert!(["not symmetric", "row 17", "row 140"].iter().all(|w| error.contains(w)), "{error}");
}

#[test]
fn slight_asymmetry_is_averaged() {
    let skewed = train(|i, j| 0.003 * ((i * i) as f64 - (j * j) as f64).sin()).unwrap();
    let exact = train(|_, _| 0.0).unwrap();
    let [skewed, exact] = [&skewed, &exact].map(|model| &model.parts().decisions[0]);
    assert_close(&skewed.coefficients, &exact.coefficients, 1e-6, "coefficients");
}
