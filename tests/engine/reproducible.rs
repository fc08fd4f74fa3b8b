//! Threads and the cache change no byte of a model, and the vector level changes no answer.

use smo::{KernelKind, Task};

use crate::command::{Folder, Ran, SMO, assert_close, json_numbers, numbers};
use crate::problem::{KERNELS, Problem, Shape, settings};

#[test]
fn model_files_are_the_same_at_any_thread_count() {
    use {KernelKind::*, Shape::*, Task::*};
    let folder = Folder::new();
    for (task, kernel, classes, count, shape, more) in [
        (CSvc, Rbf, 2, 5000, Dense(8), ""),
        (CSvc, Linear, 2, 3000, Dense(8), "--scale standard"),
        (CSvc, Rbf, 5, 1200, Dense(6), "-b 1"),
        (CSvc, Rbf, 3, 1500, Dense(300), ""),
        (CSvc, Rbf, 3, 1200, Sparse(3000, 160), ""),
        (CSvc, Rbf, 2, 2500, Sparse(20_000, 15), ""),
        (NuSvc, Polynomial, 2, 2500, Binary(100, 10), ""),
        (OneClass, Rbf, 2, 3000, Dense(5), ""),
        (EpsilonSvr, Rbf, 30, 2500, Dense(5), ""),
        (NuSvr, Sigmoid, 30, 600, Dense(5), "-b 1"),
    ] {
        let problem = Problem::with_classes(classes, count, shape, 1);
        folder.write("data", problem.libsvm_text());
        let options = format!("{} {more}", problem.options(task, kernel));
        // The smaller cache is one that threads compete for.
        for cache in [100, 2] {
            let [first, rest @ ..] = [1, 2, 5].map(|threads| {
                let smo = |arguments: &str| {
                    Ran::of(folder.command(SMO, arguments).env("SMO_CORES", "5")).ok()
                };
                let train = format!("train {options} --threads {threads} -m {cache} data model");
                smo(&train);
                let predict = format!("predict --decision-values --threads {threads} data model");
                let values = smo(&predict);
                (std::fs::read(folder.path("model")).unwrap(), values)
            });
            assert!(rest.iter().all(|other| other.0 == first.0), "{options}");
            assert!(rest.iter().all(|other| other.1 == first.1), "{options}");
        }
    }
}

/// A level that the processor lacks runs as the best that it has.
#[test]
fn every_vector_level_agrees_with_scalar_code() {
    let folder = Folder::new();
    let shapes =
        [Shape::Dense(7), Shape::Sparse(5000, 12), Shape::Dense(131), Shape::Binary(90, 9)];
    for (i, (task, kernel, seed)) in settings(&KERNELS).into_iter().enumerate() {
        // Each kernel meets each shape.
        let problem = Problem::new(task, 331, shapes[(i + i / 4) % 4], seed);
        folder.write("data", problem.libsvm_text());
        let options = problem.options(task, kernel);
        let at = |level: &str| {
            let smo = |arguments: &str| {
                Ran::of(folder.command(SMO, arguments).env("SMO_SIMD", level)).ok()
            };
            let report = smo(&format!("train --json -e 1e-7 {options} data model"));
            let report: serde_json::Value = serde_json::from_str(&report).unwrap();
            let table = smo("predict --decision-values data model");
            let last_cells = table.lines().skip(1).filter_map(|l| l.rsplit(',').next());
            let values: Vec<f64> = last_cells.flat_map(numbers).collect();
            (json_numbers(&report["objective"]), values)
        };
        let scalar = at("scalar");
        for level in ["sse2", "sse4.2", "avx2", "avx512"] {
            let (objective, values) = at(level);
            assert_close(&objective, &scalar.0, 1e-6, (level, &options));
            assert_close(&values, &scalar.1, 1e-4, (level, &options));
        }
    }
}
