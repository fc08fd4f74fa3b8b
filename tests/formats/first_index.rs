//! Columns never shift between a table and LIBSVM text.

use rand::RngExt;
use smo::formats::{ModelFormat, ReadOptions};
use smo::{Control, KernelKind, Model, Params, Result, Scale};

use crate::support::*;

const WIDTH: usize = 12;

/// Small counts with a label of 0 or 1. Each column is used more or less often, the first by `share`.
struct Counts(Vec<Vec<u8>>);

impl Counts {
    fn new(seed: u64, share: f64) -> Self {
        let mut random = seeded(seed);
        let mut cell = |column: usize| {
            let share = if column == 0 { share } else { [0.1, 0.9, 0.5][column % 3] };
            u8::from(random.random_bool(share)) * random.random_range(1..4)
        };
        Self((0..80).map(|_| (0..WIDTH).map(&mut cell).collect()).collect())
    }

    fn table(&self, labelled: bool) -> String {
        let line = |row: &Vec<u8>| {
            let label = labelled.then_some(row[1] / 2);
            Vec::from_iter(row.iter().chain(&label).map(u8::to_string)).join(",") + "\n"
        };
        self.0.iter().map(line).collect()
    }

    fn text(&self, first: usize) -> String {
        let line = |row: &Vec<u8>| {
            let entries = (first..).zip(row).filter(|entry| *entry.1 != 0);
            let entries: String =
                entries.map(|(index, value)| format!(" {index}:{value}")).collect();
            format!("{}{entries}\n", row[1] / 2)
        };
        self.0.iter().map(line).collect()
    }
}

fn counting(zero_based: Option<bool>) -> ReadOptions {
    ReadOptions { zero_based, ..ReadOptions::default() }
}

fn train(text: &str, options: &ReadOptions, scale: Scale) -> Model {
    let params = Params { kernel: KernelKind::Rbf, gamma: Some(0.1), scale, ..Params::default() };
    smo::train(&read_with(text, options).unwrap(), &params).unwrap()
}

fn decide(model: &Model, text: &str, options: &ReadOptions) -> Result<Vec<f64>> {
    model.decision_values(batches(text, options, model)?[0].rows(), &Control::default())
}

#[track_caller]
fn assert_same(found: Result<Vec<f64>>, expected: &[f64]) {
    let found = found.unwrap();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-2));
}

#[test]
fn a_model_of_text_finds_its_columns_in_a_table() {
    let [usual, from_zero, from_one] = [None, Some(true), Some(false)].map(counting);
    for seed in 0..5 {
        let (old, new) = (Counts::new(seed, 0.0), Counts::new(!seed, 0.02));
        let model = train(&old.text(0), &usual, Scale::None);
        let expected = decide(&model, &new.text(0), &usual).unwrap();
        let told = train(&old.text(0), &from_zero, Scale::None);
        for table in [new.table(false), new.table(true)] {
            assert_asks(decide(&model, &table, &usual), "zero_based");
            assert_same(decide(&model, &table, &from_zero), &expected);
            assert_same(decide(&told, &table, &usual), &expected);
        }
        assert_asks(decide(&model, &new.table(false), &choosing("none", &[])), "zero_based");
        assert_asks(decide(&model, &new.table(true), &choosing("13", &[])), "zero_based");
        assert_same(decide(&model, &new.text(0), &from_zero), &expected);
        let model = train(&old.text(1), &usual, Scale::None);
        assert_same(decide(&model, &new.table(true), &usual), &expected);
        assert_same(decide(&model, &new.table(true), &from_one), &expected);
    }
    assert_refused(read_with("1 1:1\n2 0:1\n", &from_one), "line 2 has index 0");
}

#[test]
fn a_model_of_a_table_finds_its_columns_in_text() {
    let [usual, from_zero] = [None, Some(true)].map(counting);
    for (seed, share) in (0..6).zip([0.0, 0.8].into_iter().cycle()) {
        let (old, new) = (Counts::new(seed, share), Counts::new(!seed, share));
        let mut model = train(&old.table(true), &usual, Scale::None);
        let expected = decide(&model, &new.table(true), &usual).unwrap();
        let told = train(&old.table(true), &from_zero, Scale::None);
        assert_same(decide(&told, &new.text(0), &usual), &expected);
        for _as_trained_and_in_libsvms_format in 0..2 {
            assert_asks(decide(&model, &new.text(0), &usual), "zero_based");
            assert_same(decide(&model, &new.text(0), &from_zero), &expected);
            assert_same(decide(&model, &new.text(1), &usual), &expected);
            model = Model::from_bytes(&model.to_bytes(ModelFormat::Libsvm).unwrap()).unwrap();
        }
        let scaled = train(&old.table(true), &usual, Scale::Standard);
        assert_asks(decide(&scaled, &new.text(0), &usual), "zero_based");
    }
}

#[test]
fn a_label_in_front_is_not_taken_for_a_feature() {
    let model = train("1 1:2 2:5\n-1 1:3 2:7\n", &ReadOptions::default(), Scale::None);
    let table = "1,2,5\n-1,3,7\n";
    assert_asks(decide(&model, table, &ReadOptions::default()), "label");
    assert_eq!(values(&batches(table, &choosing("1", &[]), &model).unwrap()[0]), [2., 5., 3., 7.]);
}

#[test]
fn labels_show_where_the_features_of_a_table_end() {
    // Every index is equally rare, so the zeros fit both ways of counting.
    let sign = |row: usize| ["-1", "1"][row % 2];
    let text: String = (0..24).map(|row| format!("{} {}:1\n", sign(row), row % 12 + 1)).collect();
    let cells = |row: usize| "0,".repeat(row % 12) + "1," + &"0,".repeat(11 - row % 12);
    let table: String = (1..12).map(|row| cells(row) + sign(row) + "\n").collect();
    let usual = ReadOptions::default();
    let model = train(&text, &usual, Scale::None);
    assert_same(decide(&model, &table, &usual), &decide(&model, &text, &usual).unwrap()[1..12]);
}
