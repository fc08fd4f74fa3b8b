//! Problems to train on, and the optimality conditions computed plainly.

use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use smo::classic::Sample;
use smo::ffi::legacy::s_Sample;

/// Random numbers that depend on nothing but the seed, since recorded results rest on them.
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed.into()))
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.0.next_u64() % end as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Close to a standard normal, without the maths library's rounding.
    pub fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.uniform()).sum::<f64>() - 6.0
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub features: usize,
    pub x: Vec<f64>,
    pub y: Vec<f64>,
}

impl Problem {
    pub fn new(x: &[f64], y: &[f64]) -> Self {
        Self { features: x.len() / y.len(), x: x.to_vec(), y: y.to_vec() }
    }

    /// The 8 rows published with the module.
    pub fn published() -> Self {
        let x = [0, 0, 0, 2, 1, 1, 2, 0, 1, 3, 2, 2, 3, 1, 3, 3].map(f64::from);
        Self::new(&x, &[-1, -1, -1, -1, 1, 1, 1, 1].map(f64::from))
    }

    /// Two overlapping Gaussian classes whose centres are two standard deviations apart.
    pub fn gaussian(rows: usize, features: usize, seed: u32) -> Self {
        let mut dice = Dice::new(seed);
        let mut y: Vec<f64> = (0..rows).map(|_| dice.pick(&[-1.0, 1.0])).collect();
        y[rows - 1] = -y[0];
        let offset = 1.0 / (features as f64).sqrt();
        let x = (0..rows * features).map(|at| dice.normal() + offset * y[at / features]);
        Self::new(&x.collect::<Vec<_>>(), &y)
    }

    /// A small problem, often with ties and duplicates, whose values have one of the `scales`.
    pub fn awkward(seed: u32, scales: &[f64]) -> Self {
        let mut dice = Dice::new(!seed);
        let most_rows = dice.pick(&[3, 3, 8, 8, 8, 20, 20, 140]);
        let rows = 2 + dice.below(most_rows);
        let features = dice.pick(&[1, 1, 2, 2, 2, 3, 4, 5, 6, 7, 12, 25]);
        let mut problem = Self::gaussian(rows, features, seed);
        let (scale, whole) = (dice.pick(scales), dice.pick(&[true, false]));
        for value in &mut problem.x {
            *value = scale * if whole { (*value * 2.0).round() } else { *value };
        }
        for _ in 0..dice.pick(&[0, 0, 1, rows / 2]) {
            let (from, to) = (dice.below(rows) * features, dice.below(rows) * features);
            problem.x.copy_within(from..from + features, to);
        }
        problem
    }

    /// Reads a file whose first line is `rows,columns` and whose last column is the label.
    pub fn read(path: &Path) -> Self {
        let (mut x, mut y) = (Vec::new(), Vec::new());
        let text = std::fs::read_to_string(path).unwrap();
        let has_sizes = path.extension().is_some_and(|extension| extension == "csv");
        for line in text.lines().skip(has_sizes.into()) {
            x.extend(line.split([',', '\t']).map(|cell| cell.parse::<f64>().unwrap()));
            y.extend(x.pop());
        }
        Self::new(&x, &y)
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.x[row * self.features..][..self.features]
    }

    pub fn sample(&self) -> Sample<'_> {
        Sample::new(&self.x, self.features, &self.y).unwrap()
    }

    pub fn raw(&self) -> s_Sample {
        s_Sample {
            countx: self.rows() as i32,
            countf: self.features as i32,
            x: self.x.as_ptr().cast_mut(),
            y: self.y.as_ptr().cast_mut(),
        }
    }

    /// f(x) − y for every row.
    pub fn errors(&self, alpha: &[f64], b: f64) -> Vec<f64> {
        let rows = 0..self.rows();
        let weight = |k| (rows.clone().map(|i| alpha[i] * self.y[i] * self.row(i)[k])).sum();
        let weights: Vec<f64> = (0..self.features).map(weight).collect();
        let sum = |i| (self.row(i).iter().zip(&weights).map(|(x, w)| x * w)).sum::<f64>();
        rows.map(|i| sum(i) - b - self.y[i]).collect()
    }

    /// How far the worst row is from the optimality conditions.
    pub fn violation(&self, c: f64, alpha: &[f64], b: f64) -> f64 {
        let mut worst = 0.0_f64;
        for ((error, y), &alpha) in self.errors(alpha, b).iter().zip(&self.y).zip(alpha) {
            assert!(error.is_finite());
            if alpha < c {
                worst = worst.max(-y * error);
            }
            if alpha > 0.0 {
                worst = worst.max(y * error);
            }
        }
        worst
    }

    /// Panics unless the alphas are feasible and, with `b`, optimal to within `tolerance`.
    pub fn assert_optimal(&self, c: f64, tolerance: f64, alpha: &[f64], b: f64) {
        let dust = 1e-9 * alpha.iter().sum::<f64>();
        let balance: f64 = alpha.iter().zip(&self.y).map(|(alpha, y)| alpha * y).sum();
        let bounded = alpha.iter().all(|alpha| (-dust..=c + dust).contains(alpha));
        let violation = self.violation(c, alpha, b);
        assert!(
            bounded && balance.abs() <= dust && violation <= tolerance + 1e-9,
            "violation {violation} and balance {balance} with b = {b} and {alpha:?} on {self:?}"
        );
    }
}
