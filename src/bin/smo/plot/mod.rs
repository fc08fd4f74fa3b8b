//! `smo plot`

mod axis;
mod canvas;
mod contour;
mod matrix;
mod page;
mod quality;
mod scene;
mod view;

use std::path::{Path, PathBuf};

use clap::Args;
use smo::{Control, Dataset, Error, Kernel, Model, Result, Targets};

use crate::destination::{self, Kind};
use crate::input::{self, Input};
use crate::report::{digits, one_line};
use crate::settings::{TASKS, kernel_name, name_of};
use crate::{Manner, describe, output, progress};
use axis::Axis;
use page::Panel;
use scene::Scene;
use view::View;

/// More than this cannot be told apart by colour.
const MOST_CLASSES: usize = 100;

/// Names that promise a picture of another kind.
const OTHER_FORMATS: [&str; 12] =
    ["png", "jpg", "jpeg", "gif", "bmp", "webp", "avif", "tif", "tiff", "pdf", "eps", "svgz"];

/// Draw the model among its data, or with more than two features how well it predicts, as SVG
#[derive(Args)]
#[command(after_help = "\
Examples:
  smo plot test.csv model.smo > model.svg
  smo plot --features weight,width fruit.csv model.smo model.svg
  smo plot --features area houses.csv prices.smo curve.svg      A regression's curve and tube")]
pub struct Plot {
    #[command(flatten)]
    input: Input,
    /// A model file, ours or LIBSVM's
    model: PathBuf,
    /// The file to write [default: standard output]
    output: Option<PathBuf>,
    /// Draw the model along these features, by name or number; the others stay at their medians
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    features: Vec<String>,
    /// The title [default: the model's settings]
    #[arg(long)]
    title: Option<String>,
    /// Threads to use [default: OMP_NUM_THREADS, or one per core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        self.output.as_deref().map_or(Ok(()), check_format)?;
        destination::check(
            self.output.as_deref(),
            Kind::Picture,
            &[&self.input.data, &self.model],
        )?;
        let model = input::model(&self.model)?;
        if model.classes().len() > MOST_CLASSES {
            return Err(Error::Limit(format!("a picture shows at most {MOST_CLASSES} classes")));
        }
        let features = self.chosen(&model)?;
        let manner = Manner { threads: self.threads.unwrap_or(0), ..Manner::default() };
        let control = Control { threads: manner.threads, ..Control::default() };
        let data = self.input.batches(&model, &control)?.rest(&control)?;
        let data = data.labelled();
        let (panels, _) = progress::timed("drawing", &manner, |control| {
            match features {
            Some((across, up)) => Ok(vec![along(across, up, &model, &data, control)?]),
            None => quality::panels(&model, &data, control)?.ok_or_else(|| {
                let cause = "the rows have no labels to judge the model by, so pick two features to draw, with --features X,Y";
                refusal(&model, cause)
            }),
        }
        })?;
        let sliced =
            features.is_some_and(|(_, up)| model.features() > 1 + usize::from(up.is_some()));
        let svg = page::document(&self.title.unwrap_or_else(|| title(&model, sliced)), &panels);
        output::write(self.output.as_deref(), |out| out.write_all(svg.as_bytes()))
    }

    /// The features along the two axes, if any.
    fn chosen(&self, model: &Model) -> Result<Option<(u32, Option<u32>)>> {
        let schema = &model.parts().schema;
        if model.parts().kernel == Kernel::Precomputed {
            let refusal = || Error::model("a precomputed kernel has no features to draw");
            return self.features.is_empty().then_some(None).ok_or_else(refusal);
        }
        let find = |text: &String| {
            let named = schema.feature_names.iter().position(|name| name == text);
            let first = describe::index(schema, 0) as usize;
            let numbered = || text.parse::<usize>().ok()?.checked_sub(first);
            let column = named.or_else(numbered).filter(|&j| j < model.features());
            Ok(column.ok_or_else(|| refusal(model, &format!("there is no feature {text:?}")))?
                as u32)
        };
        match self.features.iter().map(find).collect::<Result<Vec<_>>>()?[..] {
            [] if model.features() == 1 => Ok(Some((0, None))),
            [] if model.features() == 2 => Ok(Some((0, Some(1)))),
            [] => Ok(None),
            [x] => Ok(Some((x, None))),
            [x, y] if x != y => Ok(Some((x, Some(y)))),
            _ => Err(refusal(model, "pick two to draw, with --features X,Y")),
        }
    }
}

fn check_format(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    match OTHER_FORMATS.iter().find(|other| extension.eq_ignore_ascii_case(other)) {
        None => Ok(()),
        Some(other) => Err(Error::Parameter(format!(
            "{}: pictures are SVG, not {}; end the name in .svg",
            path.display(),
            other.to_uppercase()
        ))),
    }
}

/// A `cause` of bad usage, with the features to choose from.
fn refusal(model: &Model, cause: &str) -> Error {
    let schema = &model.parts().schema;
    let first = describe::index(schema, 0);
    let mut known = format!("{first} to {}", first + model.features().max(1) as u64 - 1);
    if (1..=40).contains(&schema.feature_names.len()) {
        known = one_line(&schema.feature_names.join(", "));
    }
    Error::Parameter(format!("{cause}; the model's features are {known}"))
}

/// The model and its data along one feature or two.
fn along(
    across: u32,
    up: Option<u32>,
    model: &Model,
    data: &Dataset,
    control: &Control,
) -> Result<Panel> {
    let name = |column: u32| describe::feature(&model.parts().schema, column);
    let values = |column: u32| data.rows().iter().map(move |row| row.get(column));
    let (height_name, heights) = match up {
        Some(up) => (name(up), values(up).collect()),
        None => other_heights(model, data)?,
    };
    let x = Axis::around(name(across), values(across));
    let y = Axis::around(height_name, heights.iter().copied());
    let view = View::new(data.rows(), (across, x), (up, y));
    let canvas = Scene { model, data, view: &view, heights: &heights, control }.draw()?;
    Ok(canvas.finish("", &view.x, &view.y))
}

/// The vertical axis when there is one feature: a regression's target, or else the row's number.
fn other_heights(model: &Model, data: &Dataset) -> Result<(String, Vec<f64>)> {
    if !model.parts().task.is_regression() {
        let numbers = (1..=data.rows().len()).map(|row| row as f64);
        return Ok(("row".into(), numbers.collect()));
    }
    let name = model.parts().schema.label_name.clone();
    Ok((name.unwrap_or("target".into()), targets(model, data)?))
}

/// A regression's targets, or for unlabelled rows its predictions.
fn targets(model: &Model, data: &Dataset) -> Result<Vec<f64>> {
    match data.targets() {
        Targets::None => model.decision_values(data.rows(), &Control::default()),
        _ => Ok(data.numbers()?.into()),
    }
}

fn title(model: &Model, sliced: bool) -> String {
    let parts = model.parts();
    let (task, kernel) = (name_of(TASKS, parts.task), kernel_name(parts.kernel));
    let summary = parts.summary.iter();
    let settings = summary.flat_map(|s| describe::used(parts.task, [s.c, s.nu, s.tube]));
    let settings = settings.chain(parts.kernel.gamma().map(|gamma| ("gamma", gamma)));
    let settings = settings.map(|(key, value)| format!(", {key} {}", digits(value, 3)));
    let slice = if sliced { "; other features at their medians" } else { "" };
    format!("{task}, {kernel}{}{slice}", settings.collect::<String>())
}
