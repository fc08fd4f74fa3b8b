//! Tables as people and programs save them.

use rand::RngExt;
use smo::formats::{DataFormat, Labels, ReadOptions, Source, read_dataset};
use smo::{Control, Error};

use crate::support::*;

const VALUES: [f64; 6] = [1.5, -2.0, 3.0, 4.25, 5.0, 1234.0];

#[test]
fn every_way_to_save_a_table_gives_its_values() {
    for text in [
        "1.5,-2,a\n3,4.25,b\n5,1234,a",
        "1.5,-2,a\r3,4.25,b\r5,1234,a\r",
        "x,y,z\r\n1.5,-2,a\n\n3,4.25,b\r\n,,\n5,1234,a\n,,\n",
        " 1.5 , -2 , a \n 3, 4.25, \"b\"\n5,1234,a\u{a0}\n",
        "1.5|-2|a\n3|4.25|b\n5|1234|a\n",
        "  1.5   -2  a\n  3\t4.25 b  \n5 1234 \"a\"\n",
        "1,5 -2 a\n3 4,25 b\n5 1234 a\n",
        "1,5\t-2\ta\n3\t4,25\tb\n5\t1.234\ta\n",
        "1,500;-2,000;a\n3,000;4,250;b\n5,000;1234,000;a\n",
        "1.500;-2.000;a\n3.000;4.250;b\n5.000;1234.000;a\n",
        "sep=;\nx;y;z\n1,5;\u{2212}2;a\n3;4,25;b\n5;1.234,00;a\n",
        "\"1,5\",\"-2\",a\n3,\"4,25\",b\n5,1234,a\n",
        "1.5,-2,a\n3,4.25,b\n5,\"1,234\",a\n",
        "15e-1,-2.,a\n+3,.425E1,b\n5,\"1,234.00\",a\n",
        "Trial 4, second batch\n\nx,y,z\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "Trial,,\nRows,3,\nBy,the lab,\n,,\nx,y,z\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "\"Trial\" of 12:30\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "Bench trial 4 (second batch)\n1.5 -2 a\n3 4.25 b\n5 1234 a\n",
        "The second batch\nx y z\n1.5 -2 a\n3 4.25 b\n5 1234 a\n",
        "sizes,,kind\nx,y,z\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "# x,y,z\n1.5,-2,a\n#late entries\n3,4.25,b\n# 9,9,b\n5,1234,a\n",
        "```csv\nx,y,z\n1.5,-2,a\n3,4.25,b\n5,1234,a\n```\n",
        ",x,y,z,,\n,1.5,-2,a,,\n,3,4.25,b,,\n,5,1234,a,,\n",
        ",x,y,z\n0,1.5,-2,a\n1,3,4.25,b\n2,5,1234,a\n",
        "\"\",\"x\",\"y\",\"z\"\n\"1\",1.5,-2,\"a\"\n\"2\",3,4.25,\"b\"\n\"3\",5,1234,\"a\"\n",
        ",0,1,2\n0,1.5,-2,a\n1,3,4.25,b\n2,5,1234,a\n",
        "\"width\n(cm)\",\"say \"\"y\"\"\",z\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "400,410,class\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "x,y,\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
        "3,3\n1.5,-2,a\n3,4.25,b\n5,1234,a\n",
    ] {
        let utf16 = format!("\u{feff}{text}");
        let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.into(), gzip(text), gzip(&utf16), utf16] {
            let source = Source::new("file", Trickle(&bytes));
            let slowly = read_dataset(source, &ReadOptions::default(), &Control::default());
            for data in [read(&bytes), slowly] {
                let data = data.unwrap_or_else(|error| panic!("{text:?}: {error}"));
                assert_eq!(values(&data), VALUES, "{text:?}");
                assert_eq!(labels(&data), ["a", "b", "a"], "{text:?}");
            }
        }
    }
}

