//! Progress and cancellation.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use smo::{Control, Error, Grid, KernelKind, Params, Result, Task};

use crate::problem::{Problem, Shape};

/// Runs `check` on each kind of long call.
fn each_long_call(check: impl Fn(&str, &dyn Fn(&Control) -> Result<()>)) {
    let problem = Problem::new(Task::CSvc, 2500, Shape::Dense(6), 1);
    let (data, params) = (problem.data(), problem.params(Task::CSvc, KernelKind::Rbf));
    let linear = Params { kernel: KernelKind::Linear, ..params.clone() };
    let grid = Grid { c: vec![1.0, 4.0], gamma: vec![0.2], ..Grid::default() };
    check("train", &|c| smo::train_with(&data, &params, c).map(drop));
    check("linear", &|c| smo::train_with(&data, &linear, c).map(drop));
    check("validate", &|c| smo::cross_validate(&data, &params, 3, c).map(drop));
    check("tune", &|c| smo::tune(&data, &params, &grid, 2, c).map(drop));
    let wider = Problem::new(Task::CSvc, 600, Shape::Dense(20), 1).data();
    check("tune together", &|c| smo::tune(&wider, &params, &grid, 5, c).map(drop));
}

#[test]
fn a_call_stops_soon_after_it_is_cancelled() {
    each_long_call(|name, call| {
        for allowed in [0, 2] {
            let polls = AtomicUsize::new(0);
            let result = call(&Control {
                threads: 2,
                cancelled: Some(&|| polls.fetch_add(1, Ordering::Relaxed) >= allowed),
                ..Control::default()
            });
            assert!(matches!(result, Err(Error::Cancelled)), "{name}");
            assert!(polls.into_inner() < allowed + 50, "{name}");
        }
    });
}

/// Work is skipped wherever the callback is seen to be true, so it must never be lost afterwards.
#[test]
fn a_callback_that_is_true_only_once_cancels() {
    let check = |name: &str, call: &dyn Fn(&Control) -> Result<()>, trials: usize| {
        let true_at = |chosen: usize| {
            let polls = AtomicUsize::new(0);
            let once = || polls.fetch_add(1, Ordering::Relaxed) == chosen;
            let result = call(&Control { threads: 1, cancelled: Some(&once), progress: None });
            (result, polls.into_inner())
        };
        let polls = true_at(usize::MAX).1;
        for chosen in (0..polls).rev().step_by(polls.div_ceil(trials)) {
            assert!(matches!(true_at(chosen).0, Err(Error::Cancelled)), "{name}, poll {chosen}");
        }
    };
    each_long_call(|name, call| check(name, call, 5));
    // Every poll, of fits that are checked together and of one that takes Newton steps.
    let problem = Problem::new(Task::CSvc, 150, Shape::Dense(20), 1);
    let (data, params) = (problem.data(), Params::default());
    let grid = Grid { c: vec![1.0, 4.0], gamma: vec![0.2], ..Grid::default() };
    check("tune", &|c| smo::tune(&data, &params, &grid, 5, c).map(drop), 1000);
    let steep = Params { kernel: KernelKind::Linear, c: 1e4, ..params };
    check("steep", &|c| smo::train_with(&data, &steep, c).map(drop), 300);
}

#[test]
fn prediction_can_be_cancelled() {
    let problem = Problem::new(Task::CSvc, 500, Shape::Dense(6), 2);
    let model = problem.train(&Params::default());
    let control = Control { cancelled: Some(&|| true), ..Control::default() };
    let result = model.predict_with(&problem.matrix(), &control);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn progress_is_a_share_that_gets_near_the_end() {
    each_long_call(|name, call| {
        let shares = Mutex::new(Vec::new());
        let control = Control {
            progress: Some(&|share| shares.lock().unwrap().push(share)),
            ..Control::default()
        };
        call(&control).unwrap();
        let shares = shares.into_inner().unwrap();
        assert!(shares.iter().all(|s| (0.0..=1.0).contains(s)), "{name}");
        assert!(shares.iter().any(|&s| s > 0.5), "{name}: {shares:?}");
    });
}
