//! Whole runs give the C's answer where that is right, and the optimum elsewhere.

use std::ptr::null;

use approx::assert_abs_diff_eq;
use smo::classic::{self, Fit, Settings, seeded};
use smo::ffi::legacy::{smo_legacy_fit, smo_legacy_settings, smo_legacy_train};
use smo::ffi::status::smo_status::SMO_OK;
use smo::{Control, Error};

use crate::common::shared;
use crate::module::{EDITED, LIBRARY, Module, State, Turn, edited, real_module, reference};
use crate::problems::Problem;

const T: f64 = Settings::LEGACY.tolerance;
pub const SCALES: &[f64] = &[1.0, 1.0, 1.0, 1.0, 0.1, 0.01, 1e-4, 3.0];
/// A loop of the C that has not ended after this many calls is taken to be endless.
pub const CALLS: usize = 200_000;

/// `smo_legacy_train`, drawing from `rand()` unless there is a seed.
fn train(problem: &Problem, settings: Settings, seed: Option<u64>) -> Fit {
    let Settings { c, tolerance, epsilon } = settings;
    let settings = smo_legacy_settings { c, tolerance, epsilon };
    let (mut alpha, mut weights) = (vec![9.0; problem.rows()], vec![9.0; problem.features]);
    let mut fit = smo_legacy_fit { b: 9.0, objective: 9.0, finisher_ran: 9 };
    let seed = seed.as_ref().map_or(null(), std::ptr::from_ref);
    let (alphas, w) = (alpha.as_mut_ptr(), weights.as_mut_ptr());
    let status = unsafe { smo_legacy_train(&settings, &problem.raw(), seed, alphas, w, &mut fit) };
    assert_eq!(status, SMO_OK, "{problem:?}");
    Fit { alpha, weights, b: fit.b, objective: fit.objective, finisher_ran: fit.finisher_ran == 1 }
}

/// Checks a run against `module`'s loop under the same seed, and says whether that was right.
fn compare(
    turn: &Turn,
    module: &Module,
    settings: Settings,
    problem: &Problem,
    seed: u32,
    calls: usize,
) -> bool {
    turn.srand(seed);
    let (theirs, ended) = module.own_loop(problem, settings.c, calls, |_, _| ());
    let their_next = turn.rand();
    turn.srand(seed);
    let fit = train(problem, settings, None);
    problem.assert_optimal(settings.c, settings.tolerance, &fit.alpha, fit.b);
    let right = ended && passes_own_test(module, settings, problem, &theirs);
    if ended {
        assert_eq!((fit.finisher_ran, turn.rand()), (!right, their_next), "seed {seed}");
    }
    if right {
        let bits = |alpha: &[f64], b| alpha.iter().chain([&b]).map(|v| v.to_bits()).collect();
        let ours: Vec<u64> = bits(&fit.alpha, fit.b);
        assert_eq!(ours, bits(&theirs.alpha, theirs.b), "seed {seed}");
    }
    right
}

fn passes_own_test(module: &Module, settings: Settings, problem: &Problem, state: &State) -> bool {
    (0..problem.rows()).all(|row| {
        let slack = problem.y[row] * module.decision(problem, state, problem.row(row)) - 1.0;
        (state.alpha[row] >= settings.c || slack >= -settings.tolerance)
            && (state.alpha[row] <= 0.0 || slack <= settings.tolerance)
    })
}

/// Checks `svm` on a problem where the C is right.
fn assert_prints_the_same(turn: &Turn, problem: &Problem, seed: u32) {
    let output = |module| (turn.svm(&module, problem.raw(), seed), turn.rand());
    let ours = output(LIBRARY);
    assert_eq!(ours, output(reference), "seed {seed}");
    // The real module reads past its probes above 2 features.
    if let Some(module) = real_module().filter(|_| problem.features <= 2) {
        assert_eq!(ours, output(module), "seed {seed}");
    }
}

fn the_c() -> Module {
    real_module().unwrap_or(reference)
}

#[test]
fn seeded_problems_get_the_cs_bits_where_it_is_right_and_the_optimum_elsewhere() {
    let (turn, mut right) = (Turn::take(), 0);
    for seed in 0..3000 {
        let problem = Problem::awkward(seed, SCALES);
        if compare(&turn, &the_c(), Settings::LEGACY, &problem, seed, CALLS) {
            assert_prints_the_same(&turn, &problem, seed);
            right += 1;
        }
    }
    assert!((1000..2800).contains(&right), "both kinds must be common: {right}");
}

#[test]
fn settings_stand_in_for_edited_macros() {
    let turn = Turn::take();
    for seed in 0..300 {
        compare(&turn, &edited, EDITED, &Problem::awkward(seed, SCALES), seed, CALLS);
    }
}

#[test]
fn wide_problems_get_the_cs_bits() {
    let turn = Turn::take();
    // The last has too many rows for its products to be stored.
    for (rows, features, spread) in [(70, 180, 1.0), (6000, 9, 0.1)] {
        let mut problem = Problem::gaussian(rows, features, 1);
        for (at, value) in problem.x.iter_mut().enumerate() {
            *value = *value * spread + (1.0 - spread) * problem.y[at / features];
        }
        let is_right =
            |seed| compare(&turn, &the_c(), Settings::LEGACY, &problem, seed, usize::MAX);
        assert!((0..10).any(is_right), "{rows} x {features}");
    }
}

