//! LIBSVM's model file.

use std::fs;
use std::process::Command;

use rand::RngExt;
use smo::formats::{ModelFormat, ReadOptions};
use smo::{Control, Kernel, Label, Model, Prediction};

use crate::common::program;
use crate::support::*;

const FILE: &str = "svm_type c_svc\nkernel_type rbf\ngamma 0.25\nnr_class 3\ntotal_sv 3\n\
    rho 0.5 0 -1.5\nlabel 7 -1 3\nprobA -1 -2 -3\nprobB 0.25 0 -0.75\nnr_sv 1 1 1\nSV\n\
    1 2 1:0.1 3:0 \n-1 0 2:1e-300 \n-2 -0.30000000000000004 \n";

fn text_of(model: &Model) -> String {
    String::from_utf8(model.to_bytes(ModelFormat::Libsvm).unwrap()).unwrap()
}

#[test]
fn a_file_keeps_its_class_order_and_changes_sign() {
    let model = Model::from_bytes(FILE.as_bytes()).unwrap();
    assert_eq!(model.classes(), ["7", "-1", "3"].map(Label::new));
    let decisions = model.parts().decisions.iter();
    let found: Vec<_> = decisions.map(|d| (&d.vectors[..], &d.coefficients[..], d.b)).collect();
    let expected: [(&[u32], &[f64], f64); 3] =
        [(&[0, 1], &[-1.0, 1.0], -0.5), (&[0, 2], &[-2.0, 2.0], 0.0), (&[2], &[0.1 + 0.2], 1.5)];
    assert_eq!(found, expected);
    assert_eq!(text_of(&model), FILE);
    let from_windows = Model::from_bytes(FILE.replace('\n', "\r\n").as_bytes()).unwrap();
    assert_eq!(from_windows.parts(), model.parts());
}

#[test]
fn a_single_class_needs_no_vectors() {
    let file =
        "svm_type c_svc\nkernel_type linear\nnr_class 1\ntotal_sv 0\nrho\nlabel 4\nnr_sv 0\nSV\n";
    let model = Model::from_bytes(file.as_bytes()).unwrap();
    let batch = &batches("1 1:5\n", &ReadOptions::default(), &model).unwrap()[0];
    assert_eq!(model.predict(batch.rows()).unwrap(), [Prediction::Class(0)]);
    assert_eq!(text_of(&model), file);
}

#[test]
fn a_coefficient_of_minus_zero_is_written_as_zero() {
    let file =
        "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n2 1:3 \n";
    let mut parts = Model::from_bytes(file.as_bytes()).unwrap().into_parts();
    parts.decisions[0].coefficients[0] = -0.0;
    assert!(text_of(&Model::new(parts).unwrap()).ends_with("SV\n0 1:3 \n"));
}

#[test]
fn random_models_come_back_whole() {
    for seed in 0..200 {
        let model = random_model(seed, true);
        let back = Model::from_bytes(text_of(&model).as_bytes()).unwrap();
        assert_eq!(back.parts(), model.parts(), "seed {seed}");
    }
}

#[test]
fn columns_that_no_vector_uses_keep_their_place() {
    let table = model_of(&read("0,5,0,1\n0,0,0,2\n").unwrap(), Kernel::Linear);
    let mut from_zero = table.parts().clone();
    from_zero.schema.zero_based = true;
    for model in [table, Model::new(from_zero).unwrap()] {
        let back = Model::from_bytes(text_of(&model).as_bytes()).unwrap();
        assert_eq!((back.features(), back.parts().vectors.row(0).get(1)), (3, 5.0));
    }
}

#[test]
fn every_cut_is_refused() {
    for length in 1..FILE.len() {
        assert_refused(Model::from_bytes(&FILE.as_bytes()[..length]), "cut short");
    }
}

