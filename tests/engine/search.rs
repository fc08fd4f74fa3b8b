//! What a search chooses, where it looks, and where it does not.

use rand::RngExt;
use smo::metrics::Metric;
use smo::{
    Control, Dataset, Grid, Params, Prediction, Rows, Scale, Search, Selection, Targets, Task,
};

use crate::command::assert_close;
use crate::problem::generator;

/// Rows of three columns from -1 to 1, with a target made of each and of noise from -1 to 1.
pub fn table(rows: usize, seed: u64, target: impl Fn(&[f64], f64) -> f64) -> Dataset<'static> {
    let mut random = generator(seed);
    let x: Vec<f64> = (0..3 * rows).map(|_| random.random_range(-1.0..1.0)).collect();
    let y: Vec<f64> = x.chunks(3).map(|x| target(x, random.random_range(-1.0..1.0))).collect();
    Dataset::new(Rows::dense(x, 3).unwrap(), y).unwrap()
}

fn run(data: &Dataset, task: Task, search: Search) -> Selection {
    let params = Params { task, nu: 0.05, scale: Scale::Standard, ..Params::default() };
    smo::search(data, &params, &search, &Control::default()).unwrap()
}

/// As in spectra, the columns are nearly equal and the target lies in their differences.
#[test]
fn open_axes_follow_the_best_point_far_out_and_given_ones_do_not() {
    let hidden = table(150, 1, |x, noise| x[1] + 0.02 * noise);
    let rows = hidden.rows().iter().map(|row| row.values());
    let x: Vec<f64> = rows.flat_map(|x| [x[0], x[0] + 0.01 * x[1], x[0] + 0.01 * x[2]]).collect();
    let data = Dataset::new(Rows::dense(x, 3).unwrap(), hidden.numbers().unwrap()).unwrap();
    let open = run(&data, Task::EpsilonSvr, Search::default());
    assert!(open.params.c > 1000.0 && open.estimate.score < 0.03, "{:?}", open.estimate);

    let grid = Grid { c: vec![1.0, 16.0], ..Grid::default() };
    let given = run(&data, Task::EpsilonSvr, Search { grid, ..Search::default() });
    assert!(given.candidates.iter().all(|point| [1.0, 16.0].contains(&point.params.c)));
    assert!(given.estimate.score > 5.0 * open.estimate.score);
}

#[test]
fn a_narrow_kernel_is_found_beyond_settings_that_learn_nothing() {
    let data = table(1500, 2, |x, _| f64::from((7.0 * x[0]).sin() * (7.0 * x[1]).sin() > 0.0));
    assert!(run(&data, Task::CSvc, Search::default()).estimate.score > 0.75);
}

#[test]
fn few_points_score_as_well_as_a_whole_grid_whatever_the_threads() {
    let data = table(600, 3, |x, noise| f64::from(x[0] * x[1] + x[2] / 3.0 + 0.2 * noise > 0.0));
    let params = Params { scale: Scale::Standard, ..Params::default() };
    let [found, again] = [1, 3].map(|threads| {
        let control = Control { threads, ..Control::default() };
        smo::search(&data, &params, &Search::default(), &control).unwrap()
    });
    assert_eq!(found.candidates, again.candidates);
    let fours = |from: f64| (0..7).map(|step| from * 4f64.powi(step)).collect();
    let grid = Grid { c: fours(1.0 / 16.0), gamma: fours(1.0 / 768.0), tube: Vec::new() };
    let whole = run(&data, Task::CSvc, Search { grid, ..Search::default() });
    assert_eq!(whole.candidates.len(), 49);
    assert!(found.candidates.len() < 30 && found.estimate.score > whole.estimate.score - 0.01);
}

#[test]
fn the_unit_of_the_target_changes_nothing() {
    let [plain, tiny, huge] = [1.0, 2.54e-7, 3.7e8].map(|unit| {
        let data = table(200, 4, |x, noise| unit * (5.0 + x[0] * x[1] + 0.2 * noise));
        let found = run(&data, Task::EpsilonSvr, Search::default());
        let Params { c, tube, tolerance, gamma, .. } = found.params;
        let mut numbers = vec![gamma.unwrap(), found.candidates.len() as f64];
        numbers.extend([c, tube, 1e3 * tolerance, found.estimate.score].map(|value| value / unit));
        let values = found.model.decision_values(data.rows(), &Control::default()).unwrap();
        numbers.extend(values.iter().map(|value| value / unit));
        numbers
    });
    assert_close(&tiny, &plain, 1e-3, "a tiny unit");
    assert_close(&huge, &plain, 1e-3, "a huge unit");
}

