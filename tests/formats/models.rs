//! Our model file.

use smo::formats::{ModelFormat, Source};
use smo::{Error, Model};

use crate::support::*;

fn bytes_of(seed: u64) -> Vec<u8> {
    random_model(seed, false).to_bytes(ModelFormat::Smo).unwrap()
}

#[test]
fn a_model_comes_back_to_the_bit() {
    for seed in 0..200 {
        let model = random_model(seed, seed >= 150);
        let bytes = model.to_bytes(ModelFormat::Smo).unwrap();
        let slowly = Model::read(Source::new("file", Trickle(&bytes)));
        for back in [Model::from_bytes(&bytes), Model::from_bytes(&gzip(&bytes)), slowly] {
            let back = back.unwrap();
            // Printed numbers differ wherever bits do, as for 0 and -0.
            assert_eq!(format!("{back:?}"), format!("{model:?}"));
            assert_eq!(back.to_bytes(ModelFormat::Smo).unwrap(), bytes);
        }
    }
}

#[test]
fn a_cut_file_is_refused() {
    let bytes = bytes_of(0);
    assert_refused(Model::from_bytes(&[]), "the file is empty");
    for length in 1..bytes.len() {
        assert_refused(Model::from_bytes(&bytes[..length]), "cut short");
    }
}

#[test]
fn any_flipped_bit_is_refused() {
    let bytes = bytes_of(1);
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let outcome = Model::from_bytes(&damaged);
        assert!(matches!(outcome, Err(Error::Model(_))), "bit {bit}");
        if bit / 8 >= 20 {
            assert_refused(outcome, "damaged: its checksum does not match");
        }
    }
}

#[test]
fn newer_longer_and_foreign_files_are_named() {
    let bytes = bytes_of(2);
    let with_line = |line: &str| [line.as_bytes(), &bytes[12..]].concat();
    assert_refused(
        Model::from_bytes(&with_line("smo model 4\n")),
        "version 4 of the model format, which is newer",
    );
    assert_refused(Model::from_bytes(&with_line("smo model 1\r\n")), "line ends were converted");
    assert_refused(Model::from_bytes(&[&bytes[..], b"\n"].concat()), "it goes on after");
    assert_refused(Model::from_bytes(b"1,2,a\n3,4,b\n"), "it is not a model file");
}

#[test]
fn lying_counts_under_a_true_checksum_take_no_memory() {
    let bytes = bytes_of(5);
    let body = &bytes[20..bytes.len() - 4];
    assert_eq!(crate::fuzz_checks::sealed(body), bytes);
    let mut refused = 0;
    for at in 0..body.len() - 8 {
        let mut lying = body.to_vec();
        lying[at..at + 8].copy_from_slice(&(1u64 << 60).to_le_bytes());
        refused += usize::from(Model::from_bytes(&crate::fuzz_checks::sealed(&lying)).is_err());
    }
    assert!(refused > 100);
}