#[test]
fn lies_and_damage_are_refused() {
    for (from, to, cause) in [
        ("total_sv 3", "total_sv 2000000000", "promises 2000000000 support vectors, 3 found"),
        ("total_sv 3", "total_sv 2", "line 14 is past the 2 support vectors"),
        ("total_sv 3", "total_sv -3", "line 5: total_sv cannot be \"-3\""),
        ("nr_class 3", "nr_class 2000000000", "more than the limit"),
        ("nr_class 3", "nr_class 4", "line 7: label has 3 values, 4 expected"),
        ("nr_sv 1 1 1", "nr_sv 1 1 2000000000", "disagree"),
        ("gamma 0.25\n", "", "the header has no gamma"),
        ("gamma 0.25", "gamma 0,25", "gamma cannot be \"0,25\""),
        ("gamma 0.25", "gamma nan", "gamma must be a finite number"),
        ("gamma 0.25", "gamma 1\ngamma 2", "line 4 repeats gamma"),
        ("gamma", "delta", "line 3 has an unknown key"),
        ("rbf", "laplace", "kernel_type \"laplace\" is unknown"),
        ("probB 0.25 0 -0.75\n", "", "probability data is incomplete"),
        ("-1 0 2:", "-1 2:", "line 13, column 2 is not a coefficient"),
        ("-1 0 2:", "-1 inf 2:", "not finite"),
        ("3:0", "3:nan", "line 12, column 4 (index 3) is not a finite number"),
    ] {
        assert_refused(Model::from_bytes(FILE.replace(from, to).as_bytes()), cause);
    }
}

#[test]
fn writing_is_refused_only_where_it_would_change_a_result() {
    let labelled = |label: &str| {
        let mut parts = Model::from_bytes(FILE.as_bytes()).unwrap().into_parts();
        parts.classes[0] = Label::new(label);
        Model::new(parts).unwrap().to_bytes(ModelFormat::Libsvm)
    };
    assert_eq!(labelled("+7.0").unwrap(), FILE.as_bytes());
    for label in ["pass", "0.5", "2147483648"] {
        assert_refused(labelled(label), &format!("cannot hold the label \"{label}\""));
    }
    assert_refused(random_model(3, false).to_bytes(ModelFormat::Libsvm), "scaling");
}

/// Rows of three classes, as features and as a precomputed linear kernel.
fn three_classes() -> [String; 2] {
    let mut random = seeded(1);
    let labels = [5, -2, 1].repeat(20);
    let point =
        |&label: &i32| [(); 3].map(|()| f64::from(label) / 9.0 + random.random_range(-0.5..0.5));
    let points: Vec<[f64; 3]> = labels.iter().map(point).collect();
    let [mut features, mut kernel] = [String::new(), String::new()];
    for (serial, (label, u)) in (1..).zip(labels.iter().zip(&points)) {
        features += &format!("{label} 1:{} 2:{} 4:{}\n", u[0], u[1], u[2]);
        kernel += &format!("{label} 0:{serial}");
        for (index, v) in (1..).zip(&points) {
            kernel += &format!(" {index}:{}", u[0] * v[0] + u[1] * v[1] + u[2] * v[2]);
        }
        kernel += "\n";
    }
    [features, kernel]
}

#[test]
fn libsvm_and_we_read_each_others_files_alike() {
    let (Some(train), Some(predict)) = (program("svm-train"), program("svm-predict")) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let run = |program, arguments: String| {
        crate::common::c::run(Command::new(program).current_dir(&folder).args(arguments.split(' ')))
    };
    let texts = three_classes();
    for (task, kernel) in (0..25).map(|case| (case / 5, case % 5)) {
        let (text, b) = (&texts[usize::from(kernel == 4)], usize::from(task != 2));
        fs::write(at("data"), text).unwrap();
        run(&train, format!("-q -s {task} -t {kernel} -r 0.5 -b {b} data theirs"));
        let model = Model::load(at("theirs")).unwrap();
        model.save_as(at("ours"), ModelFormat::Libsvm).unwrap();
        let [theirs, ours] = ["theirs", "ours"].map(|name| {
            run(&predict, format!("-b {b} data {name} out"));
            fs::read_to_string(at("out")).unwrap()
        });
        assert_eq!(ours, theirs, "-s {task} -t {kernel}");

        let batch = &batches(text, &ReadOptions::default(), &model).unwrap()[0];
        let (predictions, probabilities) = match model.probability_count() {
            0 => (model.predict(batch.rows()).unwrap(), Vec::new()),
            _ => (model.probabilities(batch.rows(), &Control::default())).unwrap(),
        };
        let lines = theirs.lines().filter(|line| !line.starts_with("labels"));
        let mut probabilities = probabilities.into_iter();
        for (line, prediction) in lines.zip(predictions) {
            let ours = match prediction {
                Prediction::Class(class) => model.classes()[class].number().unwrap(),
                Prediction::Value(value) => value,
            };
            let ours = [ours].into_iter().chain(&mut probabilities);
            for (theirs, ours) in line.split(' ').zip(ours) {
                let theirs: f64 = theirs.parse().unwrap();
                assert!((ours - theirs).abs() < 1e-4, "-s {task} -t {kernel}: {line}");
            }
        }
    }
}
