//! `smo inspect`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use smo::{Calibration, Hyperplane, Model, Result};

use crate::report::{Report, digits};
use crate::{describe, input};

/// A table of weights for more decision functions than this is only for `--json`.
const WIDEST_SHOWN: usize = 10;

/// Show what a model holds
#[derive(Args)]
#[command(after_help = "\
Examples:
  smo inspect model.smo
  smo inspect --json model.smo | jq .weights")]
pub struct Inspect {
    /// A model file, ours or LIBSVM's
    model: PathBuf,
    /// Report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let model = input::model(&self.model)?;
        let parts = model.parts();
        let mut report = Report::default();
        describe::settings(&mut report, &model);
        describe::fit(&mut report, &model);
        if let Some(summary) = parts.summary {
            report.fact("tolerance", summary.tolerance);
        }
        if !parts.class_sizes.is_empty() {
            report.fact("vectors_per_class", parts.class_sizes.clone());
        }
        report.fact("probabilities", model.probability_count() > 0);
        if let Some(Calibration::Laplace(scale)) = parts.calibration {
            report.fact("laplace_scale", scale);
        }
        if let Some(name) = &parts.schema.label_name {
            report.fact("label_column", name.as_str());
        }
        let planes = model.hyperplanes().unwrap_or_default();
        match self.json {
            true => columns_as_json(&mut report, &model, &planes),
            false => columns_as_table(&mut report, &model, &planes),
        }
        report.print(self.json)
    }
}

fn columns_as_json(report: &mut Report, model: &Model, planes: &[Hyperplane]) {
    let (parts, schema) = (model.parts(), &model.parts().schema);
    report.json_only("feature_names", schema.feature_names.clone());
    if let Some(scaling) = &parts.scaling {
        let columns = scaling.columns.iter().map(|scale| {
            let index = describe::index(schema, scale.column);
            json!({ "index": index, "shift": scale.shift, "factor": scale.factor })
        });
        report.json_only("scaling", columns.collect::<Value>());
    }
    if planes.len() > 1 {
        let classes = model.classes();
        let each = smo::pairs(classes.len()).zip(planes).map(|((i, j), plane)| {
            json!({
                "negative": classes[i].text(),
                "positive": classes[j].text(),
                "weights": describe::weights(model, plane),
                "b": plane.b,
            })
        });
        report.json_only("pairs", each.collect::<Value>());
    }
}

/// A line for each column that has a name, a scale or a weight.
fn columns_as_table(report: &mut Report, model: &Model, mut planes: &[Hyperplane]) {
    let (parts, schema) = (model.parts(), &model.parts().schema);
    if planes.len() > WIDEST_SHOWN {
        report.fact("weights", "too many to show; use --json");
        planes = &[];
    }
    let mut headings = vec!["column".to_owned()];
    let mut numbers: Vec<Vec<(u32, f64)>> = Vec::new();
    if let Some(scaling) = &parts.scaling {
        headings.extend(["shift".into(), "factor".into()]);
        let scales = || scaling.columns.iter();
        numbers.push(scales().map(|s| (s.column, s.shift)).collect());
        numbers.push(scales().map(|s| (s.column, s.factor)).collect());
    }
    let classes = model.classes();
    let mut pairs = smo::pairs(classes.len());
    let mut offsets = vec![String::new(); headings.len()];
    offsets[0] = "b, in f(x) = w.x - b".into();
    for plane in planes {
        headings.push(match pairs.next() {
            Some((i, j)) => format!("w: {} vs {}", classes[j], classes[i]),
            None => "w".into(),
        });
        numbers.push(plane.weights.clone());
        offsets.push(digits(plane.b, 6));
    }

    let line = |column: u32| {
        let zeros = vec!["0".to_owned(); numbers.len()];
        [vec![describe::feature(schema, column)], zeros].concat()
    };
    let named = (0..schema.feature_names.len() as u32).map(|column| (column, line(column)));
    let mut lines: BTreeMap<u32, Vec<String>> = named.collect();
    for (place, numbers) in (1..).zip(&numbers) {
        for &(column, number) in numbers {
            lines.entry(column).or_insert_with(|| line(column))[place] = digits(number, 6);
        }
    }
    let mut table = vec![headings];
    table.extend(lines.into_values());
    table.extend((!planes.is_empty()).then_some(offsets));
    if table.len() > 1 {
        report.table(&table);
    }
}
