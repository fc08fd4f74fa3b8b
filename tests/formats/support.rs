//! Short ways to read text and to make models.

use std::io::{Read, Write};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smo::formats::{Batches, Missing, ReadOptions, Source, read_dataset};
use smo::{
    Calibration, ColumnScale, Control, Dataset, Decision, Kernel, Label, Model, ModelParts, Result,
    Rows, Scale, Scaling, Schema, Sigmoid, Summary, Targets, Task, pairs,
};

pub const TASKS: [Task; 5] =
    [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr];

pub fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn read_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Dataset<'static>> {
    let source = Source::new("file", text.as_ref());
    read_dataset(source, options, &Control::default())
}

pub fn read(text: impl AsRef<[u8]>) -> Result<Dataset<'static>> {
    read_with(text, &ReadOptions::default())
}

/// Options with a label column (or "") and columns to ignore.
pub fn choosing(label: &str, ignore: &[&str]) -> ReadOptions {
    ReadOptions {
        label: Some(label).filter(|l| !l.is_empty()).map(Into::into).unwrap_or_default(),
        ignore: ignore.iter().map(|&column| column.into()).collect(),
        ..ReadOptions::default()
    }
}

pub fn batches(text: &str, options: &ReadOptions, model: &Model) -> Result<Vec<Dataset<'static>>> {
    let (source, control) = (Source::new("file", text.as_bytes()), Control::default());
    let mut batches = Batches::new(source, options, model, &control)?;
    std::iter::from_fn(|| batches.next_batch(&control).transpose()).collect()
}

/// Every value, row after row.
pub fn values(data: &Dataset) -> Vec<f64> {
    let columns = 0..data.rows().features() as u32;
    let rows = data.rows().iter();
    (rows.flat_map(|row| columns.clone().map(move |c| row.get(c)))).collect()
}

