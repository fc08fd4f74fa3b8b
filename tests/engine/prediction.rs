//! Many rows at a time are predicted by shorter ways, which must give the same answers.

use smo::{Control, KernelKind, Model, ModelParts, Prediction, Task};

use crate::problem::{KERNELS, Problem, Shape};

const SHAPES: [Shape; 3] = [Shape::Dense(9), Shape::Sparse(3000, 12), Shape::Binary(90, 9)];

/// The offset is moved to just beside some row's sum, where f32 would guess.
#[test]
fn classes_are_the_signs_of_the_decision_values() {
    for (kernel, shape) in
        KERNELS.into_iter().flat_map(|kernel| SHAPES.map(|shape| (kernel, shape)))
    {
        let problem = Problem::new(Task::CSvc, 600, shape, 1);
        let trained = problem.train(&problem.params(Task::CSvc, kernel));
        let mut unseen = Problem::new(Task::CSvc, 600, shape, 2);
        for (row, factor) in unseen.rows[100..].iter_mut().zip([1e-30, 0.5, 40.0, 1e25]) {
            row.iter_mut().for_each(|entry| entry.1 *= factor);
        }
        let values = unseen.decision_values(&trained);
        for (value, nudge) in values.iter().zip([1e-10, -1e-10, 1e-7, -1e-7, 1e-5, -1e-5]) {
            let mut decisions = trained.parts().decisions.clone();
            decisions[0].b += value + nudge;
            let model = Model::new(ModelParts { decisions, ..trained.parts().clone() }).unwrap();
            let signs = unseen.decision_values(&model).into_iter().map(|f| usize::from(f > 0.0));
            let expected: Vec<Prediction> = signs.map(Prediction::Class).collect();
            assert_eq!(model.predict(&unseen.matrix()).unwrap(), expected, "{kernel:?} {shape:?}");
        }
    }
}

#[test]
fn a_row_has_the_same_decision_values_alone_as_among_others() {
    for shape in SHAPES {
        let problem = Problem::with_classes(5, 700, shape, 3);
        let model = problem.train(&problem.params(Task::CSvc, KernelKind::Rbf));
        let alone = |i: usize| {
            model.decision_values(&problem.select([i]).matrix(), &Control::default()).unwrap()
        };
        assert_eq!(Vec::from_iter((0..700).flat_map(alone)), problem.decision_values(&model));
    }
}
