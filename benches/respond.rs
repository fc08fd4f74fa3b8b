//! How long a large fit goes without calling back: `cargo bench --bench respond`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smo::{Control, Dataset, Params, Rows};

const ROWS: usize = 500_000;
const FEATURES: usize = 20;

/// The latest call, and the longest wait for one.
struct Waits(Mutex<(Instant, Duration)>);

impl Waits {
    fn new() -> Self {
        Self(Mutex::new((Instant::now(), Duration::ZERO)))
    }

    /// Notes a call, and returns the longest wait in seconds.
    fn call(&self) -> f64 {
        let (last, longest) = &mut *self.0.lock().unwrap();
        (*last, *longest) = (Instant::now(), last.elapsed().max(*longest));
        longest.as_secs_f64()
    }
}

fn main() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let labels: Vec<f64> = (0..ROWS).map(|row| (row % 2) as f64).collect();
    let value = |i: usize| 0.45 * labels[i / FEATURES] + random.random_range(-1.0..1.0);
    let values: Vec<f64> = (0..ROWS * FEATURES).map(value).collect();
    let data = Dataset::new(Rows::dense(values, FEATURES).unwrap(), &labels).unwrap();

    let (start, polls, reports) = (Instant::now(), Waits::new(), Waits::new());
    let control = Control {
        threads: 2,
        progress: Some(&|_| _ = reports.call()),
        cancelled: Some(&|| polls.call() < 0.0),
    };
    let vectors =
        smo::train_with(&data, &Params::default(), &control).unwrap().parts().vectors.len();
    let (seconds, poll, report) = (start.elapsed().as_secs_f64(), polls.call(), reports.call());
    println!("\n| support vectors | fit (s) | longest wait to cancel (s) | for progress (s) |");
    println!("|---|---|---|---|\n| {vectors} | {seconds:.1} | {poll:.2} | {report:.2} |");
}
