//! LIBSVM's sparse text.

use smo::formats::{Labels, ReadOptions, Source, read_dataset};
use smo::{Control, limits};

use crate::support::*;

#[test]
fn every_spelling_gives_the_same_rows() {
    for text in [
        "1 1:0.5 3:-2\n2\n1 2:1e3\n",
        "1\t1:.5\t3:-2 \r\n\r\n2 \r\n1 2:+1000",
        "\u{feff}#head\n 1 qid:7 3:-2 1:0.5#a 9:9\n2 # b\n+1.0 2:1000 \n",
    ] {
        let two_members = [gzip(&text[..9]), gzip(&text[9..])].concat();
        for data in [read(text).unwrap(), read(two_members).unwrap()] {
            assert_eq!(values(&data), [0.5, 0., -2., 0., 0., 0., 0., 1e3, 0.], "{text:?}");
            assert_eq!(labels(&data), ["1", "2", "1"]);
            assert!(data.rows().is_sparse());
        }
    }
}

#[test]
fn faults_name_their_line() {
    for (line, cause) in [
        ("1 1:2 1:3", "line 3 repeats index 1"),
        ("1 2:1 1:2 2:3", "line 3 repeats index 2"),
        ("1 1:nan", "line 3, column 2 (index 1) is not a finite number"),
        ("1 1:1 4:1e400", "line 3, column 3 (index 4) is not a finite number"),
        ("1 1:0,5", "(index 1) is not a number"),
        ("1 1:2x", "(index 1) is not a number"),
        ("1 1: 2", "(index 1) has no value"),
        ("1 -1:2", "is not index:value"),
        ("1 :2", "is not index:value"),
        ("1 1:1 7", "line 3, column 3 is not index:value"),
        ("1 2147483648:1", "has an index too large"),
        ("1 99999999999999999999999:1", "has an index too large"),
        ("1:2 2:3", "line 3 has no label"),
        ("End", "line 3 holds only \"End\""),
        ("1,2 1:3", "is not a single label"),
        ("nan 1:3", "line 3, column 1 has no label"),
    ] {
        assert_refused(read(format!("1 1:1\n2 1:2\n{line}\n")), cause);
    }
    assert_refused(read("Results\n1 1:1\n2 1:2\n"), "line 1 holds only");
    assert_eq!(labels(&read("no\nyes 1:1\n").unwrap()), ["no", "yes"]);
    assert_refused(read_with("1 1:1\n", &choosing("2", &[])), "it is LIBSVM text");
}

#[test]
fn the_largest_index_costs_no_memory() {
    for (first, features) in [(0, limits::FEATURES), (1, limits::FEATURES - 1)] {
        let data = read(format!("1 {first}:1\n2 2147483647:5\n")).unwrap();
        assert_eq!(data.rows().features(), features);
        assert_eq!(data.rows().row(1).get(features as u32 - 1), 5.0);
    }
}

#[test]
fn one_class_rows_need_no_labels() {
    let options = ReadOptions { labels: Labels::Optional, ..ReadOptions::default() };
    let data = read_with("1:1 2:2\n2:3\n", &options).unwrap();
    assert_eq!(values(&data), [1.0, 2.0, 0.0, 3.0]);
    assert!(labels(&data).is_empty());
}

#[test]
fn precomputed_rows_start_with_a_serial_number() {
    let options = ReadOptions { precomputed: true, ..ReadOptions::default() };
    let data = read_with("1 0:2 1:3 2:4\n2 0:1 1:5 2:3\n", &options).unwrap();
    assert_eq!(values(&data), [3.0, 4.0, 5.0, 3.0]);
    for (serial, cause) in [
        ("", "line 2 has \"1:5\" where a precomputed kernel needs 0:N"),
        ("0:0", "needs 0:N"),
        ("0:1.5", "needs 0:N"),
        ("0:3", "line 2 has serial number 3"),
    ] {
        let text = format!("1 0:1 1:3 2:4\n2 {serial} 1:5 2:3\n");
        assert_refused(read_with(text, &options), cause);
    }
}

#[test]
fn cut_or_damaged_gzip_is_never_read_as_fewer_rows() {
    let mut packed = gzip("1 1:1\n2 1:2\n".repeat(50));
    for length in 2..packed.len() {
        assert_refused(read(&packed[..length]), "gzip data is cut short or damaged");
    }
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    assert_refused(read(&packed), "gzip data is cut short or damaged");
}

#[test]
fn endless_lines_columns_and_classes_stop_at_their_limits() {
    let endless = Source::new("file", std::io::repeat(b'1'));
    let outcome = read_dataset(endless, &ReadOptions::default(), &Control::default());
    assert_refused(outcome, "file: line 1 is longer than the limit");
    assert_refused(read("1,".repeat(limits::COLUMNS + 1)), "more columns than");
    let classes = |count| (0..count).map(|c| format!("{c} 1:1\n")).collect::<String>();
    assert!(read(classes(limits::CLASSES)).is_ok());
    assert_refused(read(classes(limits::CLASSES + 1)), "train a regression");
    assert_refused(read(classes(100_000)), "train a regression");
}
