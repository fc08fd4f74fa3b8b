//! The linear kernel's own methods: coordinate descent on wide rows, and Newton's on tall ones.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;
use smo::formats::ModelFormat;
use smo::{Control, Dataset, Error, KernelKind, Model, Params, Rows, Scale, Task};

use crate::conditions::{assert_optimal, assert_trains_to_optimum};
use crate::problem::{Problem, Shape, generator};

/// So many rows of such a shape, which are enough for the linear methods.
type Size = (usize, Shape);

const TALL: Size = (8200, Shape::Dense(9));
const SPARSE: Size = (1200, Shape::Sparse(20_000, 15));
const WIDE: Size = (1200, Shape::Dense(70));
const SIZES: [Size; 5] =
    [TALL, SPARSE, WIDE, (40_000, Shape::Binary(40, 7)), (8200, Shape::Sparse(200, 8))];

/// A problem whose rows are about 1 long at C = 1, as those of texts and embeddings are.
fn problem(task: Task, (count, shape): Size, seed: u64) -> (Problem, Params) {
    let problem = Problem::new(task, count, shape, seed);
    let squares: f64 = problem.rows.iter().flatten().map(|(_, value)| value * value).sum();
    let c = count as f64 / squares;
    (problem, Params { task, kernel: KernelKind::Linear, c, ..Params::default() })
}

fn each_problem(sizes: &[Size], mut check: impl FnMut(Problem, Params)) {
    for (seed, &size) in (1..).zip(sizes) {
        for task in [Task::CSvc, Task::EpsilonSvr] {
            let (problem, params) = problem(task, size, seed);
            check(problem, params);
        }
    }
}

fn steps(model: &Model) -> u64 {
    model.steps().unwrap().iter().sum()
}

#[test]
fn random_settings_and_weights_end_in_the_optimum() {
    let mut random = generator(3);
    each_problem(&SIZES.repeat(2), |mut problem, params| {
        problem.weights.fill_with(|| 10f64.powf(random.random_range(-1.0..1.0)));
        problem.weights[3] = 0.0;
        let params = Params {
            c: params.c * 10f64.powf(random.random_range(-4.0..1.5)),
            tube: [0.0, 0.1, 0.5, 10.0][random.random_range(0..4)],
            tolerance: [1e-2, 1e-3, 1e-8][random.random_range(0..3)],
            shrinking: random.random(),
            ..params
        };
        assert_trains_to_optimum(&problem, &params);
    });
}

#[test]
fn unscaled_and_shifted_features_and_a_huge_cost_end_in_the_optimum() {
    each_problem(&[TALL, (8200, Shape::Dense(25))], |problem, params| {
        let unscaled = problem.mapped(|column, value| value * 10f64.powi(column as i32 % 5 - 2));
        assert_trains_to_optimum(&unscaled, &params);
        assert_trains_to_optimum(&problem.mapped(|_, value| value + 1e3), &params);
        assert_trains_to_optimum(&problem, &Params { c: 1e4, ..params });
    });
}

/// With tall rows the optimum is then w = 0, with every row of the larger class on the margin.
#[test]
fn a_smaller_class_that_the_features_say_nothing_of() {
    for size in [(17_000, TALL.1), (2000, SPARSE.1), (2000, WIDE.1)] {
        let (mut problem, params) = problem(Task::CSvc, size, 5);
        problem.targets = (0..size.0).map(|i| if i % 4 == 0 { 1.0 } else { 2.0 }).collect();
        assert_trains_to_optimum(&problem, &params);
    }
}

#[test]
fn a_hard_margin_is_found() {
    let (problem, params) = problem(Task::CSvc, SPARSE, 6);
    let model = problem.train(&Params { c: f64::INFINITY, ..params });
    for (value, target) in problem.decision_values(&model).into_iter().zip(&problem.targets) {
        assert!(value * (2.0 * target - 3.0) > 0.999, "{value} for class {target}");
    }
}

/// SMO would take a step for every two support vectors, at the very least.
#[test]
fn tall_rows_take_few_steps_however_many_they_are() {
    each_problem(&[(40_000, TALL.1)], |problem, params| {
        let model = problem.train(&params);
        let (vectors, steps) = (model.support_vectors().len(), steps(&model));
        assert!(vectors > 5000 && steps < 200, "{steps} steps for {vectors} vectors");
    });
}

#[test]
fn threads_do_not_change_the_model() {
    each_problem(&[(40_000, TALL.1), (30_000, Shape::Sparse(2000, 15))], |problem, params| {
        let data = problem.data();
        let [one, two] = [1, 2].map(|threads| {
            smo::train_with(&data, &params, &Control { threads, ..Control::default() }).unwrap()
        });
        assert!(one.parts() == two.parts(), "{params:?}");
    });
}

