//! What must hold for any bytes. The targets in `fuzz/` and the seeded tests both run these.
#![allow(dead_code, reason = "each fuzz target uses its own part")]

use smo::formats::{
    Batches, DataFormat, LabelColumn, Labels, ModelFormat, ReadOptions, Source, read_dataset,
};
use smo::{Control, Model, Rows};

#[path = "../common/choices.rs"]
mod choices;
use choices::Choices;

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
        ..ReadOptions::default()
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
