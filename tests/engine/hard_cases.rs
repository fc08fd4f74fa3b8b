//! The `hard-*` files of `../shared/cases` reach the optimum that is listed for them.

use approx::assert_relative_eq;

use crate::command::{Folder, json_numbers};
use crate::common::shared;

/// `wrong` lists the rows, from 1, that the optimal model gets wrong.
fn check(name: &str, weights: &[f64], b: f64, dual: f64, wrong: &[usize]) {
    let name = format!("hard-{name}.csv");
    let Some(file) = shared(&format!("cases/{name}")) else {
        return;
    };
    let folder = Folder::new();
    folder.copy(&file);
    let report = folder.json(&format!("train -t 0 {name} model"));
    let [found, offset, objective] =
        ["weights", "b", "objective"].map(|k| json_numbers(&report[k]));
    assert_relative_eq!(found[..], weights, epsilon = 0.005 * weights[0]);
    assert_relative_eq!(offset[0], b, max_relative = 0.005);
    assert_relative_eq!(objective[0], dual, max_relative = 0.005);

    let predictions = folder.smo(&format!("predict {name} model -")).ok();
    let rows = folder.read(&name);
    assert_eq!(predictions.lines().count(), rows.lines().count());
    let missed = (rows.lines().zip(predictions.lines()).zip(1..))
        .filter(|((row, label), _)| row.rsplit(',').next() != Some(label));
    assert_eq!(missed.map(|(_, i)| i).collect::<Vec<_>>(), wrong);

    // Scaling must cope too, and so must folds that lack a class.
    folder.json(&format!("train --scale standard {name} model"));
    folder.json(&format!("tune {name} model"));
}

#[test]
fn unscaled() {
    check("unscaled", &[1e-5, 1e-5], 3.0, 1e-10, &[]);
}

#[test]
fn unscaled_overlap() {
    check("unscaled-overlap", &[1e-5, 1e-5], 3.0, 6.0, &[9, 10]);
}

#[test]
fn large_offset() {
    check("large-offset", &[1.0, 1.0], 200_003.0, 1.0, &[]);
}

#[test]
fn fractional_labels() {
    check("fractional-labels", &[1.0, 1.0], 3.0, 1.0, &[]);
}

#[test]
fn opposite_duplicates() {
    check("opposite-duplicates", &[1.0, 1.0], 3.0, 5.0, &[9, 10]);
}

#[test]
fn constant_column() {
    check("constant-column", &[1.0, 1.0, 0.0], 3.0, 1.0, &[]);
}

#[test]
fn single_row_class() {
    check("single-row-class", &[0.5, 0.5], 2.0, 0.25, &[]);
}
