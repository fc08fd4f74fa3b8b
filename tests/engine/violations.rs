//! The optimality conditions, tested on the parts of a data set.

use smo::{Control, Dataset, KernelKind, Model, ModelParts, Params, Rows, Task, Violations};

use crate::problem::{Problem, Shape};

fn violations(model: &Model, data: &Dataset, support: &[(usize, u32)], p: &Params) -> Violations {
    model.violations(data, support, (p.c, p.tube), &Control::default()).unwrap()
}

/// The KKT gap of `model` over the two halves of `problem`, whose first rows it was trained on.
fn gap_by_halves(problem: &Problem, params: &Params, model: &Model) -> f64 {
    let [first, second] = [0..150, 150..300].map(|half| {
        let rows = model.support_rows().unwrap().iter().map(|&row| row as usize).zip(0..);
        let own = rows.filter(|(row, _)| half.contains(row)).map(|(row, v)| (row - half.start, v));
        violations(model, &problem.select(half.clone()).data(), &Vec::from_iter(own), params)
    });
    let pairs = first.extremes.iter().zip(&second.extremes);
    pairs.map(|(a, b)| a[0].max(b[0]) + a[1].max(b[1])).fold(0.0, f64::max)
}

#[test]
fn the_parts_give_the_gap_of_the_whole() {
    let classes = Problem::with_classes(3, 300, Shape::Dense(4), 1);
    let numbers = Problem::new(Task::EpsilonSvr, 300, Shape::Sparse(20, 5), 2);
    for (task, mut problem) in [(Task::CSvc, classes), (Task::EpsilonSvr, numbers)] {
        problem.weights = (0..300).map(|row| f64::from(row % 4) / 3.0).collect();
        let params = problem.params(task, KernelKind::Rbf);
        let model = problem.train(&params);
        let reported = model.parts().summary.unwrap().kkt_gap;
        assert!((gap_by_halves(&problem, &params, &model) - reported).abs() < 1e-9);
        let partial = problem.select(0..200).train(&params);
        assert!(gap_by_halves(&problem, &params, &partial) > 0.5);
    }
}

#[test]
fn a_row_violates_by_its_distance_from_the_margin() {
    // The model is f(x) = x.
    let data = |x: &[f64], y: &[f64]| Dataset::new(Rows::dense(x.to_vec(), 1)?, y.to_vec());
    let params = Params { kernel: KernelKind::Linear, ..Params::default() };
    let model = smo::train(&data(&[-1.0, 1.0], &[1.0, 2.0]).unwrap(), &params).unwrap();
    let others = data(&[0.25, 3.0, 0.5], &[2.0, 2.0, 1.0]).unwrap();
    let found = violations(&model, &others, &[], &params);
    assert_eq!((found.of_rows, found.extremes), (vec![0.75, -2.0, 1.5], vec![[0.75, 1.5]]));

    let refusal = |model: &Model, data: &Dataset, support: &[(usize, u32)]| {
        model.violations(data, support, (1.0, 0.0), &Control::default()).unwrap_err().to_string()
    };
    assert!(refusal(&model, &others, &[(3, 0)]).contains("no row 3"));
    assert!(refusal(&model, &data(&[0.0], &[7.0]).unwrap(), &[]).contains("lacks class 7"));
    let nu = Model::new(ModelParts { task: Task::NuSvc, ..model.into_parts() }).unwrap();
    assert!(refusal(&nu, &others, &[]).contains("only C-SVC"));
}
