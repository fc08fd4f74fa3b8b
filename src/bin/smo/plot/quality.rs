//! The pictures that judge a model by its predictions, however many features it has.

use smo::metrics::Residuals;
use smo::{Control, Dataset, Model, Prediction, Result, Targets};

use super::axis::Axis;
use super::canvas::{Canvas, Mark};
use super::matrix;
use super::page::Panel;
use super::scene::PALETTE;
use crate::report::digits;
use crate::scores::{ClassScores, Scores, has_two_sides};

/// A curve's corners are at least this share of the axes apart.
const FINEST: f64 = 1e-3;

/// `None` if the rows have no labels to judge by.
pub fn panels(model: &Model, data: &Dataset, control: &Control) -> Result<Option<Vec<Panel>>> {
    if matches!(data.targets(), Targets::None) {
        return Ok(None);
    }
    let is_single = has_two_sides(model) || model.parts().task.is_regression();
    let values = if is_single { model.decision_values(data.rows(), control)? } else { Vec::new() };
    let predictions: Vec<Prediction> = match is_single {
        true => values.iter().map(|&value| model.decide(&[value])).collect(),
        false => model.predict_with(data.rows(), control)?,
    };
    let mut scores = Scores::new(model);
    scores.add(data, &predictions, &values)?;
    Ok(match scores {
        Scores::Regression(residuals) => {
            Some(vec![against_actual(model, &data.numbers()?, &values, &residuals)])
        }
        Scores::Classes(mut scores) | Scores::OneClass(_, Some(mut scores)) => Some(
            curves(&mut scores).into_iter().flatten().chain([matrix::confusion(&scores)]).collect(),
        ),
        Scores::OneClass(_, None) => None,
    })
}

fn against_actual(
    model: &Model,
    actual: &[f64],
    predicted: &[f64],
    residuals: &Residuals,
) -> Panel {
    let name = model.parts().schema.label_name.as_deref().unwrap_or("target");
    let axis =
        |kind| Axis::around(format!("{kind} {name}"), actual.iter().chain(predicted).copied());
    let (x, y, mut canvas) = (axis("actual"), axis("predicted"), Canvas::new(actual.len()));
    for (&actual, &predicted) in actual.iter().zip(predicted) {
        canvas.put(Mark::Point(PALETTE[0]), (x.share(actual), y.share(predicted)));
    }
    canvas.trace(vec![(0.0, 0.0), (1.0, 1.0)], Mark::DashedLine);
    canvas.explain(Mark::DashedLine, "no error");
    let scores = [("RMSE", residuals.rmse()), ("MAE", residuals.mae()), ("R²", residuals.r2())];
    let scores = scores
        .into_iter()
        .filter_map(|(name, score)| Some(format!("{name} {}", digits(score?, 3))));
    canvas.finish(&Vec::from_iter(scores).join(", "), &x, &y)
}

/// The ROC and precision-recall curves, if there are two classes and both have rows.
fn curves(scores: &mut ClassScores) -> Option<[Panel; 2]> {
    let (auc, positive) = (scores.ranking.auc()?, scores.positive());
    let (points, confusion) = (scores.ranking.curve(positive), &scores.confusion);
    let (name, share) = (matrix::name(&scores.labels[positive]), points.last()?.precision);
    let recall = confusion.recall(positive)?;

    let roc =
        [(0.0, 0.0)].into_iter().chain(points.iter().map(|p| (p.false_positive_rate, p.recall)));
    let roc = Curve {
        heading: format!("ROC curve for {name}, AUC {auc:.3}"),
        axes: ["false positive rate", "true positive rate"],
        corners: roc.collect(),
        chance: [0.0, 1.0],
        own: confusion.recall(1 - positive).map(|specificity| (1.0 - specificity, recall)),
    };
    // A threshold's precision holds over the recall that it adds.
    let recalls = [0.0].into_iter().chain(points.iter().map(|point| point.recall));
    let steps = recalls
        .zip(&points)
        .flat_map(|(from, to)| [(from, to.precision), (to.recall, to.precision)]);
    let precision = Curve {
        heading: format!("precision and recall for {name}"),
        axes: ["recall", "precision"],
        corners: steps.collect(),
        chance: [share; 2],
        own: confusion.precision(positive).map(|precision| (recall, precision)),
    };
    Some([roc.draw(0), precision.draw(1)])
}

struct Curve {
    heading: String,
    axes: [&'static str; 2],
    corners: Vec<(f64, f64)>,
    /// The heights at both ends of the line that chance would give.
    chance: [f64; 2],
    /// Where the model's own threshold lies.
    own: Option<(f64, f64)>,
}

impl Curve {
    /// Of two that are drawn side by side, the second has the legend.
    fn draw(mut self, number: usize) -> Panel {
        let [x, y] = self.axes.map(|name| Axis::around(name.into(), [0.0, 1.0].into_iter()));
        let place = |(across, up): (f64, f64)| (x.share(across), y.share(up));
        let mut canvas = Canvas::new(1);
        canvas.number = number;
        self.corners.dedup_by(|a, b| (a.0 - b.0).abs().max((a.1 - b.1).abs()) < FINEST);
        canvas.trace(self.corners.into_iter().map(place).collect(), Mark::Line);
        canvas.trace(
            vec![place((0.0, self.chance[0])), place((1.0, self.chance[1]))],
            Mark::DashedLine,
        );
        for mark in [Mark::Point(PALETTE[1]), Mark::Ring] {
            self.own.into_iter().for_each(|own| canvas.put(mark, place(own)));
        }
        if number == 1 {
            canvas.explain(Mark::Line, "any threshold");
            canvas.explain(Mark::Point(PALETTE[1]), "the model's");
            canvas.explain(Mark::DashedLine, "chance");
        }
        canvas.finish(&self.heading, &x, &y)
    }
}
