//! Ways of posing one problem that must give one answer.

use rand::seq::SliceRandom;
use smo::{Control, Dataset, KernelKind, Params, Rows, Scale, Task};

use crate::command::assert_close;
use crate::conditions::kernel;
use crate::problem::{CONVEX, Problem, Shape, TASKS, generator, settings};

/// Tight enough that two runs land on the same answer.
fn tight(params: Params) -> Params {
    Params { tolerance: 1e-8, ..params }
}

/// Trains on both problems that `pose` makes from one, for every task and convex kernel.
fn assert_same_answer(shape: Shape, scale: Scale, pose: impl Fn(&Problem) -> [Problem; 2]) {
    for (task, kernel, seed) in settings(&CONVEX) {
        // Centred rows surround the origin, where this problem's answer is zero.
        if (task, kernel) == (Task::OneClass, KernelKind::Linear) && scale != Scale::None {
            continue;
        }
        let problem = Problem::new(task, 200, shape, seed);
        let params = Params { scale, ..tight(problem.params(task, kernel)) };
        let [first, second] = pose(&problem).map(|posed| posed.train(&params));
        let [found, expected] = [&first, &second].map(|model| problem.decision_values(model));
        assert_close(&found, &expected, 1e-4, &params);
        let [found, expected] = [first, second].map(|m| [m.parts().summary.unwrap().objective]);
        assert_close(&found, &expected, 1e-5, &params);
    }
}

#[test]
fn row_order_makes_no_difference() {
    assert_same_answer(Shape::Dense(5), Scale::None, |problem| {
        let mut order: Vec<usize> = (0..problem.rows.len()).collect();
        order.shuffle(&mut generator(1));
        [problem.select(order), problem.clone()]
    });
}

#[test]
fn dense_and_sparse_rows_are_the_same() {
    for shape in [Shape::Sparse(40, 5), Shape::Binary(40, 8)] {
        assert_same_answer(shape, Scale::None, |problem| {
            [false, true].map(|sparse| Problem { sparse, ..problem.clone() })
        });
    }
}

#[test]
fn weight_two_repeats_a_row_and_weight_zero_drops_it() {
    for scale in [Scale::None, Scale::Standard, Scale::Range] {
        assert_same_answer(Shape::Dense(5), scale, |problem| {
            let ids = 0..problem.rows.len();
            let mut weighted = problem.clone();
            weighted.weights = ids.clone().map(|i| (i % 3) as f64).collect();
            [weighted, problem.select(ids.flat_map(|i| vec![i; i % 3]))]
        });
    }
}

#[test]
fn stored_scaling_is_scaling_the_data_first() {
    for kernel in CONVEX {
        let plain = Problem::new(Task::CSvc, 200, Shape::Dense(3), 4);
        let raw = plain.mapped(|j, value| value * [1e-3, 1.0, 1e4][j as usize] + 50.0);
        let mean = |j: u32, of: &dyn Fn(f64) -> f64| {
            let each = raw.rows.iter().map(|row| of(row[j as usize].1));
            each.sum::<f64>() / raw.rows.len() as f64
        };
        let scaled = raw.mapped(|j, value| {
            let centre = mean(j, &|v| v);
            (value - centre) / mean(j, &|v| (v - centre).powi(2)).sqrt()
        });
        let mut params = tight(scaled.params(Task::CSvc, kernel));
        let expected = scaled.decision_values(&scaled.train(&params));
        params.scale = Scale::Standard;
        let model = raw.train(&params);
        assert_close(&raw.decision_values(&model), &expected, 1e-4, kernel);
        for plane in model.hyperplanes().unwrap_or_default() {
            let dot = |row: &Vec<_>| self::kernel(smo::Kernel::Linear, row, &plane.weights);
            let found: Vec<f64> = raw.rows.iter().map(|row| dot(row) - plane.b).collect();
            assert_close(&found, &expected, 1e-4, "weights in the data's own units");
        }
    }
}

#[test]
fn a_precomputed_kernel_is_the_kernel() {
    for task in TASKS {
        let problem = match task.is_classification() {
            true => Problem::with_classes(3, 150, Shape::Dense(4), 5),
            false => Problem::new(task, 150, Shape::Dense(4), 5),
        };
        let mut params = tight(problem.params(task, KernelKind::Rbf));
        let expected = problem.decision_values(&problem.train(&params));
        let (rbf, rows) = (params.kernel_for(4), &problem.rows);
        let against_all = |u| rows.iter().map(move |v| kernel(rbf, u, v));
        let values: Vec<f64> = rows.iter().flat_map(|u| against_all(u)).collect();
        let matrix = Rows::dense(values, rows.len()).unwrap();
        params.kernel = KernelKind::Precomputed;
        let data = Dataset::new(matrix.clone(), &problem.targets[..]).unwrap();
        let model = smo::train(&data, &params).unwrap();
        let found = model.decision_values(&matrix, &Control::default()).unwrap();
        assert_close(&found, &expected, 1e-4, task);
    }
}

#[test]
fn an_index_never_seen_in_training_counts_in_an_rbf_distance() {
    let problem = Problem::new(Task::CSvc, 100, Shape::Sparse(20, 5), 6);
    let params = problem.params(Task::CSvc, KernelKind::Rbf);
    let model = problem.train(&params);
    let mut wider = problem.clone();
    wider.features = 1000;
    wider.rows.iter_mut().for_each(|row| row.push((999, 1.5)));
    let (b, fading) = (model.parts().decisions[0].b, -params.gamma.unwrap() * 2.25);
    let mut expected = problem.decision_values(&model);
    (expected.iter_mut()).for_each(|f| *f = (*f + b) * fading.exp() - b);
    assert_close(&wider.decision_values(&model), &expected, 1e-4, "faded");
}
