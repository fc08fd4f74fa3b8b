//! `smo export`: the header compiles strictly and predicts as `smo predict` does.

use std::fmt::Write;

use crate::command::{Folder, Ran, SMO, assert_close, numbers};
use crate::common::program;
use crate::{cells, folder};

const STRICT: &str = "-Wall -Wextra -Wconversion -Wshadow -Werror -pedantic -trigraphs";

/// Reads rows of numbers, and prints for each its prediction and its decision values.
const PREDICTOR: &str = r#"
#include <stdio.h>
#include "model.h"
int main(void) {
    double x[MODEL_FEATURES], values[MODEL_DECISIONS];
    for (;;) {
        for (int j = 0; j < MODEL_FEATURES; j++)
            if (scanf("%lf", &x[j]) != 1) return 0;
#if MODEL_CLASSES
        printf("%s", model_predict_label(x));
#else
        printf("%.17g", (double)model_predict(x));
#endif
        model_decision_values(x, values);
        for (int d = 0; d < MODEL_DECISIONS; d++) printf(",%.17g", values[d]);
        printf("\n");
    }
}
"#;

/// What `source` prints, given the file `rows`.
fn compile_and_run(folder: &Folder, source: &str) -> String {
    folder.write("main.c", source);
    Ran::of(&mut folder.command("cc", &format!("-std=c99 {STRICT} main.c -o main -lm"))).ok();
    let mut command = folder.command(folder.path("main"), "");
    if let Ok(rows) = std::fs::File::open(folder.path("rows")) {
        command.stdin(rows);
    }
    Ran::of(&mut command).ok()
}

/// Trains, and compares C on the file `rows` with `smo predict` on the same rows in `test`.
fn compare(folder: &Folder, training: &str, test: &str) {
    folder.smo(&format!("train {training} model")).ok();
    folder.write("model.h", folder.smo("export model").ok());
    let found = format!("header\n{}", compile_and_run(folder, PREDICTOR));
    let expected = (folder.smo(&format!("predict --decision-values {test} model"))).ok();
    let (found, expected) = (cells(&found), cells(&expected));
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        let is_label = usize::from(expected[0].parse::<f64>().is_err());
        assert_eq!(found[..is_label], expected[..is_label], "{training}");
        let [found, expected] = [found, expected].map(|row| numbers(&row[is_label..].join(",")));
        assert_close(&found, &expected, 1e-4, training);
    }
}

/// Writes the first `count` columns of the test motors as the file `rows`.
fn write_rows(folder: &Folder, count: usize) {
    let table = folder.read("motors-test.csv");
    let rows = cells(&table).into_iter().map(|r| r[..count].join(" ") + "\n");
    folder.write("rows", rows.collect::<String>());
}

#[test]
fn every_kernel_with_scaling_and_labels() {
    let Some(_) = program("cc") else { return };
    let folder = folder();
    write_rows(&folder, 4);
    for options in [
        "-t 0 --scale standard",
        "-t 1 -r -0.5 -d 3 --scale range",
        "-t 2 -c 10 --scale standard",
        "-t 2 -g 1e-5 -s 1 -n 0.3",
        "-t 3 -r -1 --scale standard",
        "-s 2 --scale standard --label none --ignore state",
    ] {
        compare(&folder, &format!("{options} motors.csv"), "motors-test.csv");
    }
}

#[test]
fn a_prepared_table_takes_its_own_columns() {
    let Some(_) = program("cc") else { return };
    let folder = folder();
    // Each category in the table, and its constant. The last two are not trained on.
    let kinds = [
        ("A+", "KIND_A_PLUS"),
        ("A-", "KIND_A_MINUS"),
        ("a b", "KIND_A_B"),
        ("a.b", "KIND_A_B_3"),
        ("a_b 2", "KIND_A_B_2"),
        ("*/ $name ??/", "KIND_NAME"),
        ("\"\"\"\n#error\\\"", "KIND_ERROR"),
        ("\u{e9}", "KIND_U00E9"),
        ("...", "KIND_X"),
        ("NA", "GAP"),
        ("new", "UNSEEN"),
    ];
    // With few zones the rows are dense, and with many they are sparse.
    for zones in [1, 40] {
        let (mut train, mut test) =
            (String::from("id,kind,x,zone,w,y\n"), String::from("kind,x,zone,w\n"));
        let mut records = String::new();
        for i in 0..200 {
            let (x, zone, w) = (100 + i * 7 % 23, 10 * (i % zones), i % 5);
            let x = if i % 9 == 0 { "NaN".into() } else { x.to_string() };
            let ((seen, _), (kind, constant)) = (kinds[i % 10], kinds[i % 11]);
            writeln!(train, "{i},{seen},{x},{zone},{w},{}", (i % 10 + w) % 3).unwrap();
            let (zone, w) = (zone + i % 2, if i % 4 == 0 { "NaN".into() } else { w.to_string() });
            writeln!(test, "{kind},{x},{zone},{w}").unwrap();
            writeln!(records, "{{MODEL_{constant}, {x}, {zone}, {w}}},").unwrap();
        }
        folder.write("train.csv", train);
        folder.write("test.csv", test);
        let print = format!(
            "#include <stdio.h>\n#include \"model.h\"\n#define NaN MODEL_GAP\n\
             int main(void) {{ const double x[200][MODEL_FEATURES] = {{{records}}};\n\
             for (int i = 0; i < 800; i++) printf(\"%g \", x[i / 4][i % 4]);\nreturn 0; }}\n"
        );
        folder.smo("train --categorical zone train.csv model").ok();
        folder.write("model.h", folder.smo("export model").ok());
        folder.write("rows", compile_and_run(&folder, &print));
        for options in ["-t 0 --scale standard", "-t 1 --scale range", "--scale standard", "-s 3"] {
            compare(&folder, &format!("{options} --categorical zone train.csv"), "test.csv");
        }
    }
}

