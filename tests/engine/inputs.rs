//! Rows in f32, with SciPy's indices, and from other crates.

use smo::formats::ModelFormat;
use smo::{Control, Dataset, KernelKind, Label, Model, Params, Rows, Scale, Task};

use crate::problem::{KERNELS, Problem, Shape, settings};

fn bytes(model: &Model) -> Vec<u8> {
    model.to_bytes(ModelFormat::Smo).unwrap()
}

fn assert_same_results(problem: &Problem, rows: Rows, params: &Params) {
    let data = Dataset::new(rows, &problem.targets).unwrap();
    // This shows a widened copy, once there is one.
    let before = format!("{data:?}");
    let (model, expected) = (smo::train(&data, params).unwrap(), problem.train(params));
    assert!(bytes(&model) == bytes(&expected), "{params:?}");
    assert_eq!(model.decision_function(data.rows()).unwrap(), problem.decision_values(&expected));
    assert_eq!(model.predict(data.rows()).unwrap(), expected.predict(&problem.matrix()).unwrap());
    let [found, expected] = [&data, &problem.data()]
        .map(|data| smo::cross_validate(data, params, 3, &Control::default()).unwrap());
    assert_eq!(found, expected);
    assert!(format!("{data:?}") == before, "{params:?} made a copy");
    assert!(data.rows().iter().eq(problem.matrix().iter()));
    assert!(format!("{data:?}") != before);
}

#[test]
fn rows_of_f32_give_the_model_of_the_widened_values_without_a_copy() {
    for (task, kernel, seed) in settings(&KERNELS) {
        for shape in [Shape::Dense(9), Shape::Sparse(200, 6), Shape::Binary(30, 4)] {
            let problem = Problem::new(task, 160, shape, seed).mapped(|_, v| f64::from(v as f32));
            let scale = [Scale::None, Scale::Standard][seed as usize % 2];
            let usual = problem.params(task, kernel);
            let gamma = usual.gamma.filter(|_| seed % 3 != 0);
            let params = Params { scale, gamma, gamma_by_variance: true, ..usual };
            let matrix = problem.matrix();
            let entries = || matrix.iter().flat_map(|row| row.entries());
            let values = Vec::from_iter(entries().map(|entry| entry.1 as f32));
            if !problem.sparse {
                assert_same_results(&problem, Rows::dense_f32(&values, 9).unwrap(), &params);
                continue;
            }
            let mut starts = vec![0];
            problem
                .rows
                .iter()
                .for_each(|row| starts.push(starts[starts.len() - 1] + row.len() as i32));
            let columns = Vec::from_iter(entries().map(|entry| entry.0 as i32));
            let rows = Rows::csr(&starts, &columns, &values, problem.features).unwrap();
            let [starts, columns] =
                [&starts, &columns].map(|all| Vec::from_iter(all.iter().map(|&i| i64::from(i))));
            assert!(rows == Rows::csr(&starts, &columns, &values, problem.features).unwrap());
            assert_same_results(&problem, rows, &params);
        }
    }
}

#[test]
fn bad_indices_and_values_are_named() {
    let cause = |rows: smo::Result<Rows>| rows.unwrap_err().to_string();
    assert!(cause(Rows::csr(&[0i32, 1], &[-1i32], &[1.0f32], 3)).contains("row 0 has column -1"));
    assert!(cause(Rows::csr(&[0i64, 1], &[-1i64], &[1.0f64], 3)).contains("column 0 is -1"));
    assert!(cause(Rows::csr(&[0i64, 1], &[1i64 << 32], &[1.0f64], 3)).contains("4294967296"));
    assert!(cause(Rows::csr(&[0i32, -1, 1], &[0i32], &[1.0f32], 3)).contains("row start"));
    assert!(cause(Rows::csr(&[0i64, -1, 1], &[0i64], &[1.0f32], 3)).contains("row start"));
    assert!(cause(Rows::dense_f32(&[1.0, f32::NAN], 1)).contains("row 1, column 0"));
}

#[test]
fn arrays_of_any_layout_become_rows() {
    let array = ndarray::array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let rows = Rows::try_from(&array).unwrap();
    assert_eq!(rows.row(0).values().as_ptr(), array.as_ptr());
    let transposed = Rows::dense(&[1.0, 4.0, 2.0, 5.0, 3.0, 6.0], 2).unwrap();
    assert_eq!(Rows::try_from(array.t()).unwrap(), transposed);
    assert!(Rows::try_from(&array.mapv(|v: f64| v as f32)).unwrap().iter().eq(rows.iter()));
}

#[test]
fn models_and_parameters_go_through_serde() {
    let class_weights = vec![(Label::new("2"), 3.0)];
    let params = Params { kernel: KernelKind::Linear, class_weights, ..Params::default() };
    let model = Problem::new(Task::CSvc, 40, Shape::Dense(2), 1).train(&params);
    let text = serde_json::to_string(&(&params, &model)).unwrap();
    let (params_again, model_again): (Params, Model) = serde_json::from_str(&text).unwrap();
    assert!(params_again == params && bytes(&model_again) == bytes(&model));
    assert_eq!(serde_json::from_str::<Params>(r#"{"c": 5}"#).unwrap().c, 5.0);
    assert!(serde_json::from_str::<Model>("[1, 2, 3]").is_err());
}
