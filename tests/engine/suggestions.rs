//! What is told from a problem's shape: its task, its scaling, and a model that only guesses.

use rand::RngExt;
use smo::{Control, Dataset, Params, Rows, Scale, Task};

use crate::problem::generator;
use crate::search::table;

#[test]
fn whole_numbers_are_measurements_if_their_order_means_something() {
    let cell = |x: &[f64]| x.iter().fold(0.0, |cell, x| 3.0 * cell + (1.5 * (x + 1.0)).floor());
    type Target<'a> = &'a dyn Fn(&[f64], f64) -> f64;
    let cases: [(&str, Target, bool); 6] = [
        ("a rounded sum", &|x, noise| (5.0 * (x[0] + x[1] + noise)).round(), true),
        ("evenly spread ages", &|x, noise| (20.0 * x[0] + 4.0 * noise).round(), true),
        ("counts that the columns cannot tell", &|_, noise| (25.0 * noise.powi(4)).floor(), true),
        ("27 shuffled codes", &|x, _| cell(x) * 10.0 % 27.0, false),
        ("codes by chance", &|_, noise| (10.0 * noise).floor(), false),
        ("five grades", &|x, _| (2.0 * x[0]).round(), false),
    ];
    for (name, target, expected) in cases {
        assert_eq!(smo::labels_are_measurements(&table(2000, 1, target)), expected, "{name}");
    }
}

#[test]
fn only_rows_that_are_really_sparse_go_unscaled() {
    let scale = |value: &dyn Fn(usize, usize, f64) -> f64| {
        let mut random = generator(2);
        let x: Vec<f64> =
            (0..200 * 300).map(|i| value(i / 300, i % 300, random.random())).collect();
        smo::suggested_scale(&Dataset::new(Rows::dense(x, 300).unwrap(), vec![0.0; 200]).unwrap())
            .unwrap()
    };
    let word = |draw: f64| if draw < 0.03 { 10.0 * draw } else { 0.0 };
    assert_eq!(scale(&|_, _, draw| word(draw)), Scale::None);
    assert_eq!(scale(&|_, _, draw| draw), Scale::Standard);
    let words_and_income = |_, j, draw| if j == 0 { 1e4 * draw } else { word(draw) };
    assert_eq!(scale(&words_and_income), Scale::Standard);
    let categories_and_rate = |i, j, draw| if j == 0 { 1e-3 * draw } else { f64::from(i == j) };
    assert_eq!(scale(&categories_and_rate), Scale::Standard);
}

#[test]
fn a_model_that_only_guesses_is_told_from_one_that_has_learnt() {
    let guesses = |data: &Dataset, params: &Params| {
        let model = smo::train(data, params).unwrap();
        smo::seems_to_guess(&model, data, params, &Control::default()).unwrap()
    };
    let regression = Params { task: Task::EpsilonSvr, ..Params::default() };
    assert!(guesses(&table(500, 3, |x, _| 1e5 * x[0]), &regression));
    assert!(!guesses(&table(500, 3, |x, _| x[0]), &regression));
    let rare = table(3000, 3, |x, _| f64::from(x[0] > 0.94));
    assert!(guesses(&rare, &Params { c: 0.01, ..Params::default() }));
    assert!(!guesses(&rare, &Params { c: 100.0, ..Params::default() }));
    // It has every training row right, and knows no others.
    let even = table(500, 3, |x, _| f64::from(x[0] > 0.0));
    assert!(guesses(&even, &Params { gamma: Some(1e5), ..Params::default() }));
}
