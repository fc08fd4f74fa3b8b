//! The metrics, against their definitions.

use rand::RngExt;
use smo::metrics::{Confusion, Ranking, Residuals, positive_class};

use crate::command::assert_close;
use crate::problem::generator;

/// The share of all pairs across the classes that are in order, with ties as half.
pub fn auc_of_pairs(rows: &[(bool, f64, f64)]) -> f64 {
    let (mut right, mut all) = (0.0, 0.0);
    for &(_, above, weight) in rows.iter().filter(|row| row.0) {
        for &(_, below, other) in rows.iter().filter(|row| !row.0) {
            right += weight * other * (f64::from(above > below) + f64::from(above >= below)) / 2.0;
            all += weight * other;
        }
    }
    right / all
}

fn ranking(rows: &[(bool, f64, f64)]) -> Ranking {
    let mut ranking = Ranking::default();
    rows.iter().for_each(|&(is_later, value, weight)| ranking.add(is_later, value, weight));
    ranking
}

#[test]
fn class_scores_are_those_worked_by_hand() {
    let mut confusion = Confusion::new(3);
    // Class 2 is predicted but never occurs, and class 3 occurs but is not the model's.
    for (truth, predicted, weight) in [(0, 0, 6.), (0, 1, 2.), (1, 1, 1.), (1, 2, 1.), (3, 0, 2.)] {
        confusion.add(truth, predicted, weight);
    }
    let scores = [confusion.accuracy(), confusion.balanced_accuracy(), confusion.macro_f1()];
    let expected = [7.0 / 12.0, (0.75 + 0.5) / 3.0, (0.75 + 0.4) / 4.0];
    assert_close(&scores.map(Option::unwrap), &expected, 1e-12, "scores");
    assert_eq!((confusion.recall(2), confusion.precision(3)), (None, None));
    assert_eq!(Confusion::new(2).accuracy(), None);
    assert_eq!([(5., 6.), (9., 1.), (1., 9.)].map(|(a, b)| positive_class(a, b)), [1, 1, 0]);
}

#[test]
fn errors_are_weighted_and_survive_a_large_mean() {
    let mut residuals = Residuals::default();
    for (target, predicted, weight) in [(9., 0., 0.), (0., 1., 3.), (4., 1., 1.)] {
        residuals.add(1e12 + target, 1e12 + predicted, weight);
    }
    let scores = [residuals.rmse(), residuals.mae(), residuals.r2()].map(Option::unwrap);
    assert_close(&scores, &[3f64.sqrt(), 1.5, 0.0], 1e-9, "scores");
}

#[test]
fn the_auc_counts_pairs_and_is_the_area_under_either_curve() {
    for seed in 0..20 {
        let mut random = generator(seed);
        let row = |i: u32| {
            let value = f64::from(random.random_range(0..12) + 2 * (i % 2));
            (i % 2 == 1, value, f64::from(random.random_range(0..4)))
        };
        let rows: Vec<_> = (0..80).map(row).collect();
        let mut ranking = ranking(&rows);
        let areas = [0, 1].map(|positive| {
            let (mut area, mut x, mut y) = (0.0, 0.0, 0.0);
            for point in ranking.curve(positive) {
                area += (point.false_positive_rate - x) * (point.recall + y) / 2.0;
                (x, y) = (point.false_positive_rate, point.recall);
            }
            area
        });
        let found = [ranking.auc().unwrap(), areas[0], areas[1]];
        assert_close(&found, &[auc_of_pairs(&rows); 3], 1e-12, seed);
    }
    assert_eq!(ranking(&[(true, 1.0, 1.0)]).auc(), None);
}

#[test]
fn a_long_stream_keeps_four_decimals_of_its_auc() {
    let mut random = generator(1);
    let row = |i: u32| {
        let is_later = i.is_multiple_of(4000);
        (is_later, (random.random::<f64>() + 0.3 * f64::from(is_later)).powi(9), 1.0)
    };
    let mut rows: Vec<_> = (0..400_000).map(row).collect();
    let expected = auc_of_pairs(&rows);
    for order in ["random", "sorted"] {
        let mut ranking = ranking(&rows);
        assert!(ranking.curve(1).len() <= 1 << 17);
        assert_close(&[ranking.auc().unwrap()], &[expected], 1e-4, order);
        rows.sort_by(|a, b| a.1.total_cmp(&b.1));
    }
}
