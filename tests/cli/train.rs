//! `smo train`. Its svm-train options are compared with svm-train's in `tests/engine`.

use serde_json::json;

use crate::command::{Folder, assert_close, json_numbers};
use crate::{SIDES, folder};

fn assert_is_the_optimum_of_sides(folder: &Folder, arguments: &str) {
    let report = folder.json(&format!("train {arguments} model"));
    let found = ["weights", "b", "objective"].map(|key| json_numbers(&report[key]));
    assert_close(&found.concat(), &[0.4, 0.8, 2.2, 0.4], 1e-3, arguments);
    assert_eq!(report["support_vectors"], 2);
    assert!(report["kkt_gap"].as_f64().unwrap() <= 1e-3);
}

/// The objective, which any change to the problem changes.
fn objective(folder: &Folder, arguments: &str) -> Vec<f64> {
    json_numbers(&folder.json(&format!("train -e 1e-8 {arguments} model"))["objective"])
}

#[test]
fn the_report_has_the_fixed_keys() {
    let folder = folder();
    assert_is_the_optimum_of_sides(&folder, "--kernel linear sides.csv");
    let report = folder.json("train sides.csv model");
    assert_eq!((&report["rows"], &report["features"]), (&json!(6), &json!(2)));
    assert_eq!(report["classes"], json!(["low", "top"]));
    assert_eq!(report["converged"], true);
    assert_eq!(report["gamma"], 0.5);
    assert!(report["fit_seconds"].as_f64().unwrap() > 0.0);
    assert!(report.get("weights").is_none());
}

#[test]
fn long_names_mean_what_short_ones_do() {
    let folder = folder();
    folder.write("signs.csv", SIDES.replace("low", "-1").replace("top", "1"));
    for (short, long) in [
        ("-s 1 -n 0.3", "--task nu-svc --nu 0.3"),
        ("-s 3 -p 0.2 -c 3", "--task regression --tube 0.2 --cost 3"),
        ("-t 1 -d 2 -r -1e-1", "--kernel poly --degree 2 --coef0=-0.1"),
        ("-g 0.2 -e 0.01 -m 5", "--gamma 0.2 --tolerance 0.01 --cache 5"),
        ("-w-1 0.5 -w+1 0.25", "--weight -1 0.5 --weight 1 0.25"),
        ("-b 1 -h 0", "--probability --shrinking 0"),
    ] {
        let [short_model, long_model, usual] = [short, long, "-g 0"].map(|options| {
            let ran = folder.smo(&format!("train -q {options} signs.csv model"));
            assert_eq!((&*ran.err.clone(), &*ran.ok()), ("", ""));
            std::fs::read(folder.path("model")).unwrap()
        });
        assert!(short_model == long_model && short_model != usual, "{short}");
    }
}

#[test]
fn weights_come_from_a_column_a_file_or_the_classes() {
    let folder = folder();
    folder.write("twice.csv", "0,a\n1,a\n2,a\n3,a\n1.5,b\n1.5,b\n4,b\n4,b\n");
    folder.write("once.csv", "0,a\n1,a\n2,a\n3,a\n1.5,b\n4,b\n");
    folder.write("weights", "1\n1\n1\n1\n2\n2\n");
    let named = "n,x,c\n1,0,a\n1,1,a\n1,2,a\n1,3,a\n2,1.5,b\n2,4,b\n";
    folder.write("named.csv", named);
    let expected = objective(&folder, "-c 0.75 twice.csv");
    for arguments in [
        "-c 0.75 -wb 2 once.csv",
        "--balanced once.csv",
        "-c 0.75 -W weights once.csv",
        "-c 0.75 --weight-column n named.csv",
    ] {
        assert_close(&objective(&folder, arguments), &expected, 1e-6, arguments);
    }
    assert_eq!(folder.json("predict named.csv model")["rows"], 6);
    let ran = folder.smo("train -W weights twice.csv model");
    ran.refused(1, &["6 weights for 8 rows"]);
}

