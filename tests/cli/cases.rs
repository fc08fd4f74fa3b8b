//! The `same-*` and `refuse-*` files of `../shared/cases` have the outcomes listed for them.

use std::fs;

use crate::command::{Folder, assert_close, json_numbers};
use crate::common::shared;

/// A folder holding the cases that start with `prefix`, and their names.
fn cases(prefix: &str) -> Option<(Folder, Vec<String>)> {
    let folder = Folder::new();
    for entry in fs::read_dir(shared("cases")?).unwrap() {
        let entry = entry.unwrap();
        if entry.file_name().to_str().unwrap().starts_with(prefix) {
            folder.copy(&entry.path());
        }
    }
    let names = folder.list();
    assert!(!names.is_empty());
    Some((folder, names))
}

#[test]
fn every_way_of_saving_the_table_gives_the_same_model() {
    for (folder, names) in ["clean", "same-"].into_iter().filter_map(cases) {
        for name in names {
            let report = folder.json(&format!("train --kernel linear {name} model"));
            let found = ["rows", "weights", "b", "objective"].map(|k| json_numbers(&report[k]));
            assert_close(&found.concat(), &[8.0, 1.0, 1.0, 3.0, 1.0], 5e-4, &name);
            let labels = match &*name {
                "same-quoted-text-labels.csv" => ["fail, redo", "pass"],
                "same-labels-0-1.csv" => ["0", "1"],
                "same-labels-1-2.csv" => ["1", "2"],
                "same-label-spellings.csv" => ["-1.0", "1"],
                _ => ["-1", "1"],
            };
            let predictions = folder.smo(&format!("predict {name} model -")).ok();
            let unsigned = predictions.lines().map(|line| line.trim_start_matches('+'));
            let expected = labels.map(|label| [label; 4]).concat();
            assert_eq!(unsigned.collect::<Vec<_>>(), expected, "{name}");
            assert_eq!(folder.json(&format!("predict {name} model"))["accuracy"], 1.0);
        }
    }
}

#[test]
fn a_refusal_names_the_place_and_the_cause_and_keeps_the_old_model() {
    let Some((folder, names)) = cases("refuse-") else {
        return;
    };
    folder.write("model", "the old model");
    let before = folder.list();
    for name in names {
        let words: &[&str] = match name["refuse-".len()..].split('.').next().unwrap() {
            "nan" => &["line 3, column 2", "not a finite number"],
            "inf" => &["line 6, column 1", "not a finite number"],
            "empty-cell" => &["line 5, column 2 (x2)", "empty"],
            "ragged-row" => &["line 5", "2 cells", "3"],
            "one-class" => &["lines 1 to 4", "only class -1"],
            "header-only" => &["no data", "line 1"],
            "counted-mismatch" => &["line 1", "8 rows", "7"],
            "duplicate-index" => &["line 6", "repeats index 2"],
            "index-overflow" => &["line 7", "too large"],
            "text-in-number" => &["line 8, column 2 (x2)", "not a number"],
            other => panic!("no outcome is known for {other}"),
        };
        for command in ["train", "tune"] {
            let has_gap = name.contains("-nan") || name.contains("empty-cell");
            let missing = if has_gap { "--missing refuse" } else { "" };
            let ran = folder.smo(&format!("{command} {missing} {name} model"));
            ran.refused(1, &[words, &[&name]].concat());
        }
    }
    assert_eq!(folder.read("model"), "the old model");
    assert_eq!(folder.list(), before);
}
