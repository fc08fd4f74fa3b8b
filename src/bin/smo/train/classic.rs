//! `--solver`: the two classic algorithms, from a data set to a model.

use clap::ValueEnum;
use smo::classic::{self, Fit, Sample, Settings, Simplified};
use smo::{Classes, Control, Dataset, Decision, Error, Kernel, KernelKind, Model, ModelParts};
use smo::{Params, Result, Rows, Scaling, Summary, Task};

/// The classic algorithms need every zero stored: 2 GiB at this limit.
const MOST_VALUES: usize = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Solver {
    Fast,
    Platt,
    Simplified,
}

/// Refuses what the classic algorithms would otherwise ignore.
pub fn check(params: &Params, validates: bool, weights_rows: bool) -> Result<()> {
    let weighted = weights_rows || params.balanced || !params.class_weights.is_empty();
    let unsupported = [
        (params.task != Task::CSvc, "a task other than c-svc"),
        (params.kernel != KernelKind::Linear, "a kernel other than linear"),
        (params.probability, "probabilities"),
        (weighted, "weights"),
        (validates, "cross-validation"),
    ];
    match unsupported.iter().find(|(asked, _)| *asked) {
        Some((_, what)) => {
            Err(Error::Parameter(format!("only the default --solver can be used with {what}")))
        }
        None => Ok(()),
    }
}

impl Solver {
    pub fn train(self, data: &Dataset, params: &Params, control: &Control) -> Result<Model> {
        if self == Solver::Fast {
            return smo::train_with(data, params, control);
        }
        let classes = data.classes()?;
        if classes.labels().len() != 2 {
            return Err(Error::data(format!(
                "there are {} classes, and only the default --solver takes more than two",
                classes.labels().len()
            )));
        }
        let scaling = Scaling::of(params.scale, data);
        let scaled = scaling.as_ref().map(|s| s.apply(data.rows())).transpose()?;
        let x = filled(scaled.as_ref().unwrap_or(data.rows()))?;
        let signs = classes.of_rows().iter().map(|&c| 2.0 * f64::from(c) - 1.0);
        let y: Vec<f64> = signs.collect();
        let sample = Sample::new(&x, data.rows().features(), &y)?;
        // The classic tolerance bounds each side of the gap, and `-e` the whole of it.
        let (c, tolerance) = (params.c, params.tolerance / 2.0);
        let fit = if self == Solver::Platt {
            let settings = Settings { c, tolerance, ..Settings::default() };
            classic::train_platt(sample, settings, classic::seeded(params.seed), control)?
        } else {
            let settings = Simplified { c, tolerance, ..Simplified::default() };
            classic::train_simplified(sample, settings, params.seed, control)?
        };
        Model::new(ModelParts {
            scaling,
            schema: data.schema().clone(),
            ..parts(&fit, (&x, &y), &classes, params)?
        })
    }
}

fn filled(rows: &Rows) -> Result<Vec<f64>> {
    let count = rows.len().saturating_mul(rows.features());
    if count > MOST_VALUES {
        return Err(Error::Limit(format!(
            "with its zeros the data has {count} values, and only the default --solver takes \
             more than {MOST_VALUES}"
        )));
    }
    let mut values = vec![0.0; count];
    for (row, values) in rows.iter().zip(values.chunks_mut(rows.features())) {
        row.entries().for_each(|(j, v)| values[j as usize] = v);
    }
    Ok(values)
}

fn parts(
    fit: &Fit,
    (x, y): (&[f64], &[f64]),
    classes: &Classes,
    params: &Params,
) -> Result<ModelParts> {
    let features = fit.weights.len();
    let row = |i: usize| &x[i * features..][..features];
    let supporting = |sign: f64| (0..y.len()).filter(move |&i| y[i] == sign && fit.alpha[i] > 0.0);
    let ids: Vec<usize> = supporting(-1.0).chain(supporting(1.0)).collect();

    // The KKT gap: how far the rows whose y·alpha can rise stand above those whose can fall.
    let residual = |i: usize| y[i] - classic::dot(&fit.weights, row(i));
    let end = |i: usize, direction: f64| if y[i] == direction { params.c } else { 0.0 };
    let can_move = |direction| (0..y.len()).filter(move |&i| fit.alpha[i] != end(i, direction));
    let rise = can_move(1.0).map(residual).fold(f64::MIN, f64::max);
    let fall = can_move(-1.0).map(residual).fold(f64::MAX, f64::min);

    let values: Vec<f64> = ids.iter().flat_map(|&i| row(i)).copied().collect();
    Ok(ModelParts {
        task: Task::CSvc,
        kernel: Kernel::Linear,
        classes: classes.labels().to_vec(),
        vectors: Rows::dense(values, features)?,
        class_sizes: vec![supporting(-1.0).count(), supporting(1.0).count()],
        decisions: vec![Decision {
            vectors: (0..ids.len() as u32).collect(),
            coefficients: ids.iter().map(|&i| y[i] * fit.alpha[i]).collect(),
            b: fit.b,
        }],
        scaling: None,
        calibration: None,
        schema: Default::default(),
        summary: Some(Summary {
            rows: y.len(),
            c: params.c,
            tolerance: params.tolerance,
            objective: fit.objective,
            kkt_gap: (rise - fall).max(0.0),
            ..Summary::default()
        }),
    })
}
