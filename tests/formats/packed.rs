//! Files packed by the `bzip2` and `xz` programs.

use std::process::Command;

use smo::formats::{ModelFormat, ReadOptions, Source, read_dataset};
use smo::{Control, Error, Model};

use crate::common::program;
use crate::support::*;

pub fn pack(packer: &str, options: &[&str], bytes: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let packed = Command::new(program(packer)?).arg("-c").args(options).arg(file.path()).output();
    Some(packed.ok().filter(|packed| packed.status.success()).unwrap().stdout)
}

#[test]
fn every_stream_is_read() {
    let text: String = (0..500).map(|row| format!("{} 1:{row}\n", row % 2)).collect();
    for packer in ["bzip2", "xz"] {
        let streams = [&text[..999], "", &text[999..]].map(|part| pack(packer, &[], part));
        let [Some(first), Some(empty), Some(last)] = streams else { continue };
        for packed in [[&first, &empty, &last], [&empty, &first, &last]] {
            let packed = packed.map(Vec::as_slice).concat();
            let source = Source::new("file", Trickle(&packed));
            let slowly = read_dataset(source, &ReadOptions::default(), &Control::default());
            for data in [read(&packed), slowly] {
                assert!(values(&data.unwrap()).into_iter().eq((0..500).map(f64::from)));
            }
        }
        for format in [ModelFormat::Smo, ModelFormat::Libsvm] {
            let bytes = random_model(1, true).to_bytes(format).unwrap();
            let model = Model::from_bytes(&pack(packer, &["-9"], &bytes).unwrap()).unwrap();
            assert_eq!(model.to_bytes(format).unwrap(), bytes);
        }
    }
}

#[test]
fn a_cut_or_damaged_file_is_never_read_as_other_rows() {
    for packer in ["bzip2", "xz"] {
        let Some(one) = pack(packer, &[], "1 1:1\n2 1:2\n".repeat(50)) else { continue };
        let (two, cause) = (one.repeat(2), format!("{packer} data is cut short or damaged"));
        for length in (6..two.len()).filter(|&length| length != one.len()) {
            assert_refused(read(&two[..length]), &cause);
        }
        for at in 0..two.len() {
            let mut damaged = two.clone();
            damaged[at] ^= 4;
            if let Ok(data) = read(damaged) {
                assert_eq!(values(&data), [1.0, 2.0].repeat(100), "{packer} {at}");
            }
        }
    }
}

#[test]
fn an_xz_dictionary_has_a_limit() {
    let Some(mut packed) = pack("xz", &["-T1"], "1 1:1\n2 1:2\n") else { return };
    // In the block's header, the code for the dictionary's size and then the checksum.
    let mut with_size = |code| {
        packed[16] = code;
        let checksum = crc32fast::hash(&packed[12..20]);
        packed[20..24].copy_from_slice(&checksum.to_le_bytes());
        read(&packed)
    };
    assert_eq!(values(&with_size(32).unwrap()), [1.0, 2.0]);
    assert!(matches!(with_size(33), Err(Error::Limit(cause)) if cause.contains("256 MiB")));
}
