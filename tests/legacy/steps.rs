//! The seven step functions leave the C's bits.

use std::ffi::c_int;

use smo::ffi::legacy::{self as ours, s_Sample, smo_legacy_settings};

use crate::common::shared;
use crate::module::{Call, EDITED, LIBRARY, Module, State, Turn, edited, real_module, reference};
use crate::problems::{Dice, Problem};

const SCALES: &[f64] = &[1.0, 1.0, 1.0, 0.1, 0.01, 1e-7, 1e-170, 30.0, 1e6, 1e154, 1e200];

/// Every module that the library must agree with.
pub fn c_modules() -> Vec<Module> {
    [Some(reference), real_module()].into_iter().flatten().collect()
}

/// FNV-1a over whole words, with a shift so that sign bits cannot cancel.
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, word| {
        let hash = (hash ^ word).wrapping_mul(0x0100_0000_01b3);
        hash ^ hash >> 32
    })
}

/// A hash of all that a call leaves, the next `rand()` included.
fn fingerprint(turn: &Turn, result: f64, state: &State) -> u64 {
    let others = [result, state.b, turn.rand().into()];
    let values = state.alpha.iter().chain(&state.errors).chain(&others);
    // Which NaN an operation gives is the compiler's and the processor's choice.
    hash(values.map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() }))
}

/// A fingerprint for each call of a capped loop, and then for each of a series of calls of all
/// seven functions, between which the data and the state are edited.
pub fn trace(turn: &Turn, module: &Module, c: f64, mut problem: Problem, seed: u32) -> Vec<u64> {
    turn.srand(seed);
    let (rows, mut dice, mut trace) = (problem.rows(), Dice::new(seed), Vec::new());
    let (mut state, _) = module.own_loop(&problem, c, 100 + 3 * rows, |result, state| {
        trace.push(fingerprint(turn, result.into(), state));
    });
    for _ in 0..60 {
        let (row, other) = (dice.below(rows), dice.below(rows));
        match dice.below(12) {
            0 => problem.x[other * problem.features] += dice.normal(),
            1 => problem.y[other] *= -1.0,
            2 => state.alpha[other] = c * dice.pick(&[0.0, -0.0, 1e-17, 0.5, 1.0, 1.5, -0.5]),
            3 => state.errors[other] = dice.normal(),
            _ => {}
        }
        let (pair, first) = (Call::Smo(other as c_int), Call::First(dice.normal()));
        let calls = [pair, pair, first, Call::Choice, Call::Second, Call::Random];
        let result = match calls.get(dice.below(calls.len() + 2)) {
            Some(&call) => module.call(call, &problem, &mut state, row as c_int).into(),
            None if row < other => module.product(problem.row(row), problem.row(other)),
            None => module.decision(&problem, &state, problem.row(row)),
        };
        trace.push(fingerprint(turn, result, &state));
    }
    trace
}

pub fn seeded_trace(turn: &Turn, module: &Module, c: f64, seed: u32) -> Vec<u64> {
    trace(turn, module, c, Problem::awkward(seed, SCALES), seed)
}

fn assert_same(ours: &[u64], theirs: &[u64], problem: impl std::fmt::Display) {
    let call = ours.iter().zip(theirs).position(|(a, b)| a != b);
    assert!(ours == theirs, "problem {problem} differs from call {call:?} on");
}

#[test]
fn the_real_module_is_compared_too() {
    match real_module() {
        Some(module) => assert_eq!(module.product(&[2.0, 3.0], &[4.0, 5.0]), 23.0),
        None => crate::common::skip("SMO_LEGACY_SOURCE, the path of the real svm.c"),
    }
}

#[test]
#[cfg(target_env = "gnu")]
fn the_published_rows_give_the_published_result() {
    let (turn, problem) = (Turn::take(), Problem::published());
    for module in c_modules().iter().chain([&LIBRARY]) {
        turn.srand(1);
        let (state, ended) = module.own_loop(&problem, 1.0, 1000, |_, _| ());
        assert!(ended);
        let published = [0.0, 0.42, 0.20, 0.38, 0.40, 0.24, 0.36, 0.0];
        approx::assert_abs_diff_eq!(state.alpha[..], published[..], epsilon = 1e-9);
        let [at_0, at_5] = [0.0, 5.0].map(|at| module.decision(&problem, &state, &[at; 2]));
        approx::assert_abs_diff_eq!([state.b, at_0, at_5][..], [3.0, -3.0, 7.0], epsilon = 1e-9);
    }
}

