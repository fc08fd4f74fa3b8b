//! Hard margins, and a nu that leaves none.

use smo::{Control, Error, Grid, KernelKind, Params, Task};

use crate::command::{Folder, assert_close};
use crate::conditions::assert_trains_to_optimum;
use crate::problem::{CONVEX, Problem, Shape};

fn hard(kernel: KernelKind) -> Params {
    Params { kernel, c: f64::INFINITY, ..Params::default() }
}

/// Two classes, on either side of an empty band from x = 0.15 to x = 0.25.
fn separable(count: usize) -> Problem {
    let mut problem = Problem::new(Task::CSvc, count, Shape::Dense(3), 1);
    problem.targets = problem.rows.iter().map(|row| 1.0 + f64::from(row[0].1 > 0.2)).collect();
    problem.select((0..count).filter(|&i| (problem.rows[i][0].1 - 0.2).abs() > 0.05))
}

#[test]
fn an_infinite_cost_gives_the_textbook_plane() {
    let folder = Folder::new();
    folder.write("rows.csv", "0,0,a\n1,1,a\n-3,2,a\n2,2,b\n5,1,b\n");
    let report = folder.json("train -t 0 -c inf -e 1e-9 rows.csv model");
    let found = ["weights", "b", "cost"].map(|key| crate::command::json_numbers(&report[key]));
    assert_close(&found.concat(), &[1.0, 1.0, 3.0, 1.0], 1e-8, "w, b and the least C");
}

#[test]
fn hard_margins_are_optimal_at_any_scale() {
    for (kernel, scale) in CONVEX.into_iter().flat_map(|k| [1.0, 1e-5, 1e5].map(|s| (k, s))) {
        let problem = separable(400).mapped(|_, value| value * scale);
        let params = Params { c: f64::INFINITY, ..problem.params(Task::CSvc, kernel) };
        assert_trains_to_optimum(&problem, &params);
    }
    let noisy = Problem::new(Task::EpsilonSvr, 60, Shape::Dense(5), 2);
    assert_trains_to_optimum(&noisy, &Params { task: Task::EpsilonSvr, ..hard(KernelKind::Rbf) });
}

#[test]
fn classes_that_overlap_have_no_hard_margin() {
    let mut repeated = separable(100).select([0, 0, 1, 2, 3, 4, 5, 6, 7]);
    repeated.targets[0] = 3.0 - repeated.targets[1];
    let noisy = Problem::new(Task::CSvc, 1000, Shape::Dense(3), 3);
    for (problem, kernel) in [(repeated, KernelKind::Rbf), (noisy, KernelKind::Linear)] {
        let error = smo::train(&problem.data(), &hard(kernel)).unwrap_err();
        assert!(matches!(&error, Error::Data(cause) if cause.contains("classes 1 and 2 overlap")));
    }
}

#[test]
fn tuning_can_try_an_infinite_cost() {
    let grid = Grid { c: vec![1e-4, f64::INFINITY], ..Grid::default() };
    let params = Params { kernel: KernelKind::Linear, ..Params::default() };
    let tuned = smo::tune(&separable(200).data(), &params, &grid, 5, &Control::default()).unwrap();
    assert!(tuned.params.c == f64::INFINITY && tuned.score > 0.98);
}

#[test]
fn too_small_a_nu_is_raised_to_about_the_least_that_has_a_margin() {
    let problem = Problem::new(Task::CSvc, 500, Shape::Dense(2), 4);
    let params = Params { task: Task::NuSvc, kernel: KernelKind::Linear, ..Params::default() };
    let model = assert_trains_to_optimum(&problem, &Params { nu: 0.05, ..params.clone() });
    // The least nu is the limit of C-SVC's as C grows.
    let limit = problem.train(&Params { task: Task::CSvc, c: 1e7, ..params });
    let total: f64 = limit.parts().decisions[0].coefficients.iter().map(|c| c.abs()).sum();
    assert_close(&[model.parts().summary.unwrap().nu], &[total / 1e7 / 500.0], 1e-3, "nu");
    assert_close(&problem.decision_values(&model), &problem.decision_values(&limit), 0.01, "f");
}

#[test]
fn the_command_line_says_that_it_raised_nu() {
    let folder = Folder::new();
    folder.write("rows", Problem::with_classes(3, 300, Shape::Dense(2), 5).libsvm_text());
    let ran = folder.smo("train -s 1 -n 0.01 -b 1 rows model");
    assert!(ran.err.contains("nu = 0.01") && ran.err.contains("raised"), "{ran:?}");
    assert!(folder.json("inspect model")["nu"].as_f64().unwrap() > 0.1);
    assert!(!folder.smo("train -s 1 -n 0.9 rows model").err.contains("raised"));
}

#[test]
fn a_fold_keeps_to_the_greatest_nu_that_it_can_meet() {
    let problem = separable(200);
    let of_class = |label| Vec::from_iter((0..150).filter(|&i| problem.targets[i] == label));
    let problem = problem.select([&of_class(2.0)[..7], &of_class(1.0)].concat());
    let nu = 14.0 / problem.rows.len() as f64;
    let params = Params { task: Task::NuSvc, nu, ..Params::default() };
    let validation = smo::cross_validate(&problem.data(), &params, 5, &Control::default()).unwrap();
    assert!(validation.score > 0.7);
    let error = smo::train(&problem.data(), &Params { nu: 1.1 * nu, ..params }).unwrap_err();
    assert!(error.to_string().contains("infeasible"), "{error}");
}

#[test]
fn nu_svr_reports_the_tube_that_it_found() {
    let problem = Problem::new(Task::NuSvr, 300, Shape::Dense(2), 6);
    let params = problem.params(Task::NuSvr, KernelKind::Rbf);
    let model = problem.train(&params);
    let tube = model.parts().summary.unwrap().tube;
    let same = problem.train(&Params { task: Task::EpsilonSvr, tube, ..params });
    assert!(tube > 0.2);
    assert_close(&problem.decision_values(&same), &problem.decision_values(&model), 0.005, tube);
}

#[test]
fn nu_svc_reports_the_gap_of_its_own_decision_values_at_any_scale() {
    for scale in [1e-3, 1.0, 1e3, 1e6] {
        let problem = separable(150).mapped(|_, value| value * scale);
        let params = Params { task: Task::NuSvc, kernel: KernelKind::Linear, ..Params::default() };
        assert_trains_to_optimum(&problem, &params);
    }
}
