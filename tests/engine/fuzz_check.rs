//! What must hold for any training problem. `fuzz/` and a seeded test both run this.

use smo::KernelKind::{Linear, Polynomial, Precomputed, Rbf, Sigmoid};
use smo::formats::ModelFormat;
use smo::{Control, Dataset, Error, Label, Model, Params, Rows, Scale};

use crate::choices::Choices;
use crate::conditions::assert_optimal;
use crate::problem::{KERNELS, Problem, Shape, TASKS};

/// Training ends in an error or in a model that converged. True for a model.
pub fn training(bytes: &[u8]) -> bool {
    let mut choose = Choices(bytes);
    if choose.of(&[true, false, false, false]) { sound(choose) } else { wild(choose) }
}

/// A problem of a size that reaches f32, the cache and shrinking, checked by plain recomputation.
fn sound(mut choose: Choices) -> bool {
    let (task, kernel) = (choose.of(&TASKS), choose.of(&KERNELS));
    let count = choose.of(&[40, 70, 130, 300, 600, 1100]);
    let shape = choose.of(&[
        Shape::Dense(2),
        Shape::Dense(7),
        Shape::Dense(40),
        Shape::Sparse(300, 8),
        Shape::Binary(12, 3),
    ]);
    let (size, seed) = (choose.of(&[1.0, 0.01, 30.0]), choose.byte().into());
    let mut problem = match task.is_classification() {
        true => Problem::with_classes(choose.of(&[2, 2, 3]), count, shape, seed),
        false => Problem::new(task, count, shape, seed),
    }
    .mapped(|_, value| value * size);
    let heavy = choose.of(&[1.0, 1.0, 0.1, 5.0]);
    problem.weights.iter_mut().step_by(3).for_each(|weight| *weight = heavy);
    let usual = problem.params(task, kernel);
    let params = Params {
        gamma: usual.gamma.map(|gamma| gamma * choose.of(&[1.0, 0.1, 8.0])),
        c: choose.of(&[1.0, 0.01, 30.0]),
        nu: choose.of(&[0.5, 0.02, 0.2, 0.8]),
        tube: choose.of(&[0.1, 0.0, 1.0]),
        tolerance: choose.of(&[1e-3, 1e-2, 1e-6]),
        cache_mb: choose.of(&[100.0, 0.05]),
        shrinking: choose.of(&[true, true, false]),
        ..usual
    };
    match smo::train(&problem.data(), &params) {
        Ok(model) => assert_optimal(&problem, &params, &model),
        Err(Error::Parameter(cause)) if cause.contains("infeasible") => return false,
        Err(error) => panic!("{params:?}: {error}"),
    }
    true
}

/// A few rows, with values and parameters at the edges of f64, which no recomputation survives.
fn wild(mut choose: Choices) -> bool {
    let params = Params {
        task: choose.of(&TASKS),
        kernel: choose.of(&[Rbf, Linear, Polynomial, Sigmoid, Precomputed]),
        degree: choose.of(&[3, 0, 1, 2, 50, i32::MAX as u32, u32::MAX]),
        gamma: choose.of(&[false, true]).then(|| choose.real(0.5)),
        coef0: choose.real(0.0),
        c: choose.real(2.0),
        nu: choose.real(0.3),
        tube: choose.real(0.1),
        tolerance: choose.real(1e-3),
        cache_mb: choose.real(10.0),
        shrinking: choose.of(&[true, false]),
        probability: choose.of(&[false, true]),
        class_weights: vec![(Label::new("1"), choose.real(1.0))],
        balanced: choose.of(&[false, true]),
        scale: choose.of(&[Scale::None, Scale::Standard, Scale::Range]),
        seed: choose.byte().into(),
        gamma_by_variance: choose.of(&[false, true]),
        max_steps: choose.of(&[None, None, None, Some(0), Some(3)]),
    };
    let (count, features) = (choose.of(&[12, 0, 1, 2, 5, 30]), choose.of(&[2, 1, 12]));
    let (size, shift, weight) = (choose.real(1.0), choose.real(0.0), choose.real(1.0));
    let labels: Vec<f64> = (0..count).map(|_| choose.of(&[1.0, -1.0, 2.5])).collect();
    let weights: Vec<f64> = (0..count).map(|_| choose.of(&[1.0, 1.0, weight])).collect();
    let value = |_| f64::from(choose.byte() as i8) / 64.0 * size + shift;
    let values: Vec<f64> = (0..count * features).map(value).collect();
    let control = Control { threads: 1, ..Control::default() };
    let trained = Rows::dense(values, features)
        .and_then(|rows| Dataset::new(rows, labels)?.weighted(weights))
        .and_then(|data| smo::train_with(&data, &params, &control));
    let Ok(model) = trained else {
        return false;
    };
    assert!(model.parts().summary.unwrap().kkt_gap <= params.tolerance);
    Model::from_bytes(&model.to_bytes(ModelFormat::Smo).unwrap()).unwrap();
    true
}
