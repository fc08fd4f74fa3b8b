//! Reading a file for a model to predict, and writing the predictions.

use smo::formats::{PredictionStyle, PredictionWriter, ReadOptions, csv_cell};
use smo::{Control, Kernel, Label, Model, Prediction};

use crate::support::*;

fn trained_on(text: &str, options: &ReadOptions) -> Model {
    model_of(&read_with(text, options).unwrap(), Kernel::Rbf { gamma: 1.0 })
}

/// Checks that `text` is the one row (1, 2), and returns its labels.
#[track_caller]
fn labels_of_row(text: &str, options: &ReadOptions, model: &Model) -> Vec<String> {
    let all = batches(text, options, model).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(values(&all[0]), [1.0, 2.0], "{text:?}");
    labels(&all[0])
}

#[test]
fn named_columns_are_found_in_any_order() {
    let usual = ReadOptions::default();
    let model = trained_on("x,y,kind\n0,0,a\n1,1,b\n", &usual);
    for text in ["x,y,kind\n1,2,a", "KIND;Y ;id;x\na;2;A1;1", "1,2,a", "a 2:2 1:1"] {
        assert_eq!(labels_of_row(text, &usual, &model), ["a"]);
    }
    for text in ["y,x\n2,1", "y,x,other\n2,1,7", "x,y,kind\n1,2,", "1,2,?", "1 2", "1:1 2:2"] {
        assert!(labels_of_row(text, &usual, &model).is_empty());
    }
    assert_eq!(labels_of_row("truth,x,y\nb,1,2", &choosing("truth", &[]), &model), ["b"]);
    for (text, cause) in [
        ("x,kind\n1,a", "line 1 lacks 1 column that the model was trained on: \"y\""),
        ("x,y,x\n1,2,3", "column 1 (x) and column 3 (x) have the same name"),
        ("1,2,3,4", "line 1 has 4 columns to use, but the model takes 2 features"),
        ("1", "line 1 has 1 column to use"),
        ("x,y\n", "no data after the header"),
        ("", "no data"),
    ] {
        assert_refused(batches(text, &usual, &model), cause);
    }
}

#[test]
fn repeated_and_numeric_names_are_found_too() {
    let usual = ReadOptions::default();
    let twins = trained_on("x,x,kind\n0,0,a\n1,1,b\n", &usual);
    assert_eq!(labels_of_row("kind,x,x\na,1,2", &usual, &twins), ["a"]);
    let years = trained_on("2020,2021,class\n0,0,a\n1,1,b\n", &usual);
    assert!(labels_of_row("2021,2020\n2,1", &usual, &years).is_empty());
}

#[test]
fn unnamed_columns_are_where_training_had_them() {
    let usual = ReadOptions::default();
    let label_first = trained_on("7,0,0\n8,1,1\n", &choosing("1", &[]));
    assert_eq!(labels_of_row("7,1,2", &usual, &label_first), ["7"]);
    assert!(labels_of_row("1,2", &usual, &label_first).is_empty());
    assert_eq!(labels_of_row("1,2,7", &choosing("3", &[]), &label_first), ["7"]);

    let with_id = trained_on("91,0,0,7\n92,1,1,8\n", &choosing("", &["1"]));
    assert_eq!(labels_of_row("93,1,2,7", &usual, &with_id), ["7"]);
    assert_eq!(labels_of_row("93,1,2,7", &choosing("", &["1"]), &with_id), ["7"]);
    assert!(labels_of_row("1,2", &usual, &with_id).is_empty());
    assert!(labels_of_row("93,1,2", &choosing("", &["1"]), &with_id).is_empty());
    assert!(labels_of_row("93,1,2", &choosing("none", &[]), &with_id).is_empty());
    assert_refused(batches("93,1,2", &usual, &with_id), "one column more");

    let mixed = trained_on("7,91,0,5,0\n8,92,1,5,1\n", &choosing("1", &["2", "4"]));
    assert_eq!(labels_of_row("7,93,1,5,2", &usual, &mixed), ["7"]);
    assert!(labels_of_row("93,1,5,2", &usual, &mixed).is_empty());
}

