//! Which rows are trained on and which are tested, and the scores that come of it.

use rand::RngExt;
use smo::metrics::Metric;
use smo::{Control, Dataset, Evaluation, Folds, Grid, KernelKind, Params, Prediction, Rows};
use smo::{Search, Selection, Split, Task};

use crate::command::assert_close;
use crate::metrics::auc_of_pairs;
use crate::problem::{Problem, Shape, generator};

fn evaluate(data: &Dataset, params: &Params, folds: Folds, metric: Metric) -> Evaluation {
    smo::evaluate(data, params, &folds, metric, &Control::default()).unwrap()
}

fn at_one_point(data: &Dataset, params: &Params, search: Search) -> smo::Result<Selection> {
    let grid =
        Grid { c: vec![params.c], gamma: Vec::from_iter(params.gamma), tube: vec![params.tube] };
    smo::search(data, params, &Search { grid, ..search }, &Control::default())
}

/// Each test row's target and decision value, from a model trained apart.
fn apart(problem: &Problem, params: &Params, Split { train, test }: &Split) -> Vec<(f64, f64)> {
    let [train, test] = [train, test].map(|ids| problem.select(ids.iter().map(|&i| i as usize)));
    test.targets.iter().copied().zip(test.decision_values(&train.train(params))).collect()
}

#[test]
fn every_kind_of_fold_trains_and_tests_on_its_own_rows() {
    let problem = Problem::new(Task::EpsilonSvr, 103, Shape::Dense(3), 1);
    let params = Params { tolerance: 1e-8, ..problem.params(Task::EpsilonSvr, KernelKind::Rbf) };
    let split = |train: &dyn Fn(&u32) -> bool, test: &dyn Fn(&u32) -> bool| Split {
        train: (0..103).filter(train).collect(),
        test: (0..103).filter(test).collect(),
    };
    let by_row = [0, 1, 2].map(|fold| split(&|i| i % 3 != fold, &|i| i % 3 == fold));
    let in_order = [28, 53, 78].map(|at| split(&|&i| i < at, &|i| (at..at + 25).contains(i)));
    let own = [0, 20, 30].map(|at| split(&|&i| i > at + 50, &|i| (at..at + 40).contains(i)));
    for (folds, splits) in [
        (Folds::PerRow((0..103).map(|i| 7 + 1000 * (i % 3)).collect()), by_row),
        (Folds::Ordered(3), in_order),
        (Folds::Splits(own.to_vec()), own),
    ] {
        let expected = splits.map(|split| {
            let pairs = apart(&problem, &params, &split);
            pairs.iter().map(|(y, f)| (y - f).abs()).sum::<f64>() / pairs.len() as f64
        });
        let mean = expected.iter().sum::<f64>() / 3.0;
        let spread = (expected.iter().map(|e| (e - mean).powi(2)).sum::<f64>() / 3.0).sqrt();
        let search =
            Search { folds: folds.clone(), metric: Some(Metric::Mae), ..Search::default() };
        for estimate in [
            evaluate(&problem.data(), &params, folds.clone(), Metric::Mae).estimate,
            at_one_point(&problem.data(), &params, search).unwrap().estimate,
        ] {
            let found: Vec<f64> = estimate.by_split.iter().flatten().copied().collect();
            assert_close(&found, &expected, 1e-4, &folds);
            assert_close(&[estimate.spread], &[spread], 1e-4, &folds);
        }
    }
}

#[test]
fn class_metrics_are_those_of_models_trained_apart() {
    let problem = Problem::with_classes(2, 300, Shape::Dense(20), 2);
    let params = Params { tolerance: 1e-8, ..problem.params(Task::CSvc, KernelKind::Rbf) };
    let split = Split { train: (0..200).collect(), test: (200..300).collect() };
    let pairs = apart(&problem, &params, &split);
    let count = |y: f64, later: bool| {
        pairs.iter().filter(|p| p.0 == y && (p.1 > 0.0) == later).count() as f64
    };
    let (tn, fp, missed, tp) =
        (count(1., false), count(1., true), count(2., false), count(2., true));
    let ranked: Vec<_> = pairs.iter().map(|&(y, f)| (y == 2.0, f, 1.0)).collect();
    for (metric, expected) in [
        (Metric::BalancedAccuracy, (tp / (tp + missed) + tn / (tn + fp)) / 2.0),
        (Metric::F1, 2.0 * tp / (2.0 * tp + fp + missed)),
        (Metric::Auc, auc_of_pairs(&ranked)),
    ] {
        let found = evaluate(&problem.data(), &params, Folds::Splits(vec![split.clone()]), metric);
        let scores = [found.estimate.score, found.estimate.plain];
        assert_close(&scores, &[expected, (tp + tn) / 100.0], 1e-6, metric);
        assert_eq!(found.predictions.iter().flatten().count(), 100);
    }
}

