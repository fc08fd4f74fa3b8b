//! Files under a sweep of caps on memory: a C host gets a status, and is never ended.
#![cfg(target_os = "linux")]

use std::fs;

use smo::Model;
use smo::formats::ModelFormat;

use crate::common::c;
use crate::packed::pack;
use crate::support::gzip;

fn joined(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// A classifier with one support vector in each of many classes.
fn many_classes(classes: usize) -> String {
    format!(
        "svm_type c_svc\nkernel_type linear\nnr_class {classes}\ntotal_sv {classes}\n\
         rho{}\nlabel{}\nnr_sv{}\nSV\n{}",
        " 1".repeat(classes * (classes - 1) / 2),
        joined(classes, |class| format!(" {class}")),
        " 1".repeat(classes),
        ("1 ".repeat(classes - 1) + "1:1\n").repeat(classes),
    )
}

#[test]
fn lack_of_memory_is_a_status() {
    let folder = c::scratch("capped");
    let library = c::linking(&c::library_folder().join("libsmo.so"));
    let program = c::compile("tests/formats/capped.c", &folder, &library);
    let sweep = |job: &str, name: &str, bytes: &[u8]| {
        fs::write(folder.join(name), bytes).unwrap();
        let mut spare = 256;
        loop {
            match &*c::run(c::command(&program).args([job, name, &spare.to_string()])) {
                "no memory\n" if spare < 1 << 20 => spare += 256.max(spare / 6),
                outcome => break assert_eq!(outcome, "done\n", "{job} {name} {spare}"),
            }
        }
    };
    let tall = joined(200_000, |row| format!("{},{}\n", row % 7, row % 2));
    let wide = joined(60_000, |column| format!("x{column},"))
        + "y\n"
        + &joined(3, |row| format!("{}{row}\n", "1,".repeat(60_000)));
    let wordy = joined(1_500, |row| format!("1,{}{row}\n", "a".repeat(3_000)));
    let sparse = joined(100_000, |row| format!("{} 9:1 3:2 7:1\n", row % 2));
    for (name, text) in [("tall", &tall), ("wide", &wide), ("wordy", &wordy), ("sparse", &sparse)] {
        sweep("read", name, text.as_bytes());
    }
    sweep("read", "hashed", format!("# {wide}").as_bytes());
    sweep("read", "gzip", &gzip(&sparse));
    for packer in ["bzip2", "xz"] {
        if let Some(packed) = pack(packer, &[], &tall) {
            sweep("read", packer, &packed);
        }
    }
    let long = "svm_type nu_svr\nkernel_type linear\ntotal_sv 200000\nrho 0\nSV\n".to_owned()
        + &"1 1:1 2:2\n".repeat(200_000);
    for (name, text) in [("classes", many_classes(400)), ("long", long)] {
        let ours = Model::from_bytes(text.as_bytes()).unwrap().to_bytes(ModelFormat::Smo).unwrap();
        sweep("load", name, text.as_bytes());
        sweep("load", name, &ours);
        sweep("save", name, &ours);
    }
}
