//! The fuzz targets in a quick, seeded form.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use smo::formats::ModelFormat;

use crate::fuzz_checks::{self, OPTION_BYTES, sealed};
use crate::support::{gzip, random_model, seeded};

/// `bytes` with a few pieces changed, removed or put in.
fn mutated(bytes: &[u8], random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    const PIECES: [&str; 16] = [
        "\n",
        "\r",
        ",",
        ";",
        " ",
        "\t",
        "\"",
        ":",
        "#",
        "-",
        "0",
        "e9",
        "nan",
        "2147483647",
        "x",
        ".",
    ];
    let mut bytes = bytes.to_vec();
    for _ in 0..random.random_range(1..4) {
        let at = random.random_range(0..=bytes.len());
        let end = bytes.len().min(at + random.random_range(0..4));
        match random.random_range(0..3) {
            0 => bytes[at..end].fill(random.random()),
            1 => drop(bytes.drain(at..end)),
            _ => drop(bytes.splice(at..at, PIECES[random.random_range(0..PIECES.len())].bytes())),
        }
    }
    bytes
}

/// Runs `count` cases, of which some must be accepted and some refused.
fn run(count: u64, case: impl Fn(u64, &mut Xoshiro256PlusPlus) -> bool) {
    let accepted = (0..count).filter(|&seed| case(seed, &mut seeded(seed))).count();
    assert!((count / 20..count).contains(&(accepted as u64)), "{accepted} of {count}");
}

#[test]
fn data_files() {
    let files = [
        "x,y,z\n1,2.5,a\n3,4,\"b, c\"\n5,6,a\n".into(),
        "Title\n\n;x;y\n0;1,5;1\n1;1.234,5;2\n".into(),
        "3,3\n1,2,1\n3,4,-1\n5,6,1\n".into(),
        "0 1 2\n0.5 1 1\n2 3 0\n".into(),
        "1 qid:1 0:1 1:0.5 2:2 # note\n-1 0:2 2:1 1:3\n".into(),
        gzip("1,2,a\n3,4,b\n"),
    ];
    run(30_000, |seed, random| {
        let mut option = || u8::from(random.random_bool(0.2)) * random.random::<u8>();
        let options = [(); OPTION_BYTES].map(|()| option());
        let file = mutated(&files[seed as usize % files.len()], random);
        fuzz_checks::data_file(&[&options[..], &file].concat())
    });
}

#[test]
fn our_model_files() {
    run(10_000, |seed, random| {
        let file = random_model(seed, seed % 2 == 0).to_bytes(ModelFormat::Smo).unwrap();
        fuzz_checks::model_file(&sealed(&mutated(&file[20..file.len() - 4], random)))
    });
}

#[test]
fn libsvm_model_files() {
    run(10_000, |seed, random| {
        let file = random_model(seed, true).to_bytes(ModelFormat::Libsvm).unwrap();
        fuzz_checks::model_file(&mutated(&file, random))
    });
}