/// Each row's label as text.
pub fn labels(data: &Dataset) -> Vec<String> {
    match data.targets() {
        Targets::None => Vec::new(),
        Targets::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
        Targets::Classes(classes) => (classes.of_rows().iter())
            .map(|&class| classes.labels()[class as usize].to_string())
            .collect(),
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    let is_flag = |word: &str| {
        word.strip_prefix("--").is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    assert!(!message.split([' ', '(']).any(is_flag), "{message:?} names a flag");
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

/// Fails unless `outcome` is an error that names a field of [`ReadOptions`] as a way out.
#[track_caller]
pub fn assert_asks<T: std::fmt::Debug>(outcome: Result<T>, option: &str) {
    let error = outcome.as_ref().expect_err(option);
    assert!(error.fault().unwrap().options.contains(&option), "{error:?} lacks {option:?}");
    assert_refused(outcome, "");
}

/// Options that refuse gaps.
pub fn strict() -> ReadOptions {
    ReadOptions { missing: Some(Missing::Refuse), ..ReadOptions::default() }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// Gives a byte at a time, as a slow pipe may.
pub struct Trickle<'a>(pub &'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

/// A two-class model with the columns of `data`, whose one decision value is K(x, first row).
pub fn model_of(data: &Dataset, kernel: Kernel) -> Model {
    let parts = ModelParts {
        task: Task::CSvc,
        kernel,
        classes: vec![Label::new("-1"), Label::new("1")],
        vectors: owned(data.rows()),
        class_sizes: vec![data.rows().len(), 0],
        decisions: vec![Decision { vectors: vec![0], coefficients: vec![1.0], b: 0.0 }],
        scaling: None,
        calibration: None,
        schema: data.schema().clone(),
        summary: None,
    };
    Model::new(parts).unwrap()
}

fn owned(rows: &Rows) -> Rows<'static> {
    let entries = rows.iter().map(|row| row.entries().collect()).collect();
    rows_of(entries, rows.features(), rows.is_sparse())
}

fn rows_of(entries: Vec<Vec<(u32, f64)>>, features: usize, sparse: bool) -> Rows<'static> {
    let (columns, values): (Vec<u32>, Vec<f64>) = entries.iter().flatten().copied().unzip();
    let mut starts = vec![0];
    for row in &entries {
        starts.push(starts[starts.len() - 1] + row.len());
    }
    match sparse {
        true => Rows::sparse(starts, columns, values, features).unwrap(),
        false => Rows::dense(values, features).unwrap(),
    }
}

/// A model of random shape and numbers. If `plain`, it has nothing that LIBSVM's format lacks.
pub fn random_model(seed: u64, plain: bool) -> Model {
    let (mut random, mut reals) = (seeded(seed), seeded(!seed));
    let mut real = move || reals.random_range(-1.0..1.0) * 10f64.powi(reals.random_range(-9..9));
    let task = TASKS[seed as usize % 5];
    let (gamma, coef0, degree) = (real().abs(), real(), random.random_range(0..5));
    let kernel = [
        Kernel::Linear,
        Kernel::Polynomial { gamma, coef0, degree },
        Kernel::Rbf { gamma },
        Kernel::Sigmoid { gamma, coef0 },
        Kernel::Precomputed,
    ][seed as usize / 5 % 5];
    let classes = usize::from(task.is_classification()) * random.random_range(1..6);
    let class_sizes: Vec<usize> = (0..classes).map(|_| random.random_range(1..4)).collect();
    let count = class_sizes.iter().sum::<usize>() + 3 * usize::from(classes == 0);
    let sparse = plain || kernel == Kernel::Precomputed || random.random();
    let features = if kernel == Kernel::Precomputed { count } else { 4 };
    let row = |i: usize| match kernel {
        Kernel::Precomputed => vec![(i as u32, 1.0)],
        _ => (0..4)
            .filter(|&column| !sparse || column == 0 || column == 3 || random.random())
            .map(|column| (column, if column == 1 { 0.0 } else { real() }))
            .collect(),
    };
    let vectors = rows_of((0..count).map(row).collect(), features, sparse);
    let class_of = |vector: usize| (0..classes).find(|&c| vector < class_sizes[..=c].iter().sum());
    let sides: Vec<_> = match classes {
        0 => vec![[None; 2]],
        _ => pairs(classes).map(|(i, j)| [Some(i), Some(j)]).collect(),
    };
    let decision = |sides: &[Option<usize>; 2]| {
        let used = (0..count).filter(|&v| sides.contains(&class_of(v)) && random.random_bool(0.7));
        let vectors: Vec<u32> = used.map(|v| v as u32).collect();
        Decision { coefficients: vectors.iter().map(|_| real()).collect(), vectors, b: real() }
    };
    let decisions: Vec<Decision> = sides.iter().map(decision).collect();
    let calibration = random.random_bool(0.5).then(|| match task {
        Task::OneClass => Calibration::Marks(std::array::from_fn(|_| real())),
        Task::EpsilonSvr | Task::NuSvr => Calibration::Laplace(real().abs()),
        _ => {
            Calibration::Sigmoids(sides.iter().map(|_| Sigmoid { a: real(), b: real() }).collect())
        }
    });
    let label = |class: usize| match plain {
        true => Label::from_number(7.0 - 3.0 * class as f64),
        false => Label::new(format!("classe n\u{b0} {class}")),
    };
    let zero_based = kernel != Kernel::Precomputed && random.random();
    let mut parts = ModelParts {
        task,
        kernel,
        classes: (0..classes).map(label).collect(),
        vectors,
        class_sizes,
        decisions,
        scaling: None,
        calibration,
        schema: Schema { zero_based, ..Schema::default() },
        summary: None,
    };
    if !plain {
        let (shift, factor) = (real(), real());
        parts.scaling = Some(Scaling {
            kind: [Scale::Standard, Scale::Range][seed as usize % 2],
            columns: vec![ColumnScale { column: 0, shift, factor }],
        });
        parts.schema = Schema {
            feature_names: (0..features).map(|c| format!("x\n{c}")).collect(),
            label_name: Some("y".into()),
            zero_based,
            label_column: Some(1),
            ignored_columns: vec![0, 2],
            preparation: None,
        };
        let [c, nu, tube, tolerance, objective, kkt_gap] = std::array::from_fn(|_| real());
        parts.summary = Some(Summary { rows: 99, c, nu, tube, tolerance, objective, kkt_gap });
    }
    Model::new(parts).unwrap()
}
