//! A data set or a model is never replaced by another kind of file.

use std::fs;
use std::io::Write;

use crate::predict::SIGN;
use crate::{SIDES, folder};

const WRITERS: [&str; 5] = [
    "train -q sides.csv",
    "tune -q -v 2 sides.csv",
    "predict sides.csv model",
    "plot sides.csv model",
    "export model",
];

#[test]
fn data_and_models_are_kept() {
    let folder = folder();
    folder.smo("train sides.csv model").ok();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(SIDES.as_bytes()).unwrap();
    let texts = [
        SIDES,
        "1 1:0.5\n-1 2:1\n",
        "1:0.5\n2:1\n",
        "# a b\n1.5 2\n3 4\n",
        "a 1\nb 2\nc 3\n",
        "colour;kind\nred;a\n",
        "temp\n1.5\n2.5\n",
        "Title\n\nBy us\n1,NaN,oops\n",
        "# 1,2.5,a\n# 2,3.5,b\n",
        "PK\x03\x04",
    ];
    let utf16 = format!("\u{feff}{SIDES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let data = texts.map(Vec::from).into_iter().chain([utf16, packer.finish().unwrap()]);
    let models = [SIGN.into(), fs::read(folder.path("model")).unwrap()];
    let cases =
        data.map(|bytes| (bytes, &WRITERS[..])).chain(models.map(|bytes| (bytes, &WRITERS[2..])));
    for (bytes, writers) in cases {
        folder.write("kept", &bytes);
        for writer in writers {
            folder.smo(&format!("{writer} kept")).refused(2, &["kept", "would destroy"]);
            assert_eq!(fs::read(folder.path("kept")).unwrap(), bytes);
        }
    }
    folder.write("kept", "1.5\n2.5\n");
    folder.smo("train sides.csv kept").refused(2, &["would destroy"]);
}

#[test]
fn an_earlier_output_is_written_again() {
    let folder = folder();
    folder.smo("train sides.csv model").ok();
    for (i, writer) in WRITERS.iter().enumerate() {
        for _ in 0..2 {
            folder.smo(&format!("{writer} {i}.csv")).ok();
        }
    }
    // Each model's predictions replace its own, and then those of the model before.
    for [low, top] in
        [["class 1", "class 2"], ["\"a, b\"", "c"], ["none", "2"], ["0", "1.5"], ["a", "b"]]
    {
        folder.write("data", SIDES.replace("low", low).replace("top", top));
        folder.smo("train -b 1 data model").ok();
        for options in ["", "", "--csv", "--decision-values", "-b 1", ""] {
            folder.smo(&format!("predict {options} data model out")).ok();
        }
    }
}
