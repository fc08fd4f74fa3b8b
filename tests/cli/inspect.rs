//! `smo inspect`

use serde_json::json;

use crate::command::{assert_close, json_numbers, numbers};
use crate::folder;

/// What follows `start` on the line that starts with it.
fn line<'a>(text: &'a str, start: &str) -> &'a str {
    let found = text.lines().find_map(|line| line.strip_prefix(start));
    found.unwrap_or_else(|| panic!("no {start} in {text}")).trim()
}

#[test]
fn a_linear_model_shows_its_weights_by_name() {
    let folder = folder();
    folder.smo("train -t 0 -c 7 -e 1e-9 sides.csv model").ok();
    let text = folder.smo("inspect model").ok();
    for (start, rest) in [
        ("task", "c-svc"),
        ("kernel", "linear"),
        ("cost", "7"),
        ("classes", "low, top"),
        ("scale", "none"),
        ("support vectors", "2"),
        ("x ", "0.4"),
        ("y ", "0.8"),
        ("b, in f(x) = w.x - b", "2.2"),
    ] {
        assert_eq!(line(&text, start), rest);
    }
    assert!(numbers(line(&text, "kkt gap"))[0] <= 1e-9);
}

#[test]
fn json_repeats_what_training_said_and_adds_the_columns() {
    let folder = folder();
    let trained = folder.json("train -t 1 -d 2 -r 1 --scale range sides.csv model");
    let report = folder.json("inspect model");
    for (key, value) in trained.as_object().unwrap() {
        assert!(
            ["fit_seconds", "preparation", "unlabelled_rows"].contains(&&**key)
                || report[key] == *value,
            "{key}"
        );
    }
    assert_eq!(report["feature_names"], json!(["x", "y"]));
    // x runs from 0 to 4.
    let expected = json!({ "index": 1, "shift": 2.0, "factor": 0.5 });
    assert_eq!(report["scaling"][0], expected);
}

#[test]
fn each_pair_of_classes_has_its_weights() {
    let folder = folder();
    folder.write("three.csv", "0,a\n2,b\n6,c\n");
    folder.smo("train -t 0 three.csv model").ok();
    let last = &folder.json("inspect model")["pairs"][2];
    assert_eq!((&last["negative"], &last["positive"]), (&json!("b"), &json!("c")));
    let found = [json_numbers(&last["weights"]), json_numbers(&last["b"])];
    assert_close(&found.concat(), &[0.5, 2.0], 1e-3, "c against b");
    assert!(folder.smo("inspect model").ok().contains("w: c vs b"));
}

#[test]
fn a_libsvm_file_shows_only_what_it_holds() {
    let folder = folder();
    folder.write("model", crate::predict::SIGN);
    let report = folder.json("inspect model");
    assert_eq!(report["weights"], json!([1.0]));
    assert!(report.get("kkt_gap").is_none() && report.get("cost").is_none());
    (folder.smo("inspect motors.csv")).refused(1, &["motors.csv"]);
}
