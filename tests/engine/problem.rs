//! Seeded, invented training problems.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smo::{Control, Dataset, KernelKind, Model, Params, Rows, Task};

pub const TASKS: [Task; 5] =
    [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr];
pub const KERNELS: [KernelKind; 4] =
    [KernelKind::Linear, KernelKind::Polynomial, KernelKind::Rbf, KernelKind::Sigmoid];
/// The kernels whose problems are convex, and so have one answer.
pub const CONVEX: [KernelKind; 3] = [KernelKind::Linear, KernelKind::Polynomial, KernelKind::Rbf];

/// The values of a row that are not zero, by rising column.
pub type Entries = Vec<(u32, f64)>;

/// What the rows look like.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// So many features, all present.
    Dense(usize),
    /// So many features, of which about so many are present.
    Sparse(usize, usize),
    /// As `Sparse`, with every value 1.
    Binary(usize, usize),
}

#[derive(Clone)]
pub struct Problem {
    pub rows: Vec<Entries>,
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
    pub features: usize,
    pub sparse: bool,
}

pub fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Tells equal rows from different ones.
pub fn key(entries: impl IntoIterator<Item = (u32, f64)>) -> Vec<(u32, u64)> {
    let present = entries.into_iter().filter(|entry| entry.1 != 0.0);
    present.map(|(j, value)| (j, value.to_bits())).collect()
}

