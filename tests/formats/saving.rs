//! A saved file is whole or unchanged.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use smo::Model;
use smo::formats::{AtomicFile, ModelFormat};

use crate::support::*;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_new_file_gets_the_usual_permissions_and_an_old_one_keeps_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [path, usual] = ["model", "usual"].map(|name| folder.path().join(name));
    fs::write(&usual, "").unwrap();
    random_model(0, false).save(&path).unwrap();
    assert_eq!(mode(&path), mode(&usual));
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    random_model(1, false).save(&path).unwrap();
    assert_eq!(mode(&path), 0o640);
    assert_eq!(Model::load(&path).unwrap().parts(), random_model(1, false).parts());
}

#[test]
fn links_are_followed_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target, circle] = ["latest", "model", "circle"].map(|name| folder.path().join(name));
    symlink("model", &link).unwrap();
    for seed in 0..2 {
        random_model(seed, false).save(&link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(Model::load(&target).unwrap().parts(), random_model(seed, false).parts());
    }
    symlink("circle", &circle).unwrap();
    assert_refused(random_model(0, false).save(&circle), "symbolic links");
}

#[test]
fn an_unfinished_or_refused_file_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    fs::write(&path, "old").unwrap();
    let mut file = AtomicFile::create(&path).unwrap();
    file.write_all(&[1; 1 << 20]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    drop(file);
    assert_refused(random_model(0, false).save_as(&path, ModelFormat::Libsvm), "scaling");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let (folder, model) = (tempfile::tempdir().unwrap(), random_model(0, false));
    assert_refused(model.save(folder.path()), "Is a directory");
    assert_refused(model.save(folder.path().join("no/model")), "no/model: No such file");
    assert_refused(Model::load(folder.path().join("absent")), "absent: No such file");
    #[cfg(target_os = "linux")]
    assert_refused(model.save("/dev/full"), "/dev/full: No space left");
}
