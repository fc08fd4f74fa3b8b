//! `smo inspect`

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use smo::{Calibration, Column, Encoding, Hyperplane, Model, Result};

use crate::report::{Report, digits};
use crate::{describe, input};

/// A table of weights for more decision functions than this is only for `--json`.
const WIDEST_SHOWN: usize = 10;
/// A table with more lines than the first of these is cut down to the second.
const MOST_LINES: usize = 60;
const CUT_LINES: usize = 30;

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
    /// Show every column of a wide model, not just those with the largest weights
    #[arg(long)]
    all: bool,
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
            report.fact("vectors_per_class", model.support_vector_counts());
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
            false => {
                preparation_as_table(&mut report, &model, self.all);
                columns_as_table(&mut report, &model, &planes, self.all);
            }
        }
        report.print(self.json)
    }
}

fn columns_as_json(report: &mut Report, model: &Model, planes: &[Hyperplane]) {
    let (parts, schema) = (model.parts(), &model.parts().schema);
    report.json_only("feature_names", schema.feature_names.clone());
    if let Some(preparation) = &schema.preparation {
        let describe = |column: &Column| {
            let (key, value) = match &column.encoding {
                Encoding::Number { median } => ("median", json!(median)),
                Encoding::Texts(texts) => ("categories", json!(texts)),
                Encoding::Codes(codes) => ("categories", json!(codes)),
            };
            json!({ "name": column.name, key: value, "flags_gaps": column.flags_gaps })
        };
        report.json_only("columns", preparation.columns.iter().map(describe).collect::<Value>());
    }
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

/// How many of a table's `lines` are shown. A note says so, if not all are.
fn cut(report: &mut Report, lines: usize, all: bool, [things, which]: [&str; 2]) -> usize {
    if all || lines <= MOST_LINES {
        return lines;
    }
    let note = format!("{which} {CUT_LINES} of {lines}; --all or --json gives all");
    report.fact(&format!("{things}_shown"), note);
    CUT_LINES
}

/// A line for each column of the training table, if the model prepares it.
fn preparation_as_table(report: &mut Report, model: &Model, all: bool) {
    let Some(preparation) = &model.parts().schema.preparation else { return };
    let line = |column: &Column| {
        let (holds, gap) = match (&column.encoding, column.flags_gaps) {
            (Encoding::Number { median }, flagged) => {
                let flag = if flagged { " and a flag" } else { "" };
                ("numbers".into(), format!("{}{flag}", digits(*median, 6)))
            }
            (_, flagged) => {
                let gap = if flagged { "a category" } else { "no category" };
                (format!("categories: {}", column.categories().unwrap_or(0)), gap.into())
            }
        };
        vec![column.name.clone(), holds, gap]
    };
    let shown = cut(report, preparation.columns.len(), all, ["columns", "the first"]);
    let mut table = vec![["column", "holds", "a gap becomes"].map(String::from).to_vec()];
    table.extend(preparation.columns[..shown].iter().map(line));
    report.table(&table);
}

/// A line for each feature that has a name, a scale or a weight.
fn columns_as_table(report: &mut Report, model: &Model, mut planes: &[Hyperplane], all: bool) {
    let (parts, schema) = (model.parts(), &model.parts().schema);
    if planes.len() > WIDEST_SHOWN {
        report.fact("weights", "too many to show; use --json");
        planes = &[];
    }
    let heading = if schema.preparation.is_some() { "feature" } else { "column" };
    let mut headings = vec![heading.to_owned()];
    // Each list has the value of the features that it leaves out.
    let mut numbers: Vec<(Vec<(u32, f64)>, f64)> = Vec::new();
    if let Some(scaling) = &parts.scaling {
        headings.extend(["shift".into(), "factor".into()]);
        let scales = || scaling.columns.iter();
        numbers.push((scales().map(|s| (s.column, s.shift)).collect(), 0.0));
        numbers.push((scales().map(|s| (s.column, s.factor)).collect(), 1.0));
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
        numbers.push((plane.weights.clone(), 0.0));
        offsets.push(digits(plane.b, 6));
    }

    let listed = numbers.iter().flat_map(|list| &list.0).map(|entry| entry.0);
    let features: BTreeSet<u32> = listed.chain(0..schema.feature_names.len() as u32).collect();
    let mut features = Vec::from_iter(features);
    let which = if planes.is_empty() { "the first" } else { "by their weights, the largest" };
    let shown = cut(report, features.len(), all, ["features", which]);
    if shown < features.len() {
        // Weights in different units compare only after scaling.
        let size = |&feature: &u32| {
            let scale = parts.scaling.as_ref().and_then(|scaling| scaling.of_column(feature));
            let sizes =
                planes.iter().map(|plane| entry(&plane.weights, feature).map_or(0.0, f64::abs));
            sizes.fold(0.0, f64::max) / scale.map_or(1.0, |scale| scale.factor.abs())
        };
        features.sort_by_cached_key(|feature| Reverse(size(feature).to_bits()));
    }
    let line = |&feature: &u32| {
        let cells =
            numbers.iter().map(|(list, absent)| digits(entry(list, feature).unwrap_or(*absent), 6));
        [describe::feature(schema, feature)].into_iter().chain(cells).collect()
    };
    let mut table = vec![headings];
    table.extend(features[..shown].iter().map(line));
    table.extend((!planes.is_empty()).then_some(offsets));
    if table.len() > 1 {
        report.table(&table);
    }
}

/// A feature's number in a list that is in the order of its features.
fn entry(list: &[(u32, f64)], feature: u32) -> Option<f64> {
    list.binary_search_by_key(&feature, |entry| entry.0).ok().map(|at| list[at].1)
}
