//! Models are optimal, on problems of every shape that the solver treats in its own way.

use rand::RngExt;
use smo::{KernelKind, Label, Params, Task};

use crate::conditions::{assert_optimal, assert_trains_to_optimum};
use crate::problem::{KERNELS, Problem, Shape, generator, settings};

const RBF_AND_LINEAR: [KernelKind; 2] = [KernelKind::Rbf, KernelKind::Linear];

fn every_task(count: usize, shape: Shape, kernels: &[KernelKind]) {
    for (task, kernel, seed) in settings(kernels) {
        let problem = Problem::new(task, count, shape, seed);
        assert_trains_to_optimum(&problem, &problem.params(task, kernel));
    }
}

#[test]
fn random_problems_end_in_the_optimum_or_in_an_error() {
    let case = |seed| {
        let mut random = generator(seed);
        crate::fuzz_check::training(&[(); 450].map(|()| random.random::<u8>()))
    };
    let trained = (0..1000).filter(|&seed| case(seed)).count();
    assert!((300..950).contains(&trained), "{trained}");
}

#[test]
fn small_problems() {
    for count in [2, 6, 64, 130] {
        every_task(count, Shape::Dense(5), &KERNELS);
    }
    every_task(150, Shape::Sparse(30, 6), &KERNELS);
}

#[test]
fn thousands_of_rows() {
    every_task(3001, Shape::Dense(7), &RBF_AND_LINEAR);
    every_task(1500, Shape::Dense(4), &[KernelKind::Polynomial]);
}

#[test]
fn large_costs_on_which_smo_zigzags() {
    for (task, kernel, seed) in settings(&[KernelKind::Rbf]) {
        let problem = Problem::new(task, 1200, Shape::Dense(6), seed);
        let nu = if task == Task::NuSvc { 0.3 } else { 0.1 };
        assert_trains_to_optimum(
            &problem,
            &Params { c: 500.0, nu, ..problem.params(task, kernel) },
        );
    }
}

#[test]
fn more_free_variables_than_a_block_holds() {
    for (task, c) in [(Task::CSvc, 300.0), (Task::EpsilonSvr, 30.0), (Task::NuSvr, 30.0)] {
        let problem = Problem::new(task, 3500, Shape::Dense(14), 1);
        assert_trains_to_optimum(&problem, &Params { c, ..problem.params(task, KernelKind::Rbf) });
    }
}

#[test]
fn nearly_every_row_a_support_vector() {
    every_task(2600, Shape::Sparse(30_000, 25), &[KernelKind::Rbf]);
}

#[test]
fn sparse_rows_that_a_shift_has_filled() {
    for (task, kernel, seed) in settings(&KERNELS) {
        let mut problem = Problem::new(task, 400, Shape::Sparse(60, 5), seed);
        for row in &mut problem.rows {
            let value = |j: u32| row.iter().find(|entry| entry.0 == j).map_or(0.0, |entry| entry.1);
            *row = (0..60).map(|j| (j, value(j) - 0.01 * f64::from(1 + j % 3))).collect();
        }
        problem.sparse = false;
        assert_trains_to_optimum(&problem, &problem.params(task, kernel));
    }
}

#[test]
fn hundreds_of_features() {
    every_task(600, Shape::Dense(301), &RBF_AND_LINEAR);
}

#[test]
fn wide_sparse_rows() {
    every_task(1200, Shape::Sparse(50_000, 15), &RBF_AND_LINEAR);
    every_task(200, Shape::Sparse(2_000_000_000, 10), &KERNELS);
}

#[test]
fn rows_of_zeros_and_ones() {
    every_task(1500, Shape::Binary(120, 12), &RBF_AND_LINEAR);
    every_task(300, Shape::Binary(700, 20), &KERNELS);
}