#[test]
fn faults_are_named_and_no_row_is_dropped() {
    for (text, cause) in [
        ("", "file: the file has no data"),
        ("\n# nothing\n", "the file has no data"),
        ("1,2\n3,4,1\n5,6,2\n", "line 1 has 2 cells, 3 expected"),
        ("3,4\n3,4,1\n5,6,2\n", "line 1 has 2 cells"),
        ("7\n3,4,1\n5,6,2\n", "line 1 has 1 cell, 3 expected"),
        ("1,2,1\n3,4,1,9\n5,6,2\n", "line 2 has 4 cells, 3 expected"),
        ("1 kg,2,1\n3,4,1\n5,6,2\n", "line 1, column 1 is not a number: \"1 kg\""),
        ("NaN,2,1\n3,4,1\n5,6,2\n", "line 1, column 1 is not a finite number"),
        ("n/a,?,a\n3,4,a\n5,6,b\n", "line 1, column 1 has no value"),
        ("#N/A,2,1\n3,4,1\n5,6,2\n", "line 1, column 1 has no value"),
        ("x,y,z\nn/a,n/a,a\n3,4,a\n5,6,b\n", "line 2, column 1 (x) has no value"),
        ("x,y,z\n(kg),(m),\n3,4,a\n5,6,b\n", "such as units"),
        ("1,2,1\n3,1e999,1\n5,6,2\n", "line 2, column 2 is not a finite number"),
        ("1,2,1\r\n\r\n3,,1\r\n5,6,2\r\n", "line 3, column 2 is empty"),
        ("1,2,1\n3,4,\n5,6,2\n", "line 2, column 3 is empty"),
        ("1,2,1\n3,4,NaN\n5,6,2\n", "line 2, column 3 has no label"),
        ("1,2,1\n3,4,#N/A\n5,6,2\n", "line 2, column 3 has no label"),
        ("x,y,z\n1,2,\n3,4,\n", "line 2, column 3 (z) is empty"),
        ("x,y,z\n1,2\n3,4\n", "line 2 has 2 cells, 3 expected"),
        ("x,y\n1,2,1\n3,4,2\n", "line 1 names 2 columns, but line 2 has 3 cells"),
        ("u,v\nred,a\nblue,b\n", "no column is left for features"),
        ("1,\"2,a\n3,4,b\n", "line 1, column 2 opens a quote"),
        ("1,2,a\n3,4,\"b\n5,6,a\n", "line 2, column 3 opens a quote"),
        ("1,2,a\n3,4,\"b\n5,6,\"a\"\n", "line 2, column 3 opens a quote"),
        ("1,2,a\n3,4,\"b\nc\"\n", "line 2, column 3 is not a label"),
        ("\"x\ny\",v,z\n1,2,a\n3,?,b\n", "line 4, column 2 (v)"),
        ("1,234\t2\ta\n3\t4\tb\n", "line 1, column 1 is ambiguous"),
        ("1.234;2;a\n3;4;b\n", "line 1, column 1 is ambiguous"),
        ("label,x,y\n1,2,3\n2,4,5\n", "column 1 (label) looks like it"),
        ("1.2.3,2,a\n3,4,b\n", "line 1, column 1 is not a number"),
        ("1;2;a\n3;--4;b\n", "line 2, column 2 is not a number"),
        ("1;2;a\n3;12,34,567;b\n", "line 2, column 2 is not a number"),
        ("0,1,2\n0.5,1.5,1\n2,3,0\n", "could be a header or data"),
        ("3,3\n1,2,1\n3,4,-1\n", "line 1 promises 3 rows, 2 found"),
        ("1,3\n1,2,1\n3,4,-1\n", "line 1 promises 1 row, 2 found"),
        ("1\n2\n3\n", "leaves none for features"),
        ("PK\x03\x04\x14\0", "save the table as CSV"),
        ("1\x00,\x002\x00", "it is not text"),
        ("svm_type c_svc\n", "it is a model file"),
        ("1,2,1\n3,\x1b[2J,1\n5,6,2\n", "\"\\u{1b}[2J\""),
    ] {
        assert_refused(read_with(text, &strict()), cause);
    }
    assert_refused(read(b"1,caf\xe9\n2,caf\xe8\n"), "line 1, column 2 is not UTF-8");
}

#[test]
fn first_rows_that_are_data_stay_data() {
    for (text, rows) in [
        ("1,2,rare\n3,4,a\n5,6,b\n", 3),
        ("1,2,target\n3,4,other\n5,6,target\n", 3),
        ("0,1,2\n3,4,1\n5,6,0\n", 3),
        ("0,1,2,3,4\n3,4,1,1,4\n5,6,0,1,3\n", 3),
        ("2,2\n0,2\n1,3\n", 3),
        ("True,false,a\nFALSE,1,b\n", 2),
        ("1.5\tclass 1\n2.5\tclass 2\n", 2),
        ("1,2,NA\n3,4,EU\n", 2),
    ] {
        assert_eq!(read_with(text, &strict()).unwrap().rows().len(), rows, "{text:?}");
    }
}

