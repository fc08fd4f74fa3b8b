//! The RBF inner loop as a share of one core's measured peak of fused multiply-adds.

use std::hint::black_box;
use std::time::Instant;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smo::{Kernel, Rows};

/// The multiply-adds of the exponential's polynomial and of the weight.
const FINISHING: usize = 6;

fn least_seconds(mut job: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64()
    };
    (0..5).map(time).fold(f64::INFINITY, f64::min)
}

/// Twelve independent chains, which keep every multiplier busy. Returns the multiply-adds done.
#[inline(always)]
fn chains<S: Simd>(simd: S, length: usize) -> usize {
    let half = S::f32s::splat(simd, black_box(0.5));
    let mut sums = black_box([half; 12]);
    for _ in 0..length {
        for sum in &mut sums {
            *sum = sum.mul_add(half, half);
        }
    }
    black_box(sums).len() * length * S::f32s::LEN
}

fn main() -> smo::Result<()> {
    let mut done = 0;
    let seconds =
        least_seconds(|| done = dispatch!(Level::new(), simd => chains(simd, 20_000_000)));
    let peak = done as f64 / seconds;
    println!("\nPeak: {:.1} billion f32 multiply-adds a second on one core\n", peak / 1e9);
    println!("| features | ns per kernel value | share of peak |\n|---|---|---|");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (count, features) in [(12_000, 10), (12_000, 20), (6_000, 100), (3_000, 784)] {
        let values: Vec<f64> = (0..count * features).map(|_| random.random()).collect();
        let (rows, kernel) =
            (Rows::dense(values, features)?, Kernel::Rbf { gamma: 1.0 / features as f64 });
        let mut sums = Ok(Vec::new());
        let each = least_seconds(|| sums = smo::single_precision_sums(kernel, &rows))
            / (count * count) as f64;
        sums?;
        let share = (features + FINISHING) as f64 / each / peak;
        println!("| {features} | {:.2} | {:.0}% |", each * 1e9, 100.0 * share);
    }
    Ok(())
}