#[test]
fn seeded_problems_leave_the_same_bits_after_every_call() {
    let turn = Turn::take();
    for seed in 0..4000 {
        let ours = seeded_trace(&turn, &LIBRARY, 1.0, seed);
        for module in c_modules() {
            assert_same(&ours, &seeded_trace(&turn, &module, 1.0, seed), seed);
        }
    }
}

#[test]
fn real_data_leaves_the_same_bits_after_every_call() {
    for name in ["eight", "heart", "spambase"] {
        let Some(path) = shared(&format!("legacy/{name}.csv")) else {
            return;
        };
        let (turn, problem) = (Turn::take(), Problem::read(&path));
        let ours = trace(&turn, &LIBRARY, 1.0, problem.clone(), 1);
        for module in c_modules() {
            assert_same(&ours, &trace(&turn, &module, 1.0, problem.clone(), 1), name);
        }
    }
}

/// Ties a clone without the real module to it. The values come from that module and glibc.
#[test]
#[cfg(target_env = "gnu")]
fn states_match_those_recorded_from_the_real_module() {
    const RECORDED: [u64; 4] =
        [0xe5a76e9d7ad7fbc8, 0x33b8ec56089aca84, 0x98a82e9731645f86, 0x8fef538d0424775f];
    let turn = Turn::take();
    for module in c_modules().iter().rev().chain([&LIBRARY]) {
        let hashes = [0, 100, 200, 300].map(|start| {
            hash((start..start + 100).flat_map(|seed| seeded_trace(&turn, module, 1.0, seed)))
        });
        assert_eq!(hashes, RECORDED, "{hashes:#x?}");
    }
}

#[test]
fn every_vector_level_leaves_the_same_bits() {
    for level in ["scalar", "sse2", "sse4.2", "avx2"] {
        crate::rerun("_vector_lanes_", ("SMO_SIMD", level));
    }
}

#[test]
fn shapes_that_fill_vector_lanes_in_every_way_leave_the_same_bits() {
    let turn = Turn::take();
    for (rows, features) in [(7, 200), (63, 6), (64, 7), (65, 33), (128, 2), (137, 180)] {
        let problem = Problem::gaussian(rows, features, 1);
        let [ours, theirs] =
            [LIBRARY, reference].map(|m| trace(&turn, &m, 1.0, problem.clone(), 1));
        assert_same(&ours, &theirs, format_args!("{rows} x {features}"));
    }
}

#[test]
fn settings_stand_in_for_edited_macros() {
    const SETTINGS: smo_legacy_settings =
        smo_legacy_settings { c: EDITED.c, tolerance: EDITED.tolerance, epsilon: EDITED.epsilon };
    macro_rules! with_settings {
        ($function:ident $(, $extra:ident: $type:ty)?) => {{
            unsafe extern "C" fn bound(
                sample: *mut s_Sample, alpha: *mut f64, b: *mut f64, row: c_int,
                $($extra: $type,)? errors: *mut f64,
            ) -> c_int {
                unsafe { ours::$function(&SETTINGS, sample, alpha, b, row, $($extra,)? errors) }
            }
            bound
        }};
    }
    let library = Module {
        smo: with_settings!(smo_legacy_smo, partner: c_int),
        choice: with_settings!(smo_legacy_alpha_choice),
        first: with_settings!(smo_legacy_alpha_choice_first, error: f64),
        second: with_settings!(smo_legacy_alpha_choice_second),
        random: with_settings!(smo_legacy_alpha_choice_random),
        ..LIBRARY
    };
    let turn = Turn::take();
    for seed in 0..500 {
        let [ours, theirs] = [library, edited].map(|m| seeded_trace(&turn, &m, EDITED.c, seed));
        assert_same(&ours, &theirs, seed);
    }
}
