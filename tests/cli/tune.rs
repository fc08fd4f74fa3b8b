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