impl Problem {
    /// Noisy, curved targets: values for a regression, else two overlapping classes.
    pub fn new(task: Task, count: usize, shape: Shape, seed: u64) -> Self {
        let mut random = generator(seed);
        let (features, present) = match shape {
            Shape::Dense(features) => (features, features),
            Shape::Sparse(all, present) | Shape::Binary(all, present) => (all, present),
        };
        // Around the origin, a linear one-class problem's answer is zero, and its signs are noise.
        let middle = if task == Task::OneClass { 700_000 } else { 200_000 };
        let mut known = HashMap::new();
        let (mut rows, mut targets) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let mut row = BTreeMap::new();
            for j in 0..present {
                // Low columns are common and high ones rare, as words are.
                let skewed = random.random::<f64>().powi(3) * features as f64;
                // Six decimals, which LIBSVM's model files keep.
                let value = f64::from(middle + random.random_range(-1_000_000..1_000_000)) / 1e6;
                match shape {
                    Shape::Dense(_) => row.insert(j as u32, value),
                    Shape::Sparse(..) => row.insert(skewed as u32, value),
                    Shape::Binary(..) => row.insert(skewed as u32, 1.0),
                };
            }
            let slope = |j: u32| (1.7 * f64::from(j) + 0.4).cos();
            let along: f64 = row.iter().map(|(&j, value)| slope(j) * value).sum();
            let along = 2.0 * along / (present as f64).sqrt();
            let target = along + (2.0 * along).sin() / 2.0 + random.random_range(-0.8..0.8);
            // Equal rows get equal targets, so that a support vector's target is known.
            targets.push(*known.entry(key(row.clone())).or_insert(target));
            rows.push(row.into_iter().collect());
        }
        let problem = Self {
            rows,
            targets,
            weights: vec![1.0; count],
            features,
            sparse: !matches!(shape, Shape::Dense(_)),
        };
        match task.is_regression() {
            true => problem,
            false => problem.in_classes(2),
        }
    }

    /// Classes 1 to `classes`, of about equal size, that overlap.
    pub fn with_classes(classes: usize, count: usize, shape: Shape, seed: u64) -> Self {
        Self::new(Task::EpsilonSvr, count, shape, seed).in_classes(classes)
    }

    fn in_classes(mut self, classes: usize) -> Self {
        let mut sorted = self.targets.clone();
        sorted.sort_by(f64::total_cmp);
        for target in &mut self.targets {
            let rank = sorted.partition_point(|other| other < target);
            *target = (1 + rank * classes / sorted.len()) as f64;
        }
        self
    }

    /// The given rows, in the given order.
    pub fn select(&self, ids: impl IntoIterator<Item = usize>) -> Self {
        let ids: Vec<usize> = ids.into_iter().collect();
        Self {
            rows: ids.iter().map(|&i| self.rows[i].clone()).collect(),
            targets: ids.iter().map(|&i| self.targets[i]).collect(),
            weights: ids.iter().map(|&i| self.weights[i]).collect(),
            ..*self
        }
    }

    /// The same problem with `change(column, value)` in place of each stored value.
    pub fn mapped(&self, change: impl Fn(u32, f64) -> f64) -> Self {
        let mut changed = self.clone();
        for (column, value) in changed.rows.iter_mut().flatten() {
            *value = change(*column, *value);
        }
        changed
    }

    pub fn matrix(&self) -> Rows<'static> {
        if self.sparse {
            let mut starts = vec![0];
            for row in &self.rows {
                starts.push(starts[starts.len() - 1] + row.len());
            }
            let (columns, values): (Vec<_>, Vec<_>) = self.rows.iter().flatten().copied().unzip();
            return Rows::sparse(starts, columns, values, self.features).unwrap();
        }
        let mut values = vec![0.0; self.rows.len() * self.features];
        for (row, values) in self.rows.iter().zip(values.chunks_mut(self.features)) {
            row.iter().for_each(|&(j, v)| values[j as usize] = v);
        }
        Rows::dense(values, self.features).unwrap()
    }

    pub fn data(&self) -> Dataset<'static> {
        let data = Dataset::new(self.matrix(), self.targets.clone()).unwrap();
        match self.weights.iter().all(|&weight| weight == 1.0) {
            true => data,
            false => data.weighted(self.weights.clone()).unwrap(),
        }
    }

    pub fn libsvm_text(&self) -> String {
        let mut text = String::new();
        for (row, target) in self.rows.iter().zip(&self.targets) {
            write!(text, "{target}").unwrap();
            for (column, value) in row {
                write!(text, " {}:{value}", column + 1).unwrap();
            }
            text.push('\n');
        }
        text
    }

    /// Parameters under which the problem has both free and bounded support vectors.
    pub fn params(&self, task: Task, kernel: KernelKind) -> Params {
        let squares: f64 = self.rows.iter().flatten().map(|(_, v)| v * v).sum();
        let gamma = self.rows.len() as f64 / squares;
        let (gamma, coef0) = match kernel {
            // Nearly linear, and so nearly convex.
            KernelKind::Sigmoid => (gamma / 16.0, -0.25),
            _ => (gamma / 2.0, 1.0),
        };
        Params {
            task,
            kernel,
            gamma: Some(gamma),
            coef0,
            c: 2.0,
            nu: if task == Task::NuSvc { 0.7 } else { 0.4 },
            ..Params::default()
        }
    }

    /// [`Problem::params`] as svm-train's options.
    pub fn options(&self, task: Task, kernel: KernelKind) -> String {
        let params = self.params(task, kernel);
        let Params { coef0, c, nu, .. } = params;
        let gamma = params.gamma.unwrap();
        let s = TASKS.iter().position(|&known| known == task).unwrap();
        let t = KERNELS.iter().position(|&k| k == kernel).unwrap_or(4);
        format!("-s {s} -t {t} -g {gamma} -r {coef0} -c {c} -n {nu}")
    }

    pub fn train(&self, params: &Params) -> Model {
        smo::train(&self.data(), params).unwrap_or_else(|error| panic!("{params:?}: {error}"))
    }

    pub fn decision_values(&self, model: &Model) -> Vec<f64> {
        (model.decision_values(&self.matrix(), &Control::default())).unwrap()
    }
}

/// Every task with every one of `kernels`, each with a seed of its own.
pub fn settings(kernels: &[KernelKind]) -> Vec<(Task, KernelKind, u64)> {
    let with_kernels = |task| kernels.iter().map(move |&kernel| (task, kernel));
    let all = TASKS.into_iter().flat_map(with_kernels).zip(1..);
    all.map(|((task, kernel), seed)| (task, kernel, seed)).collect()
}
