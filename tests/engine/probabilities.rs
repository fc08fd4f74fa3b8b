//! Probabilities match how often classes occur, weights included.

use rand::RngExt;
use smo::{Control, KernelKind, Label, Params, Prediction, Task};

use crate::command::assert_close;
use crate::problem::{Problem, Shape, generator};

/// The true probability of class 2 at `x`, when its rows count `weight` times.
fn truth(x: f64, weight: f64) -> f64 {
    1.0 / (1.0 + (-3.0 * (x - 0.2)).exp() / weight)
}

/// One feature, and labels drawn with the probability [`truth`].
fn logistic() -> (Problem, Params) {
    let mut problem = Problem::new(Task::CSvc, 2000, Shape::Dense(1), 1);
    let mut random = generator(2);
    for (row, label) in problem.rows.iter().zip(&mut problem.targets) {
        let x = row.first().map_or(0.0, |entry| entry.1);
        *label = 1.0 + f64::from(random.random_bool(truth(x, 1.0)));
    }
    let params = Params { kernel: KernelKind::Linear, probability: true, ..Params::default() };
    (problem, params)
}

fn probabilities(problem: &Problem, params: &Params) -> (Vec<Prediction>, Vec<f64>) {
    let model = problem.train(params);
    (model.probabilities(&problem.matrix(), &Control::default())).unwrap()
}

fn assert_calibrated(problem: &Problem, params: &Params, weight: f64) {
    let (_, all) = probabilities(problem, params);
    let found: Vec<f64> = all.chunks(2).map(|p| p[1]).collect();
    let expected = problem.rows.iter().map(|row| truth(row[0].1, weight));
    assert_close(&found, &expected.collect::<Vec<_>>(), 0.05, weight);
}

#[test]
fn they_recover_the_odds_that_drew_the_labels() {
    let (problem, params) = logistic();
    assert_calibrated(&problem, &params, 1.0);
}

#[test]
fn row_weights_multiply_the_odds() {
    let (mut problem, params) = logistic();
    problem.weights = problem.targets.iter().map(|t| t * t).collect();
    assert_calibrated(&problem, &params, 4.0);
}

#[test]
fn class_weights_leave_the_odds_alone() {
    let (problem, params) = logistic();
    let class_weights = vec![(Label::new("2"), 2.0)];
    assert_calibrated(&problem, &Params { class_weights, ..params.clone() }, 1.0);

    let mut rare = problem.select((0..2000).filter(|&i| problem.targets[i] == 1.0 || i % 10 == 0));
    let share = rare.targets.iter().map(|t| t - 1.0).sum::<f64>() / rare.rows.len() as f64;
    let (_, all) = probabilities(&rare, &Params { balanced: true, ..params.clone() });
    let mean = all.chunks(2).map(|p| p[1]).sum::<f64>() / rare.rows.len() as f64;
    assert_close(&[mean], &[share], 0.01, "balanced");

    rare.weights = rare.targets.iter().map(|t| 9.0 * t - 8.0).collect();
    let (_, all) = probabilities(&rare, &Params { balanced: true, ..params });
    assert!(all.chunks(2).map(|p| p[1]).sum::<f64>() / rare.rows.len() as f64 > 0.3);
}

#[test]
fn they_never_run_against_the_decision_value() {
    for (count, seed) in
        [2, 3, 4, 6, 10, 25, 200].into_iter().flat_map(|n| (0..12).map(move |s| (n, s)))
    {
        // The labels say nothing, which is when held-out values point the wrong way.
        let mut problem = Problem::new(Task::CSvc, count, Shape::Dense(2), seed);
        problem.targets = (0..count).map(|i| (1 + i % 2) as f64).collect();
        let params = Params { probability: true, seed, ..Params::default() };
        let later = probabilities(&problem, &params).1.into_iter().skip(1).step_by(2);
        let values = problem.decision_values(&problem.train(&params));
        let mut both: Vec<(f64, f64)> = values.into_iter().zip(later).collect();
        if count == 2 {
            assert!(both[0].1 < 0.5 && both[1].1 > 0.5, "{both:?}");
        }
        both.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(both.is_sorted_by_key(|pair| pair.1), "{count} rows, seed {seed}");
    }
}

#[test]
fn many_classes_sum_to_one_and_name_the_most_probable() {
    let problem = Problem::with_classes(4, 400, Shape::Dense(3), 3);
    for task in [Task::CSvc, Task::NuSvc] {
        let mut params = problem.params(task, KernelKind::Rbf);
        let plain = problem.train(&params);
        params.probability = true;
        let calibrated = problem.train(&params);
        assert_eq!(calibrated.parts().decisions, plain.parts().decisions);
        let (predictions, all) = probabilities(&problem, &params);
        let mut of_own_class = 0.0;
        for ((p, prediction), label) in all.chunks(4).zip(predictions).zip(&problem.targets) {
            let Prediction::Class(best) = prediction else {
                panic!("{prediction:?} is no class");
            };
            assert!(p.iter().all(|&other| (0.0..=p[best]).contains(&other)));
            assert_close(&[p.iter().sum()], &[1.0], 1e-9, task);
            of_own_class += p[*label as usize - 1] / 400.0;
        }
        assert!(of_own_class > 0.4, "{of_own_class}, and chance gives 0.25");
    }
}

#[test]
fn one_class_probabilities_rise_with_the_decision_value() {
    let problem = Problem::new(Task::OneClass, 300, Shape::Dense(3), 4);
    let mut params = problem.params(Task::OneClass, KernelKind::Rbf);
    params.probability = true;
    let usual = probabilities(&problem, &params).1.into_iter().step_by(2);
    let values = problem.decision_values(&problem.train(&params));
    let mut both: Vec<(f64, f64)> = values.into_iter().zip(usual).collect();
    both.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(both.is_sorted_by_key(|pair| pair.1));
    assert!(both[0].1 < 0.1 && both[299].1 > 0.9);
}
