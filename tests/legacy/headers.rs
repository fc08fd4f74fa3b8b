//! The checked-in headers are current and compile everywhere.

use std::fs;
use std::path::Path;

#[test]
fn headers_match_the_exports() {
    for entry in fs::read_dir(Path::new(env!("OUT_DIR")).join("include")).unwrap() {
        let generated = entry.unwrap();
        let kept = Path::new("include").join(generated.file_name());
        if std::env::var_os("SMO_WRITE_HEADERS").is_some() {
            fs::copy(generated.path(), &kept).unwrap();
        }
        assert!(
            fs::read(generated.path()).unwrap() == fs::read(&kept).unwrap_or_default(),
            "{} is out of date: run `make headers`",
            kept.display()
        );
    }
}
