//! Files of each format version, which every later release must open. Never write them again.

use std::path::Path;

use smo::formats::ReadOptions;
use smo::{Control, Label, Model};

use crate::support::{TASKS, batches};

#[test]
fn files_of_version_1_open_and_predict() {
    // The decision values come from a separate reader, written from docs/model-files.md.
    let files: [(&str, &[f64], bool); 5] = [
        ("c-svc", &[0.8282784, 0.2167694, -0.5267714], true),
        ("nu-svc", &[0.3688332, 0.169088, -0.1182076], false),
        ("one-class", &[0.3129131], true),
        ("epsilon-svr", &[0.543204], true),
        ("nu-svr", &[0.1354167], false),
    ];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/kept");
    for (task, (name, expected, is_calibrated)) in TASKS.into_iter().zip(files) {
        let model = Model::load(folder.join(format!("{name}.smo"))).unwrap();
        assert_eq!(model.parts().task, task);
        assert_eq!(model.parts().calibration.is_some(), is_calibrated);
        let mut row = "0:1.25 2:0.5";
        if task.is_classification() {
            assert_eq!(model.classes(), ["ash", "elm, wych", "érable"].map(Label::new));
            row = "depth,width\n40,2.5";
        }
        let batch = &batches(row, &ReadOptions::default(), &model).unwrap()[0];
        let found = model.decision_values(batch.rows(), &Control::default());
        approx::assert_abs_diff_eq!(found.unwrap()[..], *expected, epsilon = 1e-5);
    }
}

#[test]
fn a_file_of_version_2_opens_and_prepares_its_table() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/kept/prepared.smo");
    let model = Model::load(file).unwrap();
    let table = "zone,bark,width\n9,ROUGH,-\n8,,2\n";
    let batch = &batches(table, &ReadOptions::default(), &model).unwrap()[0];
    let found = model.decision_values(batch.rows(), &Control::default()).unwrap();
    // From the same separate reader.
    approx::assert_abs_diff_eq!(found[..], [-0.1390119, 0.069626][..], epsilon = 1e-5);
}

#[test]
fn a_file_of_version_3_opens_with_its_weights_and_counts() {
    // From a separate writer, which follows docs/model-files.md.
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/kept/weights.smo");
    let model = Model::load(file).unwrap();
    assert!(model.holds_only_weights());
    assert_eq!(model.support_vector_counts(), [700, 900]);
    let plane = &model.hyperplanes().unwrap()[0];
    assert_eq!((&plane.weights[..], plane.b), (&[(0, 1.5), (2, -2.0)][..], 0.25));
}
