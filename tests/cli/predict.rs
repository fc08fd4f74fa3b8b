//! `smo predict`, mostly with models that are written out here, so that every answer is known.

use serde_json::json;

use crate::command::{Folder, assert_close, json_numbers, numbers};
use crate::{cells, folder};

/// Class 2 above x = 0, and class 1 below.
pub const SIGN: &str = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\n\
                        label 1 2\nnr_sv 1 1\nSV\n0.5 1:-1\n-0.5 1:1\n";
/// Predicts 2x + 1.
const LINE: &str =
    "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho -1\nSV\n2 1:1\n";

fn with_model(model: &str, data: &str) -> Folder {
    let folder = Folder::new();
    folder.write("model", model);
    folder.write("data", data);
    folder
}

#[test]
fn classes_get_accuracy_precision_recall_and_a_confusion_matrix() {
    let folder = with_model(SIGN, "-1,1\n-2,1\n-3,1.0\n4,1\n5,2\n-6,2\n7,2\n8,9\n");
    let report = folder.json("predict data model");
    assert_eq!(report["accuracy"], 0.625);
    assert_eq!(report["confusion"], json!([[3, 1], [1, 2], [0, 1]]));
    let expected = json!([
        { "class": "1", "rows": 4, "precision": 0.75, "recall": 0.75 },
        { "class": "2", "rows": 3, "precision": 0.5, "recall": 2.0 / 3.0 },
        { "class": "9", "rows": 1, "precision": null, "recall": 0.0 },
    ]);
    assert_eq!(report["per_class"], expected);
    assert!(report["predict_seconds"].as_f64().unwrap() > 0.0);
    let text = folder.smo("predict data model out").ok();
    assert!(text.contains("accuracy           0.625\n") && text.contains("0.5000  0.6667\n"));
    assert_eq!(folder.read("out"), "1\n1\n1\n2\n2\n1\n2\n2\n");
}

#[test]
fn a_regression_gets_rmse_and_r2() {
    // The errors are 1, -1, 0 and 2; the targets' squared deviations from 4.5 sum to 33.
    let folder = with_model(LINE, "0,2\n1,2\n2,5\n3,9\n");
    let report = folder.json("predict data model out");
    let found = ["rmse", "r2"].map(|key| json_numbers(&report[key])).concat();
    assert_close(&found, &[1.5f64.sqrt(), 1.0 - 6.0 / 33.0], 1e-12, "scores");
    assert_eq!(folder.read("out"), "1\n3\n5\n7\n");
}

#[test]
fn standard_output_holds_one_kind_of_result() {
    let folder = with_model(SIGN, "-1,1\n3,2\n");
    let ran = folder.smo("predict data model -");
    assert!(ran.err.contains("accuracy"));
    assert_eq!(ran.ok(), "1\n2\n");
    let values = folder.smo("predict --decision-values data model").ok();
    assert_eq!(values, "prediction,decision 2 vs 1\n1,-1\n2,3\n");
    (folder.smo("predict --json data model -")).refused(2, &["--json"]);
    folder.write("data", "1:-1\n1:3\n");
    assert_eq!(folder.smo("predict data model").ok(), "1\n2\n");
    assert!(folder.json("predict data model").get("accuracy").is_none());
}

#[test]
fn scores_span_batches_and_a_late_fault_keeps_the_old_output() {
    let rows = "-1,2\n".repeat(100_000) + &"1,2\n-1,1\n".repeat(50_000);
    let folder = with_model(SIGN, &rows);
    let report = folder.json("predict data model out");
    assert_eq!(report["confusion"], json!([[50_000, 0], [100_000, 50_000]]));
    let predictions = folder.read("out");
    assert!(predictions == "1\n".repeat(100_000) + &"2\n1\n".repeat(50_000));
    folder.write("data", rows + "oops,1\n");
    (folder.smo("predict data model out")).refused(1, &["line 200001"]);
    assert!(folder.read("out") == predictions);
    assert_eq!(folder.list(), ["data", "model", "out"]);
}

#[test]
fn columns_are_found_by_name() {
    let folder = folder();
    folder.smo("train -t 0 sides.csv model").ok();
    folder.write("new.csv", "id,y,x\nA,0,5\nB,5,0\n");
    assert_eq!(folder.smo("predict new.csv model").ok(), "low\ntop\n");
    folder.write("new.csv", "x,z\n0,5\n");
    (folder.smo("predict new.csv model")).refused(1, &["new.csv", "y"]);
}

#[test]
fn probabilities_come_on_request() {
    let folder = folder();
    folder.smo("train --scale standard motors.csv model").ok();
    let predict = "predict --probabilities motors-test.csv model";
    folder.smo(predict).refused(1, &["--probability"]);
    (folder.smo("train --scale standard --probability motors.csv model")).ok();
    let (table, classes) = (folder.smo(predict).ok(), ["healthy", "overloaded", "worn"]);
    assert!(table.starts_with("prediction,probability healthy,probability overloaded,"));
    assert_eq!(cells(&table).len(), 60);
    for row in cells(&table) {
        let p = numbers(&row[1..].join(","));
        assert_close(&[p.iter().sum()], &[1.0], 1e-9, &row);
        let chosen = classes.iter().position(|&class| class == row[0]).unwrap();
        assert!(p.iter().all(|&other| other <= p[chosen]));
    }
}

#[test]
fn one_class_counts_outliers() {
    let folder = folder();
    let train = "train -s 2 -n 0.2 --scale standard --label none --ignore state motors.csv model";
    folder.smo(train).ok();
    let report = folder.json("predict motors.csv model out");
    let outliers = folder.read("out").matches("-1").count();
    assert_eq!(report["outliers"], outliers);
    assert!((25..50).contains(&outliers), "nu is about their share of 180");
}

#[test]
fn labels_stay_text_in_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("data", "x,label\n0,=1+1\n9,\"a, b\"\n");
    folder.smo("train -t 0 data model").ok();
    folder.smo("predict data model out.CSV").ok();
    assert_eq!(folder.read("out.CSV"), "'=1+1\n\"a, b\"\n");
    assert_eq!(folder.smo("predict --csv data model").ok(), "'=1+1\n\"a, b\"\n");
    assert_eq!(folder.smo("predict data model -").ok(), "=1+1\na, b\n");
}

#[test]
fn inputs_are_never_overwritten() {
    let folder = with_model(SIGN, "1,2\n");
    for command in ["predict data model", "plot data model", "export model"] {
        (folder.smo(&format!("{command} model"))).refused(2, &["is an input"]);
    }
    (folder.smo("predict data model data")).refused(2, &["is an input"]);
    (folder.smo("predict model data")).refused(1, &["data"]);
    assert_eq!(folder.read("model"), SIGN);
}
