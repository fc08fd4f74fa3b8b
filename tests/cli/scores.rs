//! The scores of `smo predict`, and its threshold.

use crate::command::{Folder, assert_close};
use crate::{cells, folder};

/// The model has f = 0.4 x + 0.8 y - 2.2, so these rows have -2.2, -0.6, 0.2, 1 and 1.8.
fn trained() -> Folder {
    let folder = folder();
    folder.smo("train -t 0 -e 1e-9 -b 1 sides.csv model").ok();
    folder.write("data.csv", "x,y,side\n0,0,low\n0,2,top\n0,3,low\n0,4,top\n0,5,top\n");
    folder
}

#[test]
fn two_classes_get_scores_that_follow_the_threshold() {
    let folder = trained();
    for (option, lines, expected) in [
        ("", "low low top top top", [0.6, 7.0 / 12.0, 2.0 / 3.0]),
        ("--threshold 0.5", "low low low top top", [0.8, 5.0 / 6.0, 0.8]),
        ("--threshold -1", "low top top top top", [0.8, 0.75, 6.0 / 7.0]),
    ] {
        let report = folder.json(&format!("predict {option} data.csv model out"));
        let scores =
            ["accuracy", "balanced_accuracy", "f1", "auc"].map(|key| report[key].as_f64().unwrap());
        assert_close(&scores, &[&expected[..], &[5.0 / 6.0]].concat(), 1e-12, option);
        assert_eq!(report["positive_class"], "top");
        assert_eq!(folder.read("out").trim().replace('\n', " "), lines);
    }
}

#[test]
fn with_probabilities_the_threshold_is_one() {
    let folder = trained();
    let tops = [0.0, 0.6, 1.0].map(|threshold| {
        let text = folder.smo(&format!("predict -b 1 --threshold {threshold} data.csv model")).ok();
        let rows = cells(&text);
        assert!(rows.iter().all(|r| (r[0] == "top") == (r[2].parse::<f64>().unwrap() > threshold)));
        rows.iter().filter(|row| row[0] == "top").count()
    });
    assert_eq!([tops[0], tops[2]], [5, 0]);
    folder.smo("predict -b 1 --threshold 2 data.csv model").refused(2, &["from 0 to 1"]);
    folder.smo("predict --threshold nan data.csv model").refused(2, &["finite"]);
}

#[test]
fn a_regression_gets_its_mean_absolute_error_and_no_threshold() {
    let folder = folder();
    let header = "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n";
    folder.write("model", format!("{header}1 1:1\n"));
    folder.write("data", "2 1:1\n0 1:4\n");
    assert_eq!(folder.json("predict data model")["mae"], 2.5);
    folder.smo("predict --threshold 1 data model").refused(2, &["two classes"]);
}
