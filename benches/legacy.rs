//! Times the legacy interface against the C at `-O3 -ffp-contract=off`, both through C pointers.
//!
//! `cargo bench --bench legacy` uses the real module if `SMO_LEGACY_SOURCE` names it, and the C
//! reference if not. Each figure is the C's processor time over ours, from each side's best run.
//! Arguments such as `-- 900x24` choose other shapes.
#![allow(unsafe_code, reason = "this calls C")]
#![allow(dead_code, reason = "it uses a part of the tests' modules")]

#[path = "../tests/legacy/module.rs"]
mod module;
#[path = "../tests/legacy/problems.rs"]
mod problems;

use std::hint::black_box;

use module::{Call, LIBRARY, Module, State, Turn, real_module, reference};
use problems::Problem;

const SHAPES: [(usize, usize); 7] =
    [(8, 2), (200, 2), (2500, 2), (300, 6), (900, 24), (260, 180), (100, 200)];
/// Each side runs at least twice, and until the two have taken this many seconds.
const SECONDS: f64 = 0.3;
/// Calls of a step function in one timed run.
const CALLS: usize = 2000;

fn main() {
    let c = real_module().unwrap_or(reference);
    let turn = Turn::take();
    println!(
        "| rows × features | `svm` | own loop | kernel | parity | smo | choice | first | second | random |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let asked: Vec<_> = std::env::args().filter_map(|text| shape(&text)).collect();
    for &(rows, features) in if asked.is_empty() { &SHAPES[..] } else { &asked } {
        let problem = Problem::gaussian(rows, features, 1);
        let whole = ratio(c, |module| turn.svm(module, problem.raw(), 1));
        let mut calls = 0;
        let own_loop = ratio(c, |module| {
            turn.srand(1);
            calls = 0;
            module.own_loop(&problem, 1.0, usize::MAX, |_, _| calls += 1)
        });
        print!("| {rows} × {features} | {whole:.1} | {own_loop:.1} |");
        turn.srand(1);
        let (midway, _) = LIBRARY.own_loop(&problem, 1.0, calls / 2, |_, _| ());
        for ratio in step_ratios(&turn, c, &problem, &midway) {
            print!(" {ratio:.1} |");
        }
        println!();
    }
}

fn shape(text: &str) -> Option<(usize, usize)> {
    let (rows, features) = text.split_once('x')?;
    Some((rows.parse().ok()?, features.parse().ok()?))
}

/// The seven step functions, each called on one row after another from the state `start`.
fn step_ratios(turn: &Turn, c: Module, problem: &Problem, start: &State) -> Vec<f64> {
    let rows = problem.rows();
    let pairs: Vec<_> = (0..CALLS).map(|at| (at % rows, (at * 7 + at / rows + 1) % rows)).collect();
    let sum = |value: &dyn Fn(&[f64], &[f64]) -> f64| -> f64 {
        (pairs.iter().map(|&(i, j)| value(problem.row(i), problem.row(j)))).sum()
    };
    let mut ratios = vec![
        ratio(c, |module| sum(&|a, b| module.product(a, b))),
        ratio(c, |module| sum(&|x, _| module.decision(problem, start, x))),
    ];
    for call in [Call::Smo(0), Call::Choice, Call::First(0.5), Call::Second, Call::Random] {
        ratios.push(ratio(c, |module| {
            turn.srand(1);
            let mut state = start.clone();
            for &(row, partner) in &pairs {
                let call = if let Call::Smo(_) = call { Call::Smo(partner as i32) } else { call };
                module.call(call, problem, &mut state, row as i32);
            }
            state
        }));
    }
    ratios
}

/// The C's time for `work` over the library's.
fn ratio<T>(c: Module, mut work: impl FnMut(&Module) -> T) -> f64 {
    let (mut best, begun, mut runs) = ([f64::INFINITY; 2], processor_seconds(), 0);
    while runs < 2 || processor_seconds() - begun < SECONDS {
        for (best, module) in best.iter_mut().zip([c, LIBRARY]) {
            let start = processor_seconds();
            black_box(work(black_box(&module)));
            *best = best.min(processor_seconds() - start);
        }
        runs += 1;
    }
    best[0] / best[1]
}

fn processor_seconds() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut now) };
    now.tv_sec as f64 + now.tv_nsec as f64 * 1e-9
}