/// Each patient has near-equal rows and a label by chance, so only a leak can score well.
#[test]
fn groups_stay_together_in_folds_and_in_the_holdout() {
    let mut random = generator(3);
    let centres: Vec<[f64; 4]> = (0..100).map(|_| random.random()).collect();
    let groups: Vec<u32> = (0..500).map(|i| i % 100).collect();
    let x: Vec<f64> =
        (0..2000).map(|i| centres[i / 4 % 100][i % 4] + 1e-3 * random.random::<f64>()).collect();
    let y: Vec<f64> = groups.iter().map(|group| f64::from(group % 2)).collect();
    let data = Dataset::new(Rows::dense(x, 4).unwrap(), y).unwrap();
    let params = Params { c: 100.0, gamma: Some(50.0), ..Params::default() };
    let scores = |folds| {
        let found =
            at_one_point(&data, &params, Search { folds, holdout: 0.4, ..Search::default() })
                .unwrap();
        [found.estimate.score, found.holdout.unwrap().score]
    };
    assert!(scores(Folds::Stratified(5)).iter().all(|&score| score > 0.9));
    assert!(scores(Folds::Grouped(5, groups.clone())).iter().all(|&score| score < 0.7));

    // A model of one class scores each fold's share of it, which shows the folds to be stratified.
    let constant =
        Params { class_weights: vec![(smo::Label::new("1"), 1e-9)], ..Params::default() };
    let found = evaluate(&data, &constant, Folds::Grouped(5, groups), Metric::Accuracy);
    assert!(found.predictions.iter().all(|&p| p == Some(Prediction::Class(0))));
    assert_eq!(found.estimate.by_split, [Some(0.5); 5]);
}

#[test]
fn the_search_never_sees_the_holdout() {
    let mut problem = Problem::new(Task::EpsilonSvr, 150, Shape::Dense(3), 4);
    let params =
        Params { task: Task::EpsilonSvr, scale: smo::Scale::Standard, ..Params::default() };
    let search = Search { folds: Folds::Ordered(3), holdout: 0.2, ..Search::default() };
    let run =
        |problem: &Problem| smo::search(&problem.data(), &params, &search, &Control::default());
    let found = run(&problem).unwrap();
    let pairs = apart(
        &problem,
        &found.params,
        &Split { train: (0..120).collect(), test: (120..150).collect() },
    );
    let rmse = (pairs.iter().map(|(y, f)| (y - f).powi(2)).sum::<f64>() / 30.0).sqrt();
    assert_close(&[found.holdout.unwrap().score], &[rmse], 2e-3, "the holdout's RMSE");
    assert_eq!(found.model.parts().summary.unwrap().rows, 150);

    for row in 120..150 {
        problem.targets[row] += 5.0;
        problem.rows[row][0].1 *= 2.0;
    }
    let again = run(&problem).unwrap();
    assert_eq!(again.params, found.params);
    assert_close(&[again.estimate.score], &[found.estimate.score], 2e-3, "the search's RMSE");
}

#[test]
fn folds_and_metrics_that_cannot_work_are_refused() {
    let problem = Problem::with_classes(3, 30, Shape::Dense(2), 5);
    let (data, params) = (problem.data(), problem.params(Task::CSvc, KernelKind::Rbf));
    let split = |train: &[u32], test: &[u32]| {
        Folds::Splits(vec![Split { train: train.into(), test: test.into() }])
    };
    let by = |folds| Search { folds, ..Search::default() };
    for (search, words) in [
        (by(Folds::PerRow(vec![0, 1])), "2 fold numbers for 30 rows"),
        (by(Folds::PerRow(vec![3; 30])), "one group or fold"),
        (by(Folds::Grouped(5, vec![3; 30])), "one group or fold"),
        (by(Folds::Ordered(1)), "at least 2 folds"),
        (by(Folds::Splits(Vec::new())), "at least 1 split"),
        (by(split(&[0, 1], &[30])), "split 0 has test row 30"),
        (by(split(&[1, 0, 1], &[2])), "training row 1 twice"),
        (by(split(&[], &[2])), "no training rows"),
        (Search { holdout: 0.2, ..by(split(&[0, 1], &[2])) }, "holdout"),
        (Search { holdout: f64::NAN, ..Search::default() }, "holdout"),
        (Search { holdout: 0.001, ..Search::default() }, "too small"),
        (Search { holdout: 0.999, ..Search::default() }, "at least 2 rows"),
        (Search { metric: Some(Metric::Auc), ..Search::default() }, "two classes"),
        (Search { metric: Some(Metric::Mae), ..Search::default() }, "regression"),
    ] {
        let message = at_one_point(&data, &params, search).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// The classes' shares differ far more between the folds than the model's lead does.
#[test]
fn a_steady_lead_over_the_guess_counts_however_the_folds_differ() {
    let rare = |i: usize| i % 100 < [10, 15, 70, 10][i / 100];
    let x = Vec::from_iter((0..400).map(|i| f64::from(i % 100 < 5)));
    let y = Vec::from_iter((0..400).map(|i| f64::from(rare(i))));
    let data = Dataset::new(Rows::dense(x, 1).unwrap(), y).unwrap();
    let folds = Folds::PerRow((0..400).map(|i| i / 100).collect());
    let estimate = evaluate(&data, &Params::default(), folds, Metric::Accuracy).estimate;
    assert_close(&[estimate.score - estimate.guess], &[0.05], 1e-12, "the lead");
    assert!(estimate.spread > 0.2 && estimate.beats_guess());
}
