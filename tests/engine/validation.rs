//! Cross-validation and tuning.

use smo::{Control, Grid, KernelKind, Params, Prediction, Scale, Task, Validation};

use crate::command::assert_close;
use crate::conditions::assert_optimal;
use crate::problem::{Problem, Shape};

fn validate(problem: &Problem, params: &Params, folds: usize) -> Validation {
    smo::cross_validate(&problem.data(), params, folds, &Control::default()).unwrap()
}

/// Predictions as the numbers that a [`Problem`] has for targets.
fn numbers(predictions: &[Prediction]) -> Vec<f64> {
    let number = |prediction: &Prediction| match *prediction {
        Prediction::Class(class) => class as f64 + 1.0,
        Prediction::Value(value) => value,
    };
    predictions.iter().map(number).collect()
}

/// The far row would change every other row's scale, if the scaling saw it while it was held out.
#[test]
fn a_fold_for_each_row_is_training_and_scaling_without_that_row() {
    for task in [Task::CSvc, Task::NuSvc, Task::EpsilonSvr, Task::NuSvr] {
        let mut problem = Problem::new(task, 40, Shape::Dense(3), 1);
        let params = Params {
            scale: Scale::Standard,
            tolerance: 1e-8,
            ..problem.params(task, KernelKind::Rbf)
        };
        problem.rows[0][0].1 = 6.0;
        let held_out = |i: usize| {
            let model = problem.select((0..40).filter(|&j| j != i)).train(&params);
            numbers(&model.predict(&problem.select([i]).matrix()).unwrap())[0]
        };
        let expected: Vec<f64> = (0..40).map(held_out).collect();
        let found = validate(&problem, &params, 40);
        assert_close(&numbers(&found.predictions), &expected, 1e-4, task);
        let errors = expected.iter().zip(&problem.targets).map(|(a, b)| a - b);
        let score = match task.is_regression() {
            true => (errors.map(|error| error * error).sum::<f64>() / 40.0).sqrt(),
            false => errors.filter(|&error| error == 0.0).count() as f64 / 40.0,
        };
        assert_close(&[found.score], &[score], 1e-4, task);
    }
}

/// A class of two rows is learnt only if they fall in different folds.
#[test]
fn folds_are_stratified() {
    let mut problem = Problem::with_classes(2, 30, Shape::Dense(1), 2);
    for (i, (row, label)) in (problem.rows.iter_mut().zip(&mut problem.targets)).enumerate() {
        *label = (1 + i / 2) as f64;
        *row = vec![(0, 10.0 * *label + i as f64 / 100.0)];
    }
    for seed in 0..5 {
        let params = Params { kernel: KernelKind::Linear, seed, ..Params::default() };
        assert_eq!(validate(&problem, &params, 2).score, 1.0);
    }
}

#[test]
fn the_seed_decides_the_folds_and_threads_do_not() {
    let problem = Problem::new(Task::EpsilonSvr, 300, Shape::Dense(4), 3);
    let mut params = problem.params(Task::EpsilonSvr, KernelKind::Rbf);
    let first = validate(&problem, &params, 5);
    for threads in [1, 3] {
        let control = Control { threads, ..Control::default() };
        let again = smo::cross_validate(&problem.data(), &params, 5, &control);
        assert_eq!(again.unwrap(), first);
    }
    params.seed += 1;
    assert_ne!(validate(&problem, &params, 5), first);
}

#[test]
fn fewer_than_two_folds_are_refused() {
    let data = Problem::new(Task::CSvc, 20, Shape::Dense(2), 4).data();
    for folds in [0, 1] {
        let result = smo::cross_validate(&data, &Params::default(), folds, &Control::default());
        assert!(result.unwrap_err().to_string().contains("folds"));
    }
}

#[test]
fn tuning_scores_each_point_as_cross_validation_does_and_refits_the_best() {
    for (task, tube, points) in [(Task::CSvc, vec![], 9), (Task::EpsilonSvr, vec![0.05, 0.4], 18)] {
        let problem = match task {
            Task::CSvc => Problem::with_classes(3, 300, Shape::Dense(3), 5),
            _ => Problem::new(task, 200, Shape::Dense(3), 5),
        };
        let grid = Grid { c: vec![0.05, 1.0, 20.0], gamma: vec![0.02, 0.5, 30.0], tube };
        let params = problem.params(task, KernelKind::Rbf);
        let tuned = smo::tune(&problem.data(), &params, &grid, 4, &Control::default()).unwrap();
        assert_eq!(tuned.trials.len(), points);
        let better = if task.is_regression() { -1.0 } else { 1.0 };
        for trial in &tuned.trials {
            let (score, alone) = (trial.score.unwrap(), validate(&problem, &trial.params, 4));
            // Within the tolerance, a few rows on a boundary can fall either way.
            assert_close(&[score], &[alone.score], 0.011, &trial.params);
            assert!(better * score <= better * tuned.score);
        }
        let chosen = tuned.trials.iter().find(|t| t.params == tuned.params);
        assert_eq!(chosen.unwrap().score, Some(tuned.score));
        assert_optimal(&problem, &tuned.params, &tuned.model);
    }
}

/// With two classes or none, and values worth storing, a whole path's fits are checked together.
#[test]
fn fits_that_are_checked_together_score_as_they_do_alone() {
    for (task, shape, kernel) in [
        (Task::CSvc, Shape::Dense(14), KernelKind::Rbf),
        (Task::CSvc, Shape::Sparse(500, 12), KernelKind::Polynomial),
        (Task::EpsilonSvr, Shape::Dense(14), KernelKind::Rbf),
    ] {
        // Some rows are repeated, and the largest C is beyond f32.
        let problem = Problem::new(task, 800, shape, 6).select((0..1000).map(|i| i % 800));
        let params = Params { tolerance: 1e-6, ..problem.params(task, kernel) };
        let (gamma, tube) = (params.gamma.unwrap(), vec![0.1, 0.4]);
        let grid = Grid { c: vec![0.1, 1.0, 30.0, 3000.0], gamma: vec![gamma / 4.0], tube };
        let [tuned, again] = [1, 3].map(|threads| {
            let control = Control { threads, ..Control::default() };
            smo::tune(&problem.data(), &params, &grid, 3, &control).unwrap()
        });
        assert_eq!(tuned.trials, again.trials);
        for trial in &tuned.trials {
            let alone = validate(&problem, &trial.params, 3);
            assert_close(&[trial.score.unwrap()], &[alone.score], 1e-4, &trial.params);
        }
    }
}

#[test]
fn the_folds_given_out_are_those_that_are_used() {
    let problem = Problem::new(Task::EpsilonSvr, 90, Shape::Dense(3), 7);
    let params = Params { tolerance: 1e-8, ..problem.params(Task::EpsilonSvr, KernelKind::Rbf) };
    let folds = smo::folds(&problem.data(), &params, 4).unwrap();
    let without = |fold: u32| problem.select((0..90).filter(|&i| folds[i] != fold)).train(&params);
    let values = [0, 1, 2, 3].map(|fold| problem.decision_values(&without(fold)));
    let expected: Vec<f64> = (0..90).map(|i| values[folds[i] as usize][i]).collect();
    assert_close(&numbers(&validate(&problem, &params, 4).predictions), &expected, 1e-4, "folds");
}
