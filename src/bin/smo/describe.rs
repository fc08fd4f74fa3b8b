//! Facts about a model, for the commands that report on one.

use serde_json::{Value, json};
use smo::{Hyperplane, Kernel, Label, Model, Notes, Schema, Task, Treatment};

use crate::report::Report;
use crate::settings::{SCALES, TASKS, kernel_name, name_of};

/// Past this many features, a sparse model's weights are given as index and value pairs.
const WIDE: usize = 1000;

/// The task and the kernel, with the parameters that they use.
pub fn settings(report: &mut Report, model: &Model) {
    let parts = model.parts();
    report.fact("task", name_of(TASKS, parts.task));
    report.fact("kernel", kernel_name(parts.kernel));
    if let Kernel::Polynomial { degree, .. } = parts.kernel {
        report.fact("degree", degree);
    }
    for (key, value) in [("gamma", parts.kernel.gamma()), ("coef0", parts.kernel.coef0())] {
        if let Some(value) = value {
            report.fact(key, value);
        }
    }
    if let Some(summary) = parts.summary {
        for (key, value) in used(parts.task, [summary.c, summary.nu, summary.tube]) {
            report.fact(key, value);
        }
    }
    let scale = parts.scaling.as_ref().map(|scaling| scaling.kind);
    report.fact("scale", name_of(SCALES, scale.unwrap_or_default()));
}

/// Those of C, nu and the tube that a task has, each with its key.
pub fn used(task: Task, values: [f64; 3]) -> impl Iterator<Item = (&'static str, f64)> {
    let has = [task.has_cost(), task.has_nu(), task.is_regression()];
    let all = ["cost", "nu", "tube"].into_iter().zip(values).zip(has);
    all.filter_map(|(setting, has)| has.then_some(setting))
}

/// The size of a data set.
pub fn data(report: &mut Report, rows: Option<usize>, features: usize, classes: &[Label]) {
    if let Some(rows) = rows {
        report.fact("rows", rows);
    }
    report.fact("features", features);
    let names: Value = classes.iter().map(Label::text).collect();
    match classes.is_empty() {
        true => report.json_only("classes", names),
        false => report.fact("classes", names),
    }
}

/// What the reading of a table did, for a program. A reader gets [`Notes::lines`] as hints.
pub fn notes(report: &mut Report, notes: &Notes) {
    let each = notes.columns.iter().map(|note| {
        let mut done =
            json!({ "column": note.name, "action": note.treatment.key(), "rows": note.rows });
        match note.treatment {
            Treatment::OneHot(categories) => done["categories"] = categories.into(),
            Treatment::Filled(median) => done["median"] = median.into(),
            _ => {}
        }
        done
    });
    report.json_only("preparation", each.collect::<Value>());
    report.json_only("unlabelled_rows", notes.unlabelled);
}

/// What the model was trained on, and what that came to.
pub fn fit(report: &mut Report, model: &Model) {
    let parts = model.parts();
    let rows = parts.summary.map(|summary| summary.rows);
    data(report, rows, model.features(), model.classes());
    report.fact("support_vectors", model.support_vector_count());
    if let Some(summary) = parts.summary {
        report.fact("objective", summary.objective);
        report.fact("kkt_gap", summary.kkt_gap);
        report.json_only("converged", summary.kkt_gap <= summary.tolerance);
    }
    if parts.decisions.len() == 1 {
        for plane in model.hyperplanes().unwrap_or_default() {
            report.json_only("weights", weights(model, &plane));
            report.json_only("b", plane.b);
            report.json_only("feature_names", parts.schema.feature_names.clone());
        }
    }
}

/// A weight for each feature, or for a wide sparse model `[index, weight]` pairs.
pub fn weights(model: &Model, plane: &Hyperplane) -> Value {
    let schema = &model.parts().schema;
    if model.parts().vectors.is_sparse() && schema.preparation.is_none() && model.features() > WIDE
    {
        let pair = |&(column, weight): &(u32, f64)| json!([index(schema, column), weight]);
        return plane.weights.iter().map(pair).collect();
    }
    let mut all = vec![0.0; model.features()];
    (plane.weights.iter()).for_each(|&(column, weight)| all[column as usize] = weight);
    all.into()
}

/// The number by which the training file knows a column.
pub fn index(schema: &Schema, column: u32) -> u64 {
    u64::from(column) + u64::from(!schema.zero_based)
}

/// A column's name, or failing that its number.
pub fn feature(schema: &Schema, column: u32) -> String {
    let name = schema.feature_names.get(column as usize).cloned();
    name.unwrap_or_else(|| format!("feature {}", index(schema, column)))
}
