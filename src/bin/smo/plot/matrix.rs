//! A confusion matrix as a panel.

use std::fmt::Write;

use smo::Label;

use super::page::{LETTER, Panel, label, text_width};
use super::scene::PALETTE;
use crate::scores::ClassScores;

/// Cells share this side, within these sizes.
const SIDE: f64 = 400.0;
const CELL: (f64, f64) = (16.0, 90.0);
const TOP: f64 = 36.0;
const LONGEST_NAME: usize = 24;

/// A cell's shade is its share of its row, so that a rare class shows as plainly as a common one.
pub fn confusion(ClassScores { labels, known, confusion, .. }: &ClassScores) -> Panel {
    let (names, counts) = (Vec::from_iter(labels.iter().map(name)), confusion.counts());
    let longest = names.iter().map(|name| text_width(name)).fold(0.0, f64::max);
    let greatest = counts.iter().flatten().copied().fold(0.0, f64::max);
    let for_digits = 0.8 * text_width(&greatest.to_string()) + 4.0;
    let cell = (SIDE / names.len() as f64).clamp(CELL.0, CELL.1).max(for_digits).ceil();
    let (left, width, height) = (42.0 + longest, cell * *known as f64, cell * names.len() as f64);
    let middle = |place: usize| cell * (place as f64 + 0.5);

    let mut elements = label((left, TOP - 10.0), "start", "confusion matrix");
    let size = if cell < for_digits + 12.0 { 10 } else { 13 };
    for (truth, row) in counts.iter().enumerate() {
        let y = TOP + middle(truth);
        elements += &label((left - 8.0, y + 4.0), "end", &names[truth]);
        for (predicted, count) in row.iter().enumerate().filter(|cell| *cell.1 > 0.0) {
            let (x, share) = (left + middle(predicted), count / confusion.support(truth));
            let (colour, ink) = (
                PALETTE[usize::from(truth != predicted)],
                if share > 0.7 { "white" } else { "black" },
            );
            _ = writeln!(
                elements,
                r#"<g class="cell" font-size="{size}" fill="{ink}"><rect x="{:.1}" y="{:.1}" width="{cell}" height="{cell}" fill="{colour}" fill-opacity="{:.2}"/>{}</g>"#,
                x - cell / 2.0,
                y - cell / 2.0,
                0.08 + 0.92 * share,
                label((x, y + 4.0), "middle", &count.to_string()),
            );
        }
    }
    let (bottom, is_level) = (TOP + height, longest + 4.0 <= cell);
    let mut upright = label((-TOP - height / 2.0, 20.0), "middle", "true class");
    for (predicted, name) in names[..*known].iter().enumerate() {
        let x = left + middle(predicted);
        match is_level {
            true => elements += &label((x, bottom + 19.0), "middle", name),
            false => upright += &label((-bottom - 8.0, x + 4.0), "end", name),
        }
    }
    let foot = bottom + if is_level { 40.0 } else { longest + 30.0 };
    elements += &label((left + width / 2.0, foot), "middle", "predicted class");
    _ = writeln!(
        elements,
        r#"<rect class="frame" x="{left:.1}" y="{TOP}" width="{width}" height="{height}"/>
<g transform="rotate(-90)">{upright}</g>"#
    );
    Panel { width: left + width + 2.0 * LETTER, height: foot + 10.0, elements }
}

pub fn name(label: &Label) -> String {
    match label.text().char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &label.text()[..end]),
        None => label.text().into(),
    }
}