#[test]
fn regression_even_without_support_vectors() {
    let Some(_) = program("cc") else { return };
    let folder = folder();
    write_rows(&folder, 3);
    for options in ["-s 3", "-s 4 -t 0", "-s 3 -p 100", "-s 3 -p 100 -t 0"] {
        let training = format!("{options} --scale range --label current --ignore state motors.csv");
        compare(&folder, &training, "motors-test.csv");
    }
}

#[test]
fn sparse_and_precomputed_rows() {
    let Some(_) = program("cc") else { return };
    let folder = Folder::new();
    let value = |i: usize, j: usize| match (i * 7 + j * 3) % 11 {
        0 | 1 => ((i + j) % 5) as f64 - 1.5,
        _ => 0.0,
    };
    let dot = |a: usize, b: usize| (0..30).map(|j| value(a, j) * value(b, j)).sum::<f64>();
    let write = |serial: bool, value: &dyn Fn(usize, usize) -> f64| {
        let (mut sparse, mut dense) = (String::new(), String::new());
        for i in 0..30 {
            write!(sparse, "{}", i % 3).unwrap();
            if serial {
                write!(sparse, " 0:{}", i + 1).unwrap();
            }
            for j in 0..30 {
                write!(dense, "{} ", value(i, j)).unwrap();
                if serial || value(i, j) != 0.0 {
                    write!(sparse, " {}:{}", j + 1, value(i, j)).unwrap();
                }
            }
            sparse.push('\n');
        }
        folder.write("data", sparse);
        folder.write("rows", dense);
    };
    write(false, &value);
    for options in ["-t 2", "-t 2 --scale standard", "-t 1", "-t 0"] {
        compare(&folder, &format!("{options} data"), "data");
    }
    write(true, &dot);
    compare(&folder, "-t 4 data", "data");
}

#[test]
fn names_stay_text() {
    let Some(_) = program("cc") else { return };
    let folder = Folder::new();
    let names = ["*/ #error /*", "\"}; int x; \\", "??/", "größe7 $name %s"];
    let [a, b, c, d] = names.map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
    let table =
        format!("{a},{b},{c},{d},{a}\n0,0,0,0,{a}\n5,0,0,0,{b}\n0,5,0,0,{c}\n0,0,5,0,{d}\n");
    folder.write("*data", table.replacen(&format!(",{a}\n"), ",\"// x\"\n", 1));
    folder.smo("train -t 0 *data model").ok();
    folder.smo("export model model.h").ok();
    folder.smo("export --name other model other.h").ok();
    let source = r#"
        #include <stdio.h>
        #include "model.h"
        #include "other.h"
        #include "model.h"
        int main(void) {
            double x[4][4] = {{0}, {5}, {0, 5}, {0, 0, 5}};
            for (int i = 0; i < OTHER_FEATURES; i++)
                printf("%s\n%s\n", model_feature_names[i], other_predict_label(x[i]));
            return 0;
        }
    "#;
    let expected = names.map(|name| format!("{name}\n{name}\n")).concat();
    assert_eq!(compile_and_run(&folder, &format!("{source}\n")), expected);
    let header = folder.read("model.h");
    assert_eq!(header.matches("#include").count(), 1);
    assert!(header.is_ascii() && header.contains("#include <math.h>"));
    let mut command = folder.command(SMO, "export model --name");
    Ran::of(command.arg("x; y")).refused(2, &["--name"]);
}

#[test]
fn a_model_too_wide_for_c_is_refused() {
    let folder = Folder::new();
    folder.write("wide", "-1 7:1\n1 2000000000:1\n");
    folder.smo("train wide model").ok();
    (folder.smo("export model")).refused(1, &["2000000000 features"]);
}
