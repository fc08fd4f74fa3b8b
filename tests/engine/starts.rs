//! Gamma from the data, a start from an earlier model, and a limit on steps.

use smo::{Control, Dataset, Error, KernelKind, Model, Params, Rows, Scale, Task};

use crate::command::assert_close;
use crate::conditions::assert_optimal;
use crate::problem::{CONVEX, Problem, Shape, TASKS, settings};

fn problem(task: Task, count: usize, seed: u64) -> Problem {
    match task.is_classification() {
        true => Problem::with_classes(3, count, Shape::Dense(4), seed),
        false => Problem::new(task, count, Shape::Dense(4), seed),
    }
}

fn train_from(problem: &Problem, params: &Params, earlier: &Model) -> Model {
    smo::train_from(&problem.data(), params, earlier, &Control::default()).unwrap()
}

fn steps(model: &Model) -> u64 {
    model.steps().unwrap().iter().sum()
}

#[test]
fn gamma_by_variance_counts_the_zeros_of_sparse_rows() {
    // The values 3, 0, 0 and 1 have the variance 1.5.
    let dense = Rows::dense(&[3.0, 0.0, 0.0, 1.0], 2).unwrap();
    let sparse = Rows::sparse(&[0, 1, 2], &[0, 1], &[3.0, 1.0], 2).unwrap();
    for rows in [dense, sparse] {
        let params = Params { gamma_by_variance: true, ..Params::default() };
        let model = smo::train(&Dataset::new(rows, &[1.0, 2.0]).unwrap(), &params).unwrap();
        assert_eq!(model.parts().kernel.gamma(), Some(1.0 / 3.0));
    }
}

#[test]
fn any_start_leads_to_the_optimum() {
    for (task, kernel, seed) in settings(&CONVEX) {
        let all = problem(task, 400, seed);
        let params = all.params(task, kernel);
        let earlier = all.select(0..300).train(&params);
        for (ids, c, nu) in [(0..400, 2.0, params.nu), (150..400, 0.1, 0.9), (0..300, 30.0, 0.65)] {
            let (problem, params) = (all.select(ids.rev()), Params { c, nu, ..params.clone() });
            assert_optimal(&problem, &params, &train_from(&problem, &params, &earlier));
        }
    }
}

#[test]
fn a_start_at_the_optimum_takes_few_steps_whatever_the_order_of_the_rows() {
    for task in TASKS {
        let problem = problem(task, 600, 1);
        let params = Params { scale: Scale::Range, ..problem.params(task, KernelKind::Rbf) };
        let earlier = problem.train(&params);
        let loaded = Model::new(earlier.parts().clone()).unwrap();
        let again = train_from(&problem.select((0..600).rev()), &params, &loaded);
        assert!(5 * steps(&again) < steps(&earlier), "{task:?}: {}", steps(&again));
    }
}

#[test]
fn the_step_limit_gives_the_unfinished_model_which_training_can_finish() {
    for task in TASKS {
        let problem = problem(task, 900, 2);
        let params = problem.params(task, KernelKind::Rbf);
        let limited = Params { max_steps: Some(7), ..params.clone() };
        let Err(Error::StepLimit { model }) = smo::train(&problem.data(), &limited) else {
            panic!("{task:?} did not reach the limit");
        };
        assert!(model.steps().unwrap().iter().all(|&steps| steps == 7));
        assert!(model.parts().summary.unwrap().kkt_gap > params.tolerance);
        assert_optimal(&problem, &params, &train_from(&problem, &params, &model));
        let ample = problem.train(&Params { max_steps: Some(1 << 40), ..params.clone() });
        assert_eq!(ample.parts(), problem.train(&params).parts());
    }
}

#[test]
fn a_model_and_its_clone_know_their_support_vectors_rows() {
    let problem = problem(Task::CSvc, 100, 3);
    let model = problem.train(&Params { probability: true, ..Params::default() }).clone();
    let (rows, matrix) = (model.support_rows().unwrap(), problem.matrix());
    assert!(model.support_vectors().iter().eq(rows.iter().map(|&row| matrix.row(row as usize))));
    assert_eq!((model.decisions().len(), model.steps().unwrap().len()), (3, 3));
    let total = model.predict_probabilities(&matrix).unwrap().iter().sum::<f64>();
    assert_close(&[total], &[100.0], 1e-9, "probabilities");
}
