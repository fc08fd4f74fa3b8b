//! What must hold for any bytes. The targets in `fuzz/` and the seeded tests both run these.
#![allow(dead_code, reason = "each fuzz target uses its own part")]

use smo::formats::{
    Batches, DataFormat, LabelColumn, Labels, ModelFormat, ReadOptions, Source, read_dataset,
};
use smo::{Control, Dataset, KernelKind, Label, Model, Params, Rows, Scale, Task};

/// Choices drawn from the input; all zero once it is used up.
struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn of<T: Clone>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()].clone()
    }

    /// Mostly `usual`, and otherwise a number at the edge of some range.
    fn real(&mut self, usual: f64) -> f64 {
        let edges = [0.0, -1.0, 1.0, 1e-6, 1e6, 1e-300, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
        edges.get(usize::from(!self.byte()) / 4).map_or(usual, |&edge| edge)
    }
}

/// The bytes at the start of [`data_file`]'s input that choose its options.
pub const OPTION_BYTES: usize = 6;

/// Reads the bytes whole, and then as batches for a model with the columns found.
/// True if they were accepted.
pub fn data_file(bytes: &[u8]) -> bool {
    let mut choose = Choices(bytes);
    let formats = [DataFormat::Auto, DataFormat::Table, DataFormat::Libsvm, DataFormat::Counted];
    let options = ReadOptions {
        format: choose.of(&formats),
        zero_based: None,
        header: choose.of(&[None, Some(true), Some(false)]),
        label: choose.of(&[LabelColumn::Usual, "none".into(), "1".into(), "y".into()]),
        ignore: choose.of(&[vec![], vec!["2".into()], vec!["x".into(), "3".into()]]),
        labels: choose.of(&[Labels::Classes, Labels::Numbers, Labels::Optional]),
        precomputed: choose.of(&[false, true]),
    };
    let (text, control) = (choose.0, Control::default());
    let whole = read_dataset(Source::new("file", text), &options, &control);
    if let Ok(data) = &whole {
        assert!(!data.rows().is_empty() && data.rows().features() > 0);
    }
    let linear = "svm_type nu_svr\nkernel_type linear\ntotal_sv 1\nrho 0\nSV\n1 2:1\n";
    let mut parts = Model::from_bytes(linear.as_bytes()).unwrap().into_parts();
    if let Ok(data) = &whole {
        let features = data.rows().features();
        parts.vectors = Rows::sparse(vec![0, 0], vec![], vec![], features).unwrap();
        parts.schema = data.schema().clone();
    }
    predict(&Model::new(parts).unwrap(), text, &options);
    whole.is_ok()
}

/// Predicts every row of `text` that can be read.
fn predict(model: &Model, text: &[u8], options: &ReadOptions) {
    let control = Control { threads: 1, ..Control::default() };
    let Ok(mut batches) = Batches::new(Source::new("file", text), options, model, &control) else {
        return;
    };
    while let Ok(Some(batch)) = batches.next_batch(&control) {
        assert!(batch.rows().features() >= model.features());
        if let Ok(predictions) = model.predict_with(batch.rows(), &control) {
            assert_eq!(predictions.len(), batch.rows().len());
        }
        if let Ok((_, all)) = model.probabilities(batch.rows(), &control) {
            assert_eq!(all.len(), batch.rows().len() * model.probability_count());
        }
    }
}

/// A model that loads must predict, and survive both formats. True if it loaded.
pub fn model_file(bytes: &[u8]) -> bool {
    let Ok(model) = Model::from_bytes(bytes) else {
        return false;
    };
    for text in ["1 0:1 1:2 7:3\n2\n", "1,2,3,4\n"] {
        predict(&model, text.as_bytes(), &ReadOptions::default());
    }
    let ours = model.to_bytes(ModelFormat::Smo).unwrap();
    let back = Model::from_bytes(&ours).unwrap();
    assert!(back.to_bytes(ModelFormat::Smo).unwrap() == ours);
    if let Ok(theirs) = model.to_bytes(ModelFormat::Libsvm) {
        let back = Model::from_bytes(&theirs).unwrap();
        assert!(back.to_bytes(ModelFormat::Libsvm).unwrap() == theirs);
    }
    true
}

/// Our model file around `body`, with a true length and checksum, so that the body gets read.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u64).to_le_bytes();
    let mut file = [b"smo model 1\n", &length[..], body].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// Training on a few rows ends in an error or in a model that converged. True for a model.
pub fn training(bytes: &[u8]) -> bool {
    use KernelKind::{Linear, Polynomial, Precomputed, Rbf, Sigmoid};
    let mut choose = Choices(bytes);
    let params = Params {
        task: choose.of(&[Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr]),
        kernel: choose.of(&[Rbf, Linear, Polynomial, Sigmoid, Precomputed]),
        degree: choose.of(&[3, 0, 1, 2, 50, i32::MAX as u32, u32::MAX]),
        gamma: choose.of(&[false, true]).then(|| choose.real(0.5)),
        coef0: choose.real(0.0),
        c: choose.real(2.0),
        nu: choose.real(0.3),
        tube: choose.real(0.1),
        tolerance: choose.real(1e-3),
        cache_mb: choose.real(10.0),
        shrinking: choose.of(&[true, false]),
        probability: choose.of(&[false, true]),
        class_weights: vec![(Label::new("1"), choose.real(1.0))],
        balanced: choose.of(&[false, true]),
        scale: choose.of(&[Scale::None, Scale::Standard, Scale::Range]),
        seed: choose.byte().into(),
    };
    let (count, features) = (choose.of(&[12, 0, 1, 2, 5, 30]), choose.of(&[2, 1, 12]));
    let (size, shift, weight) = (choose.real(1.0), choose.real(0.0), choose.real(1.0));
    let labels: Vec<f64> = (0..count).map(|_| choose.of(&[1.0, -1.0, 2.5])).collect();
    let weights: Vec<f64> = (0..count).map(|_| choose.of(&[1.0, 1.0, weight])).collect();
    let value = |_| f64::from(choose.byte() as i8) / 64.0 * size + shift;
    let values: Vec<f64> = (0..count * features).map(value).collect();
    let control = Control { threads: 1, ..Control::default() };
    let trained = Rows::dense(values, features)
        .and_then(|rows| Dataset::new(rows, labels)?.weighted(weights))
        .and_then(|data| smo::train_with(&data, &params, &control));
    let Ok(model) = trained else {
        return false;
    };
    assert!(model.parts().summary.unwrap().kkt_gap <= params.tolerance);
    assert!(model_file(&model.to_bytes(ModelFormat::Smo).unwrap()));
    true
}