#[test]
fn weights_of_a_wide_sparse_model_are_pairs() {
    let folder = folder();
    folder.write("wide", "-1 7:1\n1 2000000000:1\n");
    let report = folder.json("train -t 0 -c 10 wide model");
    assert_eq!(report["weights"][1][0], 2_000_000_000);
    let found = json_numbers(&report["weights"][0]);
    assert_close(&found, &[7.0, -1.0], 1e-3, "the first pair");
}

#[test]
fn cross_validation_needs_no_model() {
    let folder = folder();
    let before = folder.list();
    let report = folder.json("train -v 5 --scale standard motors.csv");
    assert!((0.8..1.0).contains(&report["cv_accuracy"].as_f64().unwrap()));
    let regression = "train -v 3 -s 3 --scale range --label current --ignore state motors.csv";
    assert!((0.2..0.5).contains(&folder.json(regression)["cv_rmse"].as_f64().unwrap()));
    assert_eq!(folder.list(), before);
    let with_model = folder.json("train -v 5 --scale standard motors.csv model");
    assert_eq!(with_model["cv_accuracy"], report["cv_accuracy"]);
    assert_eq!(folder.json("inspect model")["rows"], 180);
}

#[test]
fn the_classic_solvers_reach_the_same_optimum() {
    let folder = folder();
    let scaled = folder.json("train -t 0 -e 1e-6 --scale standard sides.csv model");
    for solver in ["--solver platt", "--solver simplified"] {
        assert_is_the_optimum_of_sides(&folder, &format!("{solver} sides.csv"));
        assert_eq!(folder.json("predict sides.csv model")["accuracy"], 1.0);
        let report = folder.json(&format!("train {solver} --scale standard sides.csv model"));
        let [found, expected] = [&report, &scaled].map(|r| json_numbers(&r["weights"]));
        assert_close(&found, &expected, 2e-3, solver);
        let train = |rest: &str| folder.smo(&format!("train {solver} {rest} model"));
        train("motors.csv").refused(1, &["3 classes"]);
        for option in ["-t 2", "-s 1", "-b 1", "--balanced", "-v 2"] {
            train(&format!("{option} sides.csv")).refused(2, &["default solver"]);
        }
    }
}

#[test]
fn hints_name_the_option() {
    let folder = folder();
    let hint = |options: &str| folder.smo(&format!("train {options} model")).err;
    for word in ["rpm", "vibration", "--scale standard"] {
        assert!(hint("motors.csv").contains(word));
    }
    for options in ["--scale range motors.csv", "-q motors.csv", "sides.csv"] {
        assert_eq!(hint(options), "");
    }
    assert!(hint("--label current --ignore state motors.csv").contains("--task regression"));
    assert!(hint("-wtip 2 sides.csv").contains("tip"));
}

#[test]
fn bad_usage_is_2_and_bad_data_is_1() {
    let folder = folder();
    let before = folder.list();
    for (arguments, status, word) in [
        ("sides.csv", 2, "MODEL"),
        ("-c 0 sides.csv model", 2, "C must be"),
        ("-c -1 missing.csv model", 2, "C must be"),
        ("-g nan sides.csv model", 2, "gamma"),
        ("-t 5 sides.csv model", 2, "--kernel"),
        ("-h 2 sides.csv model", 2, "--shrinking"),
        ("-v 1 sides.csv", 2, "--folds"),
        ("-wtop heavy sides.csv model", 2, "heavy"),
        ("sides.csv ./sides.csv", 2, "is an input"),
        ("motors.csv sides.csv", 2, "destroy the table"),
        ("missing.csv model", 1, "missing.csv"),
        ("sides.csv no/folder/model", 1, "no/folder/model"),
        ("--label z sides.csv model", 1, "z"),
        ("--format libsvm sides.csv model", 1, "low"),
        ("--input-format libsvm sides.csv model", 1, "line 1"),
    ] {
        (folder.smo(&format!("train {arguments}"))).refused(status, &[word]);
    }
    assert_eq!((folder.list(), &*folder.read("sides.csv")), (before, SIDES));
}
