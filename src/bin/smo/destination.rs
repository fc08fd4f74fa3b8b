//! Refusing, before any work is done, a place that a result must not go to.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use smo::formats::{Content, Source, csv_cell};
use smo::{Error, Label, Result};

use crate::output::{Output, is_replaceable};
use crate::streams::is_dash;

/// The kinds of file that commands write.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Model,
    /// Of a model with these classes, beside the kept columns with these names.
    Predictions(&'a [Label], &'a [String]),
    Picture,
    Header,
}

impl Kind<'_> {
    fn name(self) -> &'static str {
        match self {
            Kind::Model => "a model",
            Kind::Predictions(..) => "predictions",
            Kind::Picture => "a picture",
            Kind::Header => "a C header",
        }
    }
}

/// Refuses a path that cannot be written, is one of the `inputs`, or holds data or a model and
/// would get another `kind` of file.
pub fn check(path: Option<&Path>, kind: Kind, inputs: &[&Path]) -> Result<()> {
    let Some(path) = path.filter(|path| !is_dash(path) && is_replaceable(path)) else {
        return Ok(());
    };
    let name = path.display();
    if let Ok(file) = fs::canonicalize(path)
        && (inputs.iter()).any(|input| fs::canonicalize(input).is_ok_and(|input| input == file))
    {
        let cause = format!("{name} is an input, and writing to it would destroy it");
        return Err(Error::Parameter(cause));
    } else if !Output::create(Some(path))?.replaces() {
        return Ok(());
    }
    let held = match (content(path, kind)?, kind) {
        (Content::Other, _)
        | (Content::Model, Kind::Model)
        | (Content::Predictions, Kind::Predictions(..)) => return Ok(()),
        (Content::Model, _) => "the model",
        (Content::Data | Content::Predictions, _) => "the table or data set",
        (Content::Binary, _) => "what may be data",
    };
    Err(Error::Parameter(format!(
        "writing {} to {name} would destroy {held} in it; choose another name, or remove it first",
        kind.name()
    )))
}

fn content(path: &Path, kind: Kind) -> Result<Content> {
    let (labels, kept) = match kind {
        Kind::Predictions(labels, kept) => (labels, kept),
        _ => Default::default(),
    };
    let header: String = kept.iter().map(|name| format!("{},", csv_cell(name))).collect();
    let mut start = Vec::new();
    _ = File::open(path)
        .and_then(|file| file.take(64 + header.len() as u64).read_to_end(&mut start));
    // Pictures and headers have enough numbers to pass for tables.
    let openings: [&[u8]; 2] = [b"<svg", b"/* A support vector machine"];
    if start.is_empty() || openings.iter().any(|opening| start.starts_with(opening)) {
        return Ok(Content::Other);
    }
    // Kept cells make predictions a table like any other, but for the very same header.
    let endings = [
        "prediction\n",
        "prediction,decision",
        "prediction,\"decision",
        "prediction,probability",
        "prediction,\"probability",
    ];
    let is_ours = |rest: &[u8]| endings.iter().any(|ending| rest.starts_with(ending.as_bytes()));
    if !kept.is_empty() && start.strip_prefix(header.as_bytes()).is_some_and(is_ours) {
        return Ok(Content::Predictions);
    }
    match Content::of(Source::open(path)?, labels) {
        Err(Error::OutOfMemory) => Err(Error::OutOfMemory),
        // Damaged packing, or lines past the limits.
        outcome => Ok(outcome.unwrap_or(Content::Binary)),
    }
}