#[test]
fn a_sparse_model_predicts_tables() {
    let usual = ReadOptions::default();
    for text in ["1 1:1\n2 2:1\n", "1 0:1\n2 1:1\n"] {
        let model = trained_on(text, &usual);
        assert_eq!(labels_of_row("1,2,7", &usual, &model), ["7"]);
        assert_eq!(labels_of_row("label,x,y\n7,1,2", &usual, &model), ["7"]);
        assert!(labels_of_row("x,y\n1,2", &usual, &model).is_empty());
        assert_refused(batches("x,label\n1,2", &usual, &model), "has 1 column to use");
        assert_refused(batches("1,2,3,4", &usual, &model), "has 4 columns to use");
        let wider = batches("1,2,3,4\n1,2,0,4", &choosing("4", &[]), &model).unwrap();
        assert_eq!(values(&wider[0]), [1.0, 2.0, 3.0, 1.0, 2.0, 0.0]);
        let with_id = "id,x,y,label\n91,1,2,1\n92,1,2,1";
        assert_refused(batches(with_id, &usual, &model), "has 3 columns to use");
        let pairs = batches("2,2\n0,0\n1,1\n", &usual, &model).unwrap();
        assert_eq!(pairs[0].rows().len(), 3);
        assert_eq!(values(&batches("1\n", &usual, &model).unwrap()[0]), [0.0; 2]);
    }
}

#[test]
fn unseen_indices_count_in_an_rbf_distance() {
    let usual = ReadOptions::default();
    let from_one = ReadOptions { zero_based: Some(false), ..ReadOptions::default() };
    for (training, options) in [("1 1:1\n2 2:1\n", &usual), ("1,0,1\n0,1,2\n", &from_one)] {
        let model = trained_on(training, &usual);
        let text = "1 1:1\n1 0:0.5 1:1\n1 1:1 9:2\n1 0:0.5 3:1\n1 0:1 2147483647:1\n";
        let batch = &batches(text, options, &model).unwrap()[0];
        let found = model.decision_values(batch.rows(), &Control::default());
        let squared_distances = [0.0, 0.25, 4.0, 2.25, 3.0];
        for (found, squared) in found.unwrap().into_iter().zip(squared_distances) {
            approx::assert_relative_eq!(found, f64::exp(-squared), max_relative = 1e-6);
        }
    }
}

#[test]
fn a_precomputed_query_ignores_its_serial_number() {
    let mut parts = trained_on("1 2:1\n2 1:1\n", &ReadOptions::default()).into_parts();
    parts.kernel = Kernel::Precomputed;
    let model = Model::new(parts).unwrap();
    for text in ["7 0:9 1:1 2:2", "7 0:? 1:1 2:2", "1,2,7"] {
        assert_eq!(labels_of_row(text, &ReadOptions::default(), &model), ["7"]);
    }
    let features = batches("7 1:1 2:2", &ReadOptions::default(), &model);
    assert_refused(features, "a precomputed kernel needs 0:N");
}

#[test]
fn long_files_come_in_batches_that_lose_no_row() {
    let (usual, rows) = (ReadOptions::default(), 150_000);
    let model = trained_on("0,a\n1,b\n", &usual);
    let table: String = (0..rows).map(|i| format!("{i},c{}\r\n", i / 1000)).collect();
    let sparse: String = (0..rows).map(|i| format!("c{} 1:{i}\n", i / 1000)).collect();
    for text in [table, sparse] {
        let all = batches(&text, &usual, &model).unwrap();
        assert!(all.len() > 1);
        assert!(all.iter().flat_map(values).eq((0..rows).map(f64::from)));
        assert!(all.iter().flat_map(labels).eq((0..rows).map(|i| format!("c{}", i / 1000))));
        assert_refused(batches(&(text + "?,? ?\n"), &usual, &model), "line 150001");
    }
}

#[test]
fn labels_in_csv_stay_text() {
    for (label, cell) in [
        ("pass", "pass"),
        ("-1", "-1"),
        ("+1.5", "+1.5"),
        ("fail, redo", "\"fail, redo\""),
        ("5\" nail", "\"5\"\" nail\""),
        ("=1+1", "'=1+1"),
        ("-1+A1", "'-1+A1"),
        ("@SUM(A1,A2)", "\"'@SUM(A1,A2)\""),
        ("\t=1", "\"'\t=1\""),
    ] {
        assert_eq!(csv_cell(label), cell);
    }
}

#[test]
fn predictions_are_lines_or_a_table() {
    let mut parts = trained_on("0,a\n1,b\n", &ReadOptions::default()).into_parts();
    parts.classes = vec![Label::new("=A1"), Label::new("b, c")];
    let model = Model::new(parts).unwrap();
    let written = |csv, decision_values| {
        let style = PredictionStyle { csv, decision_values, probabilities: false };
        let mut writer = PredictionWriter::new(Vec::new(), &model, style).unwrap();
        writer.write(&[Prediction::Class(0), Prediction::Class(1)], &[-2.0, 0.1], &[]).unwrap();
        String::from_utf8(writer.into_inner()).unwrap()
    };
    assert_eq!(written(false, false), "=A1\nb, c\n");
    assert_eq!(written(true, false), "'=A1\n\"b, c\"\n");
    assert_eq!(
        written(false, true),
        "prediction,\"decision b, c vs =A1\"\n'=A1,-2\n\"b, c\",0.1\n"
    );
}