#[test]
fn options_settle_what_the_content_cannot() {
    let with = |header, format| ReadOptions { header, format, ..ReadOptions::default() };
    let rows = |text, options| read_with(text, &options).unwrap().rows().len();
    let counting = "0,1,2\n0.5,1.5,1\n2,3,0\n";
    assert_eq!(rows(counting, with(Some(true), DataFormat::Auto)), 2);
    assert_eq!(rows(counting, with(Some(false), DataFormat::Auto)), 3);
    let narrow = "2,2\n0.5,1\n1.5,-1\n";
    assert_eq!(rows(narrow, with(None, DataFormat::Auto)), 2);
    assert_eq!(rows(narrow, with(None, DataFormat::Table)), 3);
    assert_eq!(rows("2,2\n0.5,3\n1.5,4\n", with(None, DataFormat::Counted)), 2);
    let counted = with(None, DataFormat::Counted);
    assert_refused(read_with(counting, &counted), "line 1 is not rows,columns");
}

#[test]
fn label_and_ignored_columns_go_by_name_or_number() {
    let text = "id,Kind,x,when,y\nA1,a,1.5,2024-05-01 12:30,-2\nA2,b,3,2024-05-01 12:45,4.25\n";
    for options in [choosing("kind", &["id", "when"]), choosing("2", &["4", "1"])] {
        let data = read_with(text, &options).unwrap();
        assert_eq!(values(&data), VALUES[..4]);
        assert_eq!(labels(&data), ["a", "b"]);
        assert_eq!(data.schema().feature_names, ["x", "y"]);
        assert_eq!(data.schema().label_name.as_deref(), Some("Kind"));
    }
    let refused =
        |label, ignore, cause| assert_refused(read_with(text, &choosing(label, ignore)), cause);
    refused("sort", &[], "no column \"sort\": its header has \"id\", \"Kind\"");
    refused("6", &[], "numbered 1 to 5");
    refused("0", &[], "numbered 1 to 5");
    refused("2", &["kind"], "column 2 (Kind) is both label and ignored");
    refused("none", &[], "needs a label column");
}

#[test]
fn labels_are_classes_or_numbers() {
    let read_as = |labels, text| read_with(text, &ReadOptions { labels, ..ReadOptions::default() });
    assert_eq!(labels(&read("1,a b\n2,a\u{a0}b\n3,c\n").unwrap()), ["a b", "a b", "c"]);
    assert_eq!(values(&read("1,250;a\n2;b\n").unwrap()), [1.25, 2.0]);
    let commas = read("1,5;0,5\n2,5;1,50\n3,5;1,5\n").unwrap();
    assert_eq!(labels(&commas), ["0.5", "1.5", "1.5"]);
    assert_eq!(labels(&read("1,\u{2212}1\n2,-1\n3,+1\n").unwrap()), ["-1", "-1", "+1"]);
    assert_eq!(labels(&read_as(Labels::Numbers, "1;2,5\n3;2,5\n").unwrap()), ["2.5"; 2]);
    let worded = read_as(Labels::Numbers, "x,y\n1,2\n3,high\n");
    assert_refused(worded, "line 3, column 2 (y) is not a number");
}

#[test]
fn random_tables_read_back_to_the_bit() {
    for seed in 0..200 {
        let mut random = seeded(seed);
        let (rows, features) = (random.random_range(2..400), random.random_range(1..30));
        let (delimiter, mark) =
            [(",", "."), (";", ","), ("\t", ","), ("\t", "."), ("  ", ".")][seed as usize % 5];
        let ending = ["\n", "\r\n", "\r"][random.random_range(0..3)];
        let quote = ["", "\""][random.random_range(0..2)];
        let (mut text, mut expected) = (String::new(), Vec::new());
        if random.random() {
            (0..features).for_each(|c| text += &format!("{quote}x{c}{quote}{delimiter}"));
            text += &format!("y{ending}");
        }
        for row in 0..rows {
            for _ in 0..features {
                let value =
                    random.random_range(-1.0..1.0) * 10f64.powi(random.random_range(-20..20));
                let cell = if random.random() { format!("{value:e}") } else { value.to_string() };
                text += &format!("{quote}{}{quote}{delimiter}", cell.replace('.', mark));
                expected.push(value);
            }
            text += &format!("{}{ending}", row % 2);
        }
        let data = read(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(values(&data) == expected, "seed {seed}");
    }
}

#[test]
fn reading_an_endless_stream_can_be_cancelled() {
    let polls = std::sync::atomic::AtomicUsize::new(0);
    let cancelled = || polls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) >= 3;
    let control = Control { cancelled: Some(&cancelled), ..Control::default() };
    let source = Source::new("file", std::io::repeat(b'\n'));
    let outcome = read_dataset(source, &ReadOptions::default(), &control);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}