#[test]
fn rare_rows_that_accuracy_cannot_find_get_balanced_classes() {
    // Even where it is commonest, the rare class is only a sixth of the rows.
    let data = table(800, 5, |x, noise| f64::from(x[0] > 0.3 && noise > 0.67));
    let rare = data.numbers().unwrap().iter().sum::<f64>() / 800.0;
    let found = run(&data, Task::CSvc, Search::default());
    assert!(found.params.balanced && found.estimate.metric == Metric::BalancedAccuracy);
    assert!(found.estimate.score > 0.75 && found.estimate.guess == 0.5);

    let by = |metric| Search { metric: Some(metric), ..Search::default() };
    assert!(run(&data, Task::CSvc, by(Metric::F1)).params.balanced);
    for search in [by(Metric::Accuracy), Search { keep_weights: true, ..Search::default() }] {
        let found = run(&data, Task::CSvc, search);
        assert!(!found.params.balanced && !found.estimate.beats_guess());
        assert_close(&[found.estimate.guess], &[1.0 - rare], 1e-12, "the guess");
    }
    let clear = table(800, 5, |x, _| f64::from(x[0] > 0.85));
    assert!(!run(&clear, Task::CSvc, Search::default()).params.balanced);
}

#[test]
fn one_class_learns_a_ring_with_labelled_outliers_or_without() {
    let ring = |count: usize, radius: f64, seed: u64| -> Vec<f64> {
        let mut random = generator(seed);
        let point = |_| {
            let (angle, off) = (random.random_range(0.0..6.3f64), random.random_range(-0.08..0.08));
            [(radius + off) * angle.cos(), 1e3 * (radius + off) * angle.sin()]
        };
        (0..count).flat_map(point).collect()
    };
    let rows = |x: Vec<f64>| Rows::dense(x, 2).unwrap();
    let mixed = [ring(400, 1.0, 1), ring(20, 0.5, 2), ring(20, 1.5, 3)].concat();
    let labelled = |usual: f64, outlier: f64| {
        Dataset::new(rows(mixed.clone()), [vec![usual; 400], vec![outlier; 40]].concat()).unwrap()
    };
    let unlabelled = Dataset::with_targets(rows(ring(400, 1.0, 1)), Targets::None).unwrap();
    for data in [labelled(1.0, -1.0), labelled(0.0, 1.0), unlabelled] {
        let found = run(&data, Task::OneClass, Search { holdout: 0.2, ..Search::default() });
        let usual = |radius: f64| {
            let predictions = found.model.predict(&rows(ring(200, radius, 4))).unwrap();
            predictions.iter().filter(|&&p| p == Prediction::Value(1.0)).count()
        };
        assert!(usual(1.0) > 170 && usual(0.5) < 10 && usual(1.5) < 10, "{:?}", found.params);
        assert!(found.holdout.unwrap().score > 0.65);
    }
}

/// In many columns, a narrow kernel would reject more made-up outliers and many usual rows too.
#[test]
fn one_class_without_labels_keeps_near_its_nu_on_new_rows() {
    let rows = |seed| {
        let mut random = generator(seed);
        let mut row = |_| {
            let factors: [f64; 6] = random.random();
            (0..12).map(move |j| factors[j % 6] + 0.3 * factors[(j + j / 6) % 6])
        };
        Rows::dense(Vec::from_iter((0..400).flat_map(&mut row)), 12).unwrap()
    };
    let data = Dataset::with_targets(rows(1), Targets::None).unwrap();
    let predictions =
        run(&data, Task::OneClass, Search::default()).model.predict(&rows(2)).unwrap();
    let outliers = predictions.iter().filter(|&&p| p == Prediction::Value(-1.0)).count();
    assert!(outliers < 52, "{outliers}");
}