#[test]
fn repeated_rows_with_either_label() {
    for (task, kernel, seed) in settings(&KERNELS) {
        let distinct = Problem::new(task, 60, Shape::Dense(4), seed);
        let mut problem = distinct.select((0..600).map(|i| i % 60));
        if task.is_classification() {
            let flipped = problem.targets.iter_mut().step_by(23);
            flipped.for_each(|label| *label = 3.0 - *label);
        }
        assert_trains_to_optimum(&problem, &problem.params(task, kernel));
    }
}

#[test]
fn many_classes() {
    for (classes, count, shape) in
        [(7, 1400, Shape::Dense(6)), (4, 400, Shape::Dense(260)), (4, 500, Shape::Sparse(3000, 12))]
    {
        let problem = Problem::with_classes(classes, count, shape, 1);
        for kernel in RBF_AND_LINEAR {
            assert_trains_to_optimum(&problem, &problem.params(Task::CSvc, kernel));
        }
        assert_trains_to_optimum(&problem, &problem.params(Task::NuSvc, KernelKind::Rbf));
    }
}

#[test]
fn random_settings_and_weights() {
    let mut random = generator(7);
    for (task, kernel, seed) in settings(&KERNELS).repeat(3) {
        let shape = Shape::Dense(random.random_range(2..20));
        let mut problem = Problem::new(task, random.random_range(40..400), shape, seed);
        problem.weights.fill_with(|| random.random_range(0.5..1.5));
        problem.weights[3] = 0.0;
        let params = Params {
            c: 10f64.powf(random.random_range(-2.0..2.0)),
            tube: [0.0, 0.1, 0.5, 10.0][random.random_range(0..4)],
            tolerance: [1e-2, 1e-3, 1e-7][random.random_range(0..3)],
            shrinking: random.random(),
            degree: random.random_range(1..5),
            ..problem.params(task, kernel)
        };
        assert_trains_to_optimum(&problem, &params);
    }
}

#[test]
fn class_weights_and_balance_multiply_the_bounds() {
    let even = Problem::with_classes(3, 600, Shape::Dense(4), 2);
    let mut problem = even.select((0..600).filter(|&i| even.targets[i] != 3.0 || i % 5 == 0));
    let params = Params {
        balanced: true,
        class_weights: vec![(Label::new("2.0"), 3.0)],
        ..problem.params(Task::CSvc, KernelKind::Rbf)
    };
    let model = problem.train(&params);
    let size = |label: f64| problem.targets.iter().filter(|&&t| t == label).count() as f64;
    let balance = |label: f64| problem.rows.len() as f64 / (3.0 * size(label));
    let weight = |&label: &f64| balance(label) * if label == 2.0 { 3.0 } else { 1.0 };
    problem.weights = problem.targets.iter().map(weight).collect();
    assert_optimal(&problem, &params, &model);
}

#[test]
fn few_and_very_wide_rows() {
    every_task(50, Shape::Dense(1100), &KERNELS);
    // Stored as sparse rows with a few zeros, and too far apart for products to give distances.
    for scale in [1.0, 1e4] {
        let mut problem = Problem::with_classes(3, 75, Shape::Dense(600), 1);
        let params = problem.params(Task::CSvc, KernelKind::Rbf);
        problem.rows.iter_mut().for_each(|row| row.retain(|entry| entry.1.abs() > 0.01));
        problem.sparse = true;
        let problem =
            problem.mapped(|column, value| if column == 0 { scale * value } else { value });
        assert_trains_to_optimum(&problem, &params);
    }
}

#[test]
fn over_a_hundred_classes_vote_as_their_decision_values_do() {
    let problem = Problem::with_classes(110, 330, Shape::Dense(3), 1);
    let model = assert_trains_to_optimum(&problem, &Params { c: 50.0, ..Params::default() });
    let values = problem.decision_values(&model);
    let voted = values.chunks(model.decisions().len()).map(|values| model.decide(values));
    assert!(voted.eq(model.predict(&problem.matrix()).unwrap()));
}
