//! `smo` beside LIBSVM's own `svm-train` and `svm-predict`, given the same options.

use std::fmt::Write;

use smo::{Kernel, KernelKind, Task};

use crate::command::{Folder, Ran, assert_close, json_numbers, numbers};
use crate::common::program;
use crate::conditions::kernel;
use crate::problem::{KERNELS, Problem, Shape, settings};

/// svm-train orders classes as it meets them, so sort the 200 training rows by label.
fn in_our_order(problem: &Problem) -> Problem {
    let mut order: Vec<usize> = (0..400).collect();
    order[..200].sort_by(|&i, &j| problem.targets[i].total_cmp(&problem.targets[j]));
    problem.select(order)
}

/// A folder with `train` and `test` in it, or `None` without LIBSVM.
fn folder_with(problem: &Problem) -> Option<Folder> {
    program("svm-train").and(program("svm-predict"))?;
    let problem = in_our_order(problem);
    let folder = Folder::new();
    folder.write("train", problem.select(0..200).libsvm_text());
    folder.write("test", problem.select(200..400).libsvm_text());
    Some(folder)
}

fn peer(folder: &Folder, program: &str, arguments: &str) -> String {
    Ran::of(&mut folder.command(program, arguments)).ok()
}

/// The numbers on one line of a model file's header.
fn header(model: &str, key: &str) -> Vec<f64> {
    numbers(model.lines().find_map(|l| l.strip_prefix(key)).unwrap())
}

/// Trains with both, and predicts with each program from each model.
fn compare(folder: &Folder, options: &str) {
    let options = format!("{options} -e 0.00001");
    let log = peer(folder, "svm-train", &format!("{options} train theirs"));
    let report = folder.json(&format!("train {options} --format libsvm train ours"));

    let minimised = log.lines().filter_map(|line| line.strip_prefix("obj = "));
    let minimised = minimised.map(|rest| numbers(rest.split_once(',').unwrap().0)[0]);
    let objective = json_numbers(&report["objective"]);
    assert_close(&objective, &[-minimised.sum::<f64>()], 2e-4, &options);
    let [ours, theirs] = ["ours", "theirs"].map(|name| header(&folder.read(name), "rho "));
    assert_close(&ours, &theirs, 5e-3, ("b", &options));

    let [ours, theirs] = ["ours", "theirs"].map(|model| {
        peer(folder, "svm-predict", &format!("test {model} by-them"));
        folder.smo(&format!("predict test {model} by-us")).ok();
        let [by_us, by_them] = ["by-us", "by-them"].map(|name| numbers(&folder.read(name)));
        assert_close(&by_us, &by_them, 1e-5, (model, &options));
        by_them
    });
    // Within the tolerance, a row on a boundary can fall either way.
    let differing = (ours.iter().zip(&theirs)).filter(|(a, b)| (*a - *b).abs() > 0.01);
    assert!(differing.count() <= 1, "{options}");
}

fn problem(task: Task, shape: Shape, seed: u64) -> Problem {
    match task.is_classification() {
        true => Problem::with_classes(2 + seed as usize % 2, 400, shape, seed),
        false => Problem::new(task, 400, shape, seed),
    }
}

fn every_task_and_kernel(shape: Shape) {
    for (task, kernel, seed) in settings(&KERNELS) {
        let problem = problem(task, shape, seed);
        let Some(folder) = folder_with(&problem) else {
            return;
        };
        // If nu comes to a whole number of rows, every row can be at a bound, and b is not unique.
        compare(&folder, &(problem.options(task, kernel) + " -n 0.713"));
    }
}

#[test]
fn dense_rows() {
    every_task_and_kernel(Shape::Dense(6));
}

#[test]
fn sparse_rows() {
    every_task_and_kernel(Shape::Sparse(80, 10));
}

#[test]
fn defaults_and_every_option() {
    let problem = Problem::with_classes(3, 400, Shape::Dense(5), 1);
    let Some(folder) = folder_with(&problem) else {
        return;
    };
    for options in [
        "",
        "-g 0 -h 0 -m 1",
        "-t 1",
        "-t 1 -d 2 -r 0.5",
        "-w1 3 -w3 0.25 -c 9 -c 4",
        "-s 1",
        "-s 2",
        "-s 3",
        "-s 3 -p 0.4",
        "-s 4",
    ] {
        compare(&folder, options);
    }
}

#[test]
fn precomputed_kernels() {
    for (task, _, seed) in settings(&[KernelKind::Precomputed]) {
        let problem = in_our_order(&problem(task, Shape::Dense(4), seed));
        let Some(folder) = folder_with(&problem) else {
            return;
        };
        for (name, ids) in [("train", 0..200), ("test", 200..400)] {
            let mut text = String::new();
            for i in ids {
                write!(text, "{} 0:{}", problem.targets[i], i + 1).unwrap();
                for (row, j) in problem.rows[..200].iter().zip(1..) {
                    let value = kernel(Kernel::Rbf { gamma: 0.5 }, &problem.rows[i], row);
                    write!(text, " {j}:{value}").unwrap();
                }
                text.push('\n');
            }
            folder.write(name, text);
        }
        compare(&folder, &problem.options(task, KernelKind::Precomputed));
    }
}

#[test]
fn each_reads_the_others_probabilities() {
    for classes in [2, 4] {
        let problem = Problem::with_classes(classes, 400, Shape::Dense(3), 2);
        let Some(folder) = folder_with(&problem) else {
            return;
        };
        peer(&folder, "svm-train", "-b 1 train theirs");
        folder.smo("train -b 1 --format libsvm train ours").ok();
        let [ours, theirs] = ["ours", "theirs"].map(|model| {
            peer(&folder, "svm-predict", &format!("-b 1 test {model} by-them"));
            folder.smo(&format!("predict -b 1 test {model} by-us")).ok();
            let [by_us, by_them] = ["by-us", "by-them"].map(|name| {
                let all = numbers(folder.read(name).split_once('\n').unwrap().1);
                let rows = all.chunks(classes + 1);
                rows.flat_map(|row| &row[1..]).copied().collect::<Vec<_>>()
            });
            // Each stops coupling the pairs at a tolerance of its own.
            assert_close(&by_us, &by_them, 0.005, model);
            by_them
        });
        // The two calibrate on different folds.
        assert_close(&ours, &theirs, 0.12, classes);
    }
}