#[test]
fn a_slow_loop_that_is_right_is_not_taken_for_a_stall() {
    let turn = Turn::take();
    for scale in [1000.0, 2000.0] {
        let problem = Problem::new(&[-scale, 0.0, 2.0 * scale], &[1.0, -1.0, 1.0]);
        assert!(compare(&turn, &the_c(), Settings::LEGACY, &problem, 1, usize::MAX));
        assert_prints_the_same(&turn, &problem, 1);
    }
}

#[test]
fn a_loop_that_would_crawl_for_hours_is_finished() {
    let problem = Problem::new(&[-1e5, 0.0, 2e5], &[1.0, -1.0, 1.0]);
    let fit = train(&problem, Settings::LEGACY, Some(1));
    assert!(fit.finisher_ran);
    assert_abs_diff_eq!([fit.b, fit.objective][..], [-1.0, 2.0], epsilon = 1e-3);
}

#[test]
fn every_case_gives_its_listed_optimum() {
    let turn = Turn::take();
    for (name, w, [least_b, most_b], objective) in [
        ("stale-error", 0.5, [-2.5; 2], 0.125),
        ("stale-error-misclassifies", 0.4, [0.2; 2], 3.28),
        ("rounding-dust", -1.0, [-9.0, -8.0], 1.5),
        ("all-at-bounds", -1.0, [-1.0, 0.0], 1.5),
        ("opposite-duplicates", 0.0, [-1.0; 2], 2.0),
        ("small-values", 0.0, [-1.0; 2], 2.0),
        ("large-values", 1e-6, [0.0; 2], 5e-13),
        ("cycle", -1.0, [-2.0, -1.0], 1.5),
        ("cycle-random-partner", -1.0, [4.0; 2], 0.5),
        ("cycle-drifting", -1.0, [1.0; 2], 0.5),
        ("slow-but-right", 0.0, [-1.0; 2], 2.0),
    ] {
        let Some(path) = shared(&format!("legacy/cases/{name}.csv")) else {
            return;
        };
        let problem = Problem::read(&path);
        turn.srand(1);
        let fit = train(&problem, Settings::LEGACY, None);
        assert_eq!(fit.finisher_ran, name != "slow-but-right", "{name}");
        approx::assert_relative_eq!(fit.objective, objective, max_relative = 1e-5, epsilon = 0.0);
        assert_abs_diff_eq!(
            fit.weights[0],
            w,
            epsilon = if w == 0.0 { 1e-5 } else { 1e-5 * f64::abs(w) }
        );
        assert!((least_b - T..=most_b + T).contains(&fit.b), "{name}: {fit:?}");
        let probes = format!("{:.6} {:.6}\n", 0.0 - fit.b, 5.0 * fit.weights[0] - fit.b);
        let printed = turn.svm(&LIBRARY, problem.raw(), 1);
        assert!(printed.ends_with(&probes), "{name}: {printed}");
    }
}

#[test]
fn real_data_reaches_its_optimum() {
    let Some(path) = shared("legacy/heart.csv") else {
        return;
    };
    let (turn, problem) = (Turn::take(), Problem::read(&path));
    compare(&turn, &the_c(), Settings::LEGACY, &problem, 1, usize::MAX);
    let fit = train(&problem, Settings::LEGACY, Some(1));
    assert_abs_diff_eq!(fit.objective, 75.6858, epsilon = 1e-3);
    assert_abs_diff_eq!(fit.b, -0.859, epsilon = 5e-3);
}

#[test]
fn a_seed_repeats_and_leaves_rand_alone() {
    let (turn, problem) = (Turn::take(), Problem::gaussian(60, 3, 1));
    turn.srand(5);
    let expected = turn.rand();
    turn.srand(5);
    let fits = [7, 7, 8].map(|seed| train(&problem, Settings::LEGACY, Some(seed)));
    assert_eq!(turn.rand(), expected);
    assert_eq!(fits[0], fits[1]);
    assert_ne!(fits[0], fits[2]);
}

#[test]
fn a_run_can_be_cancelled() {
    let problem = Problem::gaussian(300, 3, 1);
    let control = Control { cancelled: Some(&|| true), ..Control::default() };
    let platt = classic::train_platt(problem.sample(), Settings::LEGACY, seeded(1), &control);
    let simplified = classic::train_simplified(problem.sample(), Default::default(), 1, &control);
    assert!(matches!([platt, simplified], [Err(Error::Cancelled), Err(Error::Cancelled)]));
}

#[test]
fn a_million_rows_fit_on_a_small_stack() {
    let y: Vec<f64> = (0..1_000_000).map(|row| [-1.0, 1.0][row % 2]).collect();
    let x: Vec<f64> = (y.iter().enumerate()).map(|(row, y)| y * (1 + row / 2) as f64).collect();
    let run = move || Turn::take().svm(&LIBRARY, Problem::new(&x, &y).raw(), 1);
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(run);
    let printed = thread.unwrap().join().unwrap();
    let probes = printed.lines().last().unwrap().split(' ');
    let probes: Vec<f64> = probes.map(|text| text.parse().unwrap()).collect();
    assert_abs_diff_eq!(probes[..], [0.0, 5.0], epsilon = 5.0 * T);
}
