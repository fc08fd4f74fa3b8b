//! Debian's unmodified clients, run once with their own library and once with ours.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::{self, c};
use crate::{FOLDER, assert_agree, ours};

const OPTIONS: [&str; 14] = [
    "-s 0",
    "-s 0 -t 0 -h 0",
    "-s 0 -t 1 -d 2 -r 1",
    "-s 0 -t 3 -g 0.05",
    "-s 0 -b 1",
    "-s 0 -c 2 -w5 3 -w-1 0.5",
    "-s 1 -n 0.4",
    "-s 1 -n 0.4 -b 1",
    "-s 2 -n 0.2",
    "-s 3 -p 0.5",
    "-s 3 -t 0",
    "-s 3 -b 1",
    "-s 4",
    "-s 4 -b 1",
];

/// A folder with `train.txt` and `test.txt`: three overlapping classes, with some zeros left out.
fn folder_with_data(name: &str) -> PathBuf {
    let folder = c::scratch(name);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (file, rows) in [("train.txt", 150), ("test.txt", 60)] {
        let mut text = String::new();
        for _ in 0..rows {
            let class = random.random_range(0..3);
            write!(text, "{}", [5, -1, 2][class]).unwrap();
            for column in 0..6 {
                let value = random.random_range(-1.0..1.0) + f64::from(column == class);
                if random.random_bool(0.9) {
                    write!(text, " {}:{value:.4}", column + 1).unwrap();
                }
            }
            text.push('\n');
        }
        fs::write(folder.join(file), text).unwrap();
    }
    folder
}

fn client(program: &Path, folder: &Path, with_ours: bool) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH");
    if with_ours {
        command.env("LD_LIBRARY_PATH", &*FOLDER);
    }
    command
}

/// Leaves out the lines that count the solver's steps.
fn without_steps(printed: &str) -> String {
    let steps = |line: &str| line.contains("#iter") || line.chars().all(|c| ".*".contains(c));
    Vec::from_iter(printed.lines().filter(|line| !steps(line))).join("\n")
}

#[test]
fn svm_train_and_svm_predict_give_their_usual_results() {
    let (Some(train), Some(predict)) =
        (common::program("svm-train"), common::program("svm-predict"))
    else {
        return;
    };
    let folder = folder_with_data("tools");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    for options in OPTIONS {
        let train = |with_ours, rest: &str| {
            let arguments = format!("{options} -e 1e-6 {rest}");
            c::run(client(&train, &folder, with_ours).args(arguments.split(' ')))
        };
        let predict = |with_ours, model| {
            let b = if options.contains("-b 1") { "1" } else { "0" };
            let arguments = ["-b", b, "test.txt", model, "out.txt"];
            c::run(client(&predict, &folder, with_ours).args(arguments)) + &read("out.txt")
        };
        let printed = [(true, "train.txt ours"), (false, "train.txt theirs")]
            .map(|(with_ours, files)| without_steps(&train(with_ours, files)));
        assert_agree(&printed[0], &printed[1], options);
        assert_agree(&read("ours"), &read("theirs"), options);
        let expected = predict(false, "theirs");
        for (with_ours, model) in [(true, "ours"), (false, "ours"), (true, "theirs")] {
            assert_agree(&predict(with_ours, model), &expected, options);
        }
        let validated = [true, false].map(|with_ours| train(with_ours, "-q -v 4 train.txt"));
        assert_agree(&validated[0], &validated[1], options);
    }
}

/// This also shows that the variable does redirect the client, since LIBSVM would train.
#[test]
fn svm_train_fails_with_the_cause_and_keeps_the_old_model() {
    let Some(train) = common::program("svm-train") else {
        return;
    };
    let folder = c::scratch("failure");
    fs::write(folder.join("rows"), "1 1:1\n-1 1:nan\n").unwrap();
    fs::write(folder.join("model"), "old").unwrap();
    let mut preloaded = client(&train, &folder, false);
    preloaded.env("LD_PRELOAD", ours(3));
    for mut command in [client(&train, &folder, true), preloaded] {
        let output = command.args(["rows", "model"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.starts_with("svm_train: row 1 has"), "{errors}");
        assert_eq!(fs::read(folder.join("model")).unwrap(), b"old");
    }
}

#[test]
fn python_gives_its_usual_results() {
    if !Path::new("/usr/lib/python3/dist-packages/svmutil.py").exists() {
        return common::skip("python3-libsvm");
    }
    let folder = folder_with_data("python");
    let [found, expected] = [true, false].map(|with_ours| {
        let mut python = client(Path::new("/usr/bin/python3"), &folder, with_ours);
        let printed = c::run(python.arg(c::source("tests/libsvm/client.py")).args(OPTIONS));
        let (library, results) = printed.split_once('\n').unwrap();
        assert_eq!(Path::new(library) == ours(3), with_ours, "{library}");
        results.to_owned()
    });
    assert_agree(&found, &expected, "python");
}

#[test]
fn perl_gives_its_usual_results() {
    let found = Command::new("perl")
        .args(["-MAlgorithm::SVM", "-e1"])
        .env_remove("LD_LIBRARY_PATH")
        .output();
    if !found.is_ok_and(|output| output.status.success()) {
        return common::skip("libalgorithm-svm-perl");
    }
    let folder = folder_with_data("perl");
    let [found, expected] = [true, false].map(|with_ours| {
        let printed = c::run(
            client(Path::new("perl"), &folder, with_ours).arg(c::source("tests/libsvm/client.pl")),
        );
        assert_eq!(printed.contains(&format!("library {}", ours(3).display())), with_ours);
        Vec::from_iter(printed.lines().filter(|line| line.starts_with("labels"))).join("\n")
    });
    assert_agree(&found, &expected, "perl");
}

#[test]
fn a_model_is_saved_into_the_file_that_the_caller_holds() {
    let Some(train) = common::program("svm-train") else {
        return;
    };
    let folder = folder_with_data("held");
    let save = |name| c::run(client(&train, &folder, true).args(["train.txt", name]));
    save("new");
    for old in [0, 1 << 20] {
        fs::write(folder.join("held"), "x".repeat(old)).unwrap();
        let held = fs::File::open(folder.join("held")).unwrap();
        save("held");
        let [found, expected] =
            [std::io::read_to_string(held), fs::read_to_string(folder.join("new"))];
        assert!(found.unwrap() == expected.unwrap());
    }
}
