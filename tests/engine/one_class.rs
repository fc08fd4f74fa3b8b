//! One-class keeps the promise of nu.

use smo::{Control, KernelKind, Params, Prediction, Rows, Task};

use crate::conditions::assert_trains_to_optimum;
use crate::problem::{KERNELS, Problem, Shape};

#[test]
fn at_most_a_share_nu_of_the_training_rows_are_outliers() {
    let shapes = [Shape::Dense(2), Shape::Dense(30), Shape::Binary(10, 3)];
    for (seed, (kernel, shape)) in (0..).zip(KERNELS.iter().flat_map(|&k| shapes.map(|s| (k, s)))) {
        let mut problem = Problem::new(Task::OneClass, 250, shape, seed);
        problem.weights = (0..250).map(|i| [1.0, 0.2, 3.0][i % (1 + seed as usize % 3)]).collect();
        let usual = problem.params(Task::OneClass, kernel);
        for (nu, width) in [(1e-9, 1.0), (1e-3, 1.0), (0.05, 1.0), (0.05, 40.0), (0.6, 1.0)] {
            let params = Params { nu, gamma: usual.gamma.map(|g| g * width), ..usual.clone() };
            let model = assert_trains_to_optimum(&problem, &params);
            let predictions = model.predict(&problem.matrix()).unwrap();
            let outside = predictions.iter().zip(&problem.weights);
            let outside = outside.filter(|row| *row.0 != Prediction::Value(1.0)).map(|row| row.1);
            let allowed = nu * problem.weights.iter().sum::<f64>() * (1.0 + 1e-9);
            assert!(outside.sum::<f64>() <= allowed, "{shape:?} {params:?}");
        }
    }
}

#[test]
fn a_tiny_nu_gives_the_same_boundary_as_any_that_no_row_exceeds() {
    let problem = Problem::new(Task::OneClass, 200, Shape::Dense(3), 1);
    let usual = problem.params(Task::OneClass, KernelKind::Rbf);
    let far = Rows::dense(vec![9.0, 9.0, 9.0, 0.7, 0.7, 0.7], 3).unwrap();
    let [small, tiny] = [1e-3, 1e-9].map(|nu| {
        let model = problem.train(&Params { nu, probability: true, ..usual.clone() });
        assert_eq!(model.predict(&far).unwrap(), [-1.0, 1.0].map(Prediction::Value));
        let (_, probabilities) = model.probabilities(&far, &Control::default()).unwrap();
        assert!(probabilities[0] < 0.1 && probabilities[2] > 0.5, "{probabilities:?}");
        let b = model.parts().decisions[0].b;
        Vec::from_iter(problem.decision_values(&model).into_iter().map(|value| value / b))
    });
    crate::command::assert_close(&tiny, &small, 0.01, "relative to b");
}
