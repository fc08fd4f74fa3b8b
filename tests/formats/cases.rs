//! The outside collection of small files, each with a known outcome.

use std::path::PathBuf;

use smo::formats::{Source, read_dataset};
use smo::{Control, Dataset, Result};

use crate::common::shared;
use crate::support::{assert_refused, strict, values};

fn read(path: PathBuf) -> Result<Dataset<'static>> {
    read_dataset(Source::open(path)?, &strict(), &Control::default())
}

#[test]
fn same_files_read_as_the_clean_one() {
    let Some(folder) = shared("cases") else {
        return;
    };
    let clean = std::fs::read_to_string(folder.join("clean.csv")).unwrap();
    let features = clean.lines().flat_map(|line| line.split(',').take(2));
    let features: Vec<f64> = features.map(|cell| cell.parse().unwrap()).collect();
    let mut seen = 0;
    for entry in folder.read_dir().unwrap().map(|entry| entry.unwrap()) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("same-") {
            let data = read(entry.path()).unwrap();
            assert_eq!(values(&data), features, "{name}");
            assert_eq!(data.classes().unwrap().of_rows(), [0, 0, 0, 0, 1, 1, 1, 1], "{name}");
            assert_eq!(data.schema().zero_based, name.contains("index-0"), "{name}");
            seen += 1;
        }
    }
    assert!(seen >= 18);
}

#[test]
fn refusals_name_the_file_the_place_and_the_cause() {
    let Some(folder) = shared("cases") else {
        return;
    };
    for (name, cause) in [
        ("nan.csv", "line 3, column 2 is not a finite number"),
        ("inf.csv", "line 6, column 1 is not a finite number"),
        ("empty-cell.csv", "line 5, column 2 (x2) is empty"),
        ("ragged-row.csv", "line 5 has 2 cells, 3 expected"),
        ("one-class.csv", "lines 1 to 4 hold only class -1"),
        ("header-only.csv", "there is no data after the header on line 1"),
        ("counted-mismatch.txt", "line 1 promises 8 rows, 7 found"),
        ("duplicate-index.svm", "line 6 repeats index 2"),
        ("index-overflow.svm", "line 7, column 3 has an index too large"),
        ("text-in-number.csv", "line 8, column 2 (x2) is not a number"),
    ] {
        let name = format!("refuse-{name}");
        assert_refused(read(folder.join(&name)), &format!("{name}: {cause}"));
    }
}

#[test]
fn public_sets_have_their_published_shapes() {
    for (name, shape) in [
        ("data/heart.train.gz", (220, 13, 2)),
        ("data/polarity.train.gz", (9_000, 18_330, 2)),
        ("data/letter.train.gz", (16_000, 16, 26)),
        ("data/points-ring.tsv", (100, 2, 2)),
        ("legacy/spambase.csv", (1_000, 57, 2)),
    ] {
        let Some(path) = shared(name) else { return };
        let data = read(path).unwrap();
        let (rows, classes) = (data.rows(), data.classes().unwrap().labels().len());
        assert_eq!((rows.len(), rows.features(), classes), shape, "{name}");
    }
}