#[test]
fn rows_of_f32_give_the_model_of_their_values() {
    each_problem(&[TALL, WIDE], |problem, params| {
        let problem = problem.mapped(|_, value| f64::from(value as f32));
        let values = Vec::from_iter(problem.rows.iter().flatten().map(|entry| entry.1 as f32));
        let rows = Rows::dense_f32(values, problem.features).unwrap();
        let data = Dataset::new(rows, problem.targets.clone()).unwrap();
        assert!(smo::train(&data, &params).unwrap().parts() == problem.train(&params).parts());
    });
}

#[test]
fn an_earlier_model_is_a_start() {
    each_problem(&SIZES, |problem, params| {
        let (data, control) = (problem.data(), Control::default());
        let from = |earlier: &Model| smo::train_from(&data, &params, earlier, &control).unwrap();
        let model = from(
            &problem
                .select(100..problem.rows.len())
                .train(&Params { c: params.c / 2.0, ..params.clone() }),
        );
        assert_optimal(&problem, &params, &model);
        assert_eq!(steps(&from(&model)), 0, "{params:?}");
    });
}

#[test]
fn a_limit_on_steps_leaves_a_feasible_model() {
    each_problem(&SIZES, |problem, params| {
        for limit in [1, 3] {
            let params = Params { max_steps: Some(limit), ..params.clone() };
            let Err(Error::StepLimit { model }) = smo::train(&problem.data(), &params) else {
                panic!("{params:?} was not stopped");
            };
            let coefficients = &model.parts().decisions[0].coefficients;
            assert!(steps(&model) <= limit);
            assert!(coefficients.iter().all(|beta| beta.abs() <= params.c));
            assert!(coefficients.iter().sum::<f64>().abs() < 1e-9);
        }
    });
}

#[test]
fn progress_rises_and_any_poll_can_cancel() {
    each_problem(&[TALL, SPARSE], |problem, params| {
        let (data, shares) = (problem.data(), Mutex::new(Vec::new()));
        let cancelled_at = |chosen: usize| {
            let polls = AtomicUsize::new(0);
            let control = Control {
                threads: 1,
                progress: Some(&|share| shares.lock().unwrap().push(share)),
                cancelled: Some(&|| polls.fetch_add(1, Ordering::Relaxed) == chosen),
            };
            (smo::train_with(&data, &params, &control), polls.into_inner())
        };
        let polls = cancelled_at(usize::MAX).1;
        let seen = shares.lock().unwrap().clone();
        assert!(
            seen.is_sorted() && seen.iter().any(|share| (0.2..0.8).contains(share)),
            "{seen:?}"
        );
        assert!(polls > 10);
        for chosen in (0..polls).step_by(polls / 10) {
            assert!(matches!(cancelled_at(chosen).0, Err(Error::Cancelled)), "poll {chosen}");
        }
    });
}

#[test]
fn a_file_holds_the_weights_and_predicts_the_same_bits() {
    let (sparse, params) = problem(Task::EpsilonSvr, (3000, Shape::Sparse(500, 15)), 1);
    let classes = Problem::with_classes(3, 3000, Shape::Dense(12), 2);
    let scaled = Params { task: Task::CSvc, scale: Scale::Standard, ..params.clone() };
    for (problem, params) in [(sparse, params), (classes, Params { probability: true, ..scaled })] {
        let file_of = |model: &Model| {
            let mut file = Vec::new();
            model.write(&mut file, "file", ModelFormat::Smo).map(|()| file).unwrap()
        };
        let model = problem.train(&params);
        let (file, whole) = (file_of(&model), model.to_bytes(ModelFormat::Smo).unwrap());
        assert!(10 * file.len() < whole.len(), "{} and {}", file.len(), whole.len());
        assert!(Model::from_bytes(&whole).unwrap().parts() == model.parts());

        let loaded = Model::from_bytes(&file).unwrap().clone();
        assert!(loaded.holds_only_weights() && !model.holds_only_weights());
        assert_eq!(loaded.support_vector_count(), model.support_vectors().len());
        assert_eq!(loaded.support_vector_counts(), model.support_vector_counts());
        assert_eq!(problem.decision_values(&loaded), problem.decision_values(&model));
        assert_eq!(loaded.hyperplanes(), model.hyperplanes());
        assert_eq!(loaded.parts().calibration, model.parts().calibration);
        assert_eq!(file_of(&loaded.with_parts(loaded.parts().clone()).unwrap()), file);
        smo::train_from(&problem.data(), &params, &loaded, &Control::default()).unwrap();
    }
}
