//! `smo tune`

use std::fs::File;

use crate::command::{Ran, SMO, json_numbers};
use crate::folder;

#[test]
fn a_raw_table_needs_no_options() {
    let folder = folder();
    let report = folder.json("tune motors.csv model");
    assert_eq!(report["scale"], "standard");
    assert!(report["cv_accuracy"].as_f64().unwrap() > 0.9);
    let accuracy = |model: &str| {
        json_numbers(&folder.json(&format!("predict motors-test.csv {model}"))["accuracy"])[0]
    };
    folder.smo("train motors.csv untuned").ok();
    assert!(accuracy("model") > 0.9 && accuracy("untuned") < 0.6);
    assert_eq!(folder.json("tune motors.csv again")["trials"], report["trials"]);
}

#[test]
fn the_grid_and_the_folds_can_be_given() {
    let folder = folder();
    let report = folder.json("tune -c 0.001,10 -g 0.1,0 --folds 3 motors.csv model");
    assert_eq!(report["trials"].as_array().unwrap().len(), 4);
    assert_eq!(report["cost"], 10.0);
    let chosen = format!("-c 10 -g {} --scale standard", report["gamma"]);
    let alone = folder.json(&format!("train -v 3 {chosen} motors.csv"));
    let [tuned, alone] = [report, alone].map(|r| json_numbers(&r["cv_accuracy"])[0]);
    assert!((tuned - alone).abs() < 0.01);
    (folder.smo("tune -c 1,-1 motors.csv model")).refused(2, &["C must be"]);
}

#[test]
fn measurements_get_a_regression_even_from_a_pipe() {
    let folder = folder();
    let mut command = folder.command(SMO, "tune --label temperature --ignore state - model");
    let ran = Ran::of(command.stdin(File::open(folder.path("motors.csv")).unwrap()));
    assert!(ran.err.contains("--task classification"));
    let text = ran.ok();
    assert!(text.contains("epsilon-svr") && text.contains("cv rmse") && text.contains("tube"));
    let r2 = json_numbers(&folder.json("predict motors-test.csv model")["r2"])[0];
    assert!(r2 > 0.5, "{r2}");
}

#[test]
fn many_numbered_classes_stay_classes_and_a_slip_in_measurements_is_named() {
    let folder = folder();
    let classes: String = (0..60).map(|i| format!("{i},{}\n", i / 5)).collect();
    folder.write("data", classes);
    assert_eq!(folder.json("tune -c 1 -g 1 data model")["task"], "c-svc");
    let measurements: String = (0..60).map(|i| format!("{i},{i}.5\n")).collect();
    folder.write("data", measurements + "60,7 kg\n");
    (folder.smo("tune data model")).refused(1, &["line 61", "not a number"]);
}

#[test]
fn the_report_has_the_metric_its_spread_the_guess_and_the_holdout() {
    let folder = folder();
    let rows = (0..200).map(|i| format!("{},{}\n", i * 7 % 20, u8::from(i * 7 % 20 + i % 3 > 10)));
    folder.write("data", rows.collect::<String>());
    let report = folder.json("tune --metric auc --holdout 0.25 --ordered -v 3 data model");
    let number = |key: &str| report[key].as_f64().unwrap();
    assert!(report["metric"] == "auc" && number("guess_auc") == 0.5 && number("cv_spread") < 0.1);
    for key in ["cv_auc", "cv_accuracy", "holdout_auc", "holdout_accuracy"] {
        assert!(number(key) > 0.7, "{key}");
    }
    let folds = json_numbers(&report["fold_scores"]);
    assert!((folds.iter().sum::<f64>() / 3.0 - number("cv_auc")).abs() < 1e-12);
    assert_eq!(folder.json("tune --balanced motors.csv model")["metric"], "balanced_accuracy");
    folder.smo("tune --metric mae motors.csv model").refused(2, &["regression"]);
    folder.smo("tune --holdout 20 motors.csv model").refused(2, &["share"]);
    folder.smo("train --ordered motors.csv model").refused(2, &["--folds"]);
}

#[test]
fn balancing_is_announced() {
    let folder = folder();
    let rows = (0..400).map(|i| format!("{},{}\n", i / 10, u8::from(i >= 250 && i % 5 == 0)));
    folder.write("data", rows.collect::<String>());
    let ran = folder.smo("tune data model");
    assert!(ran.err.contains("balanced") && ran.err.contains("--metric accuracy"));
    assert!(ran.ok().contains("cv balanced accuracy"));
    assert!(folder.json("predict data model")["per_class"][1]["recall"].as_f64().unwrap() > 0.9);
}

#[test]
fn one_class_without_labels_allows_few_outliers() {
    let folder = folder();
    let tune = "tune -s 2 --label none --ignore state";
    assert_eq!(folder.json(&format!("{tune} motors.csv model"))["nu"], 0.05);
    assert_eq!(folder.json(&format!("{tune} -n 0.2 motors.csv model"))["nu"], 0.2);
}

#[test]
fn train_points_to_tune_only_when_its_model_guesses() {
    let folder = folder();
    let prices = (0..200).map(|i| format!("{},{}\n", f64::from(i) / 100.0, 1000 * i));
    folder.write("prices", prices.collect::<String>());
    for (arguments, guesses) in [
        ("-s 3 prices model", true),
        ("-s 3 -v 3 prices", true),
        ("-s 3 -c 1e5 prices model", false),
        ("--scale standard motors.csv model", false),
    ] {
        let ran = folder.smo(&format!("train {arguments}"));
        assert_eq!(ran.err.contains("smo tune"), guesses, "{arguments}");
        ran.ok();
    }
}

/// Each patient has four equal rows and a label that the neighbours do not tell.
#[test]
fn a_column_of_groups_keeps_rows_together_and_is_no_feature() {
    let folder = folder();
    let rows = (0..240).map(|i| format!("p{0},{0},{1}\n", i % 60, i % 2));
    folder.write("data", format!("patient,x,y\n{}", rows.collect::<String>()));
    for command in ["tune", "train -v 5"] {
        let run = |option| {
            folder.json(&format!("{command} -c 100 -g 5 --scale none {option} patient data model"))
        };
        let (leaking, honest) = (run("--ignore"), run("--groups"));
        assert!(leaking["cv_accuracy"].as_f64().unwrap() > 0.95);
        assert!(honest["cv_accuracy"].as_f64().unwrap() < 0.6 && honest["features"] == 1);
        assert_eq!(folder.json("predict data model")["accuracy"], 1.0);
    }
    folder.smo("tune --groups patient --ordered data model").refused(2, &["--ordered"]);
}
