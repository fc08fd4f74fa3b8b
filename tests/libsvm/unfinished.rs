//! Where LIBSVM returns a useful model for a problem with no optimum, so do we.

use std::fmt::Write;
use std::fs;

use crate::FOLDER;
use crate::common::{self, c};

#[test]
fn cross_validation_scores_well_where_a_fold_has_no_optimum() {
    let Some(train) = common::program("svm-train") else {
        return;
    };
    let folder = c::scratch("unfinished");
    let mut rows = String::new();
    for i in 0..40 {
        let (x, y) = ((1.7 * f64::from(i)).sin(), (2.9 * f64::from(i)).cos());
        let is_later = (x + y > 0.4) != (i % 9 == 0);
        writeln!(rows, "{} 1:{x:.4} 2:{y:.4}", if is_later { 1 } else { -1 }).unwrap();
    }
    fs::write(folder.join("rows"), &rows).unwrap();
    let smaller = rows.lines().filter(|row| row.starts_with('1')).count().min(20);
    let greatest_nu = format!("-s 1 -n {}", smaller as f64 / 20.0 - 1e-9);
    for options in ["-s 1 -t 0 -n 0.05", &greatest_nu, "-t 0 -c inf", "-t 0 -e 1e-30"] {
        let mut command = std::process::Command::new(&train);
        command.current_dir(&folder).env("LD_LIBRARY_PATH", &*FOLDER);
        let output = command.args(format!("{options} -q -v 7 rows").split(' ')).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let accuracy = printed.split(['=', '%']).nth(1).and_then(|text| text.trim().parse().ok());
        // All but five rows lie on their own side of a line.
        assert!(accuracy.is_some_and(|accuracy: f64| accuracy >= 70.0), "{options}: {printed}");
        let warns = String::from_utf8(output.stderr).unwrap().contains("unfinished");
        assert_eq!(warns, !options.contains("-s 1"), "{options}");
    }
}
