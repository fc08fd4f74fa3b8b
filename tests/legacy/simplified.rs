//! The simplified SMO follows its listing, without the listing's faults.

use std::ptr::null_mut;

use approx::assert_abs_diff_eq;
use smo::Control;
use smo::classic::{Fit, Simplified, simplified_loop, train_simplified};
use smo::ffi::legacy::{smo_legacy_fit, smo_legacy_train_simplified};
use smo::ffi::status::smo_status::SMO_OK;

use crate::common::shared;
use crate::problems::Problem;

/// The loop with scripted partners, and the rows that asked for one.
fn scripted(problem: &Problem, c: f64) -> (Fit, Vec<usize>) {
    let (rows, mut asked) = (problem.rows(), Vec::new());
    let partner = |row| {
        asked.push(row);
        let turn = asked.len();
        (row + 1 + turn * (turn + 3) / 2 % (rows - 1)) % rows
    };
    let simplified = Simplified { c, passes: 5, ..Simplified::default() };
    let fit = simplified_loop(problem.sample(), simplified, partner, &Control::default());
    (fit.unwrap(), asked)
}

fn train(problem: &Problem, seed: u64) -> Fit {
    train_simplified(problem.sample(), Simplified::default(), seed, &Control::default()).unwrap()
}

/// The values come from running the Python listing on these rows with the same partners.
/// Its path often hangs on the last bit of a NumPy sum. These runs are ones that it repeats when
/// its errors are disturbed by 1e-14, and in which none of its faults shows.
#[test]
fn scripted_steps_match_the_listing() {
    let check = |features: usize, c, (steps, checksum), b: f64, alpha: &[f64]| {
        let y: Vec<f64> = (0..alpha.len()).map(|i| [-1.0, 1.0][i % 2]).collect();
        let value = |i, k| ((i * 37 + k * 53 + i * i * (k + 3)) % 101) as f64 / 25.0;
        let x = (0..y.len() * features)
            .map(|at| value(at / features, at % features) + 0.6 * y[at / features]);
        let (fit, asked) = scripted(&Problem::new(&x.collect::<Vec<_>>(), &y), c);
        let weighted: usize = (1..).zip(&asked).map(|(turn, row)| turn * row).sum();
        assert_eq!((asked.len(), weighted), (steps, checksum));
        assert_abs_diff_eq!(fit.alpha[..], alpha, epsilon = 1e-8);
        assert_abs_diff_eq!(fit.b, b, epsilon = 1e-8);
    };
    let alpha = [0.060378201, 0.143554945, 0.215394236, 0.0, 0.867782507, 1.0];
    check(3, 1.0, (96, 11439), 1.962721502, &alpha);
    let alpha = [0.397515276, 0.218555301, 0.411394068, 0.03607556, 0.445721518, 0.5, 0.0, 0.5];
    check(4, 0.5, (185, 40222), 1.546753431, &alpha);
    let alpha =
        [0.0, 0.138650706, 0.118684795, 0.0, 0.189054004, 0.25, 0.160015821, 0.25, 0.170896086];
    check(6, 0.25, (155, 45181), 1.096479542, &alpha);
    let alpha = [
        0.142947495,
        0.25,
        0.25,
        0.019850849,
        0.25,
        0.25,
        0.0,
        0.25,
        0.25,
        0.25,
        0.0,
        0.25,
        0.25,
        0.123096647,
        0.25,
    ];
    check(2, 0.25, (58, 12122), 1.728590793, &alpha);
}

#[test]
fn a_move_too_small_to_make_leaves_no_trace_and_the_finisher_makes_it() {
    let problem = Problem::new(&[0.0, 500.0], &[-1.0, 1.0]);
    assert_eq!(scripted(&problem, 1.0).0.alpha, [0.0, 0.0]);
    let fit = train(&problem, 1);
    assert_abs_diff_eq!(fit.alpha[..], [8e-6; 2], epsilon = 1e-12);
    assert_abs_diff_eq!(fit.b, 1.0, epsilon = 1e-6);
}

#[test]
fn duplicate_rows_are_not_skipped() {
    let problem = Problem::new(&[3.0, 3.0], &[-1.0, 1.0]);
    assert_eq!(scripted(&problem, 0.5).0.alpha, [0.5, 0.5]);
}

#[test]
fn seeded_problems_reach_the_optimum() {
    for seed in 0..300 {
        let problem = Problem::awkward(seed, &[1.0, 0.01, 3.0]);
        let fit = train(&problem, seed.into());
        problem.assert_optimal(1.0, 1e-3, &fit.alpha, fit.b);
    }
}

#[test]
fn the_listings_data_gives_its_published_line_under_any_seed() {
    let Some(path) = shared("data/points-linear.tsv") else {
        return;
    };
    let problem = Problem::read(&path);
    for seed in 0..5 {
        let (mut w, mut fit) =
            ([0.0; 2], smo_legacy_fit { b: 0.0, objective: 0.0, finisher_ran: 0 });
        let status = unsafe {
            smo_legacy_train_simplified(
                &problem.raw(),
                0.6,
                0.001,
                40,
                seed,
                null_mut(),
                w.as_mut_ptr(),
                &mut fit,
            )
        };
        assert_eq!(status, SMO_OK);
        assert_abs_diff_eq!(w[..], [0.8144, -0.2725], epsilon = 5e-5);
        assert_abs_diff_eq!(fit.b, 3.838, epsilon = 5e-4);
    }
}
