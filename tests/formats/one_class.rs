//! A table's last column, where the task needs no labels.

use smo::Kernel;
use smo::formats::{Labels, ReadOptions};

use crate::support::*;

const ROWS: &str = "50.5,0.5,1\n49.5,0.25,0\n51.5,0.75,2\n";

fn optional(label: &str) -> ReadOptions {
    ReadOptions { labels: Labels::Optional, ..choosing(label, &[]) }
}

#[test]
fn a_named_column_is_a_feature_unless_its_name_says_label() {
    let features = |name: &str| {
        let text = format!("temp,vib,{name}\n{ROWS}");
        read_with(text, &optional("")).unwrap().rows().features()
    };
    for name in ["retries", "day", "class size", "num_outliers", "is_weekend", "z"] {
        assert_eq!(features(name), 3, "{name}");
    }
    for name in ["label", "Class", "y", "y_true", "outlier", "isAnomaly", "ground truth"] {
        assert_eq!(features(name), 2, "{name}");
    }
}

#[test]
fn values_settle_it_or_the_user_is_asked() {
    for (text, features) in [
        ("1,2,fine\n3,4,fine\n", 2),
        ("1,2,0.5\n3,4,1\n", 3),
        ("x,y\n1,0.5\n3,1\n", 2),
        ("2,3\n1,2,1\n3,4,-1\n", 2),
        ("1\n3\n", 1),
    ] {
        assert_eq!(read_with(text, &optional("")).unwrap().rows().features(), features, "{text}");
    }
    for text in [ROWS, "1,2,1\n3,4,1\n", "x,y\n1,2\n3,1\n", "anomaly,a,b\n1,2,3\n0,4,5\n"] {
        assert_asks(read_with(text, &optional("")), "label");
    }
    assert_eq!(read_with(ROWS, &optional("none")).unwrap().rows().features(), 3);
    assert_eq!(read_with(ROWS, &optional("3")).unwrap().rows().features(), 2);
}

#[test]
fn prediction_has_the_columns_of_training() {
    let named = format!("temp,vib,retries\n{ROWS}");
    for (text, label) in [(&*named, ""), (ROWS, "none"), (ROWS, "3")] {
        let data = read_with(text, &optional(label)).unwrap();
        let model = model_of(&data, Kernel::Linear);
        for text in [&named, ROWS] {
            let found = batches(text, &ReadOptions::default(), &model).unwrap();
            assert_eq!(values(&found[0]), values(&data));
        }
    }
}
