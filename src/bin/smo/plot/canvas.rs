//! A panel with two axes and a legend.

use std::fmt::Write;

use super::axis::Axis;
use super::page::{Panel, label, text_width};

const TOP: f64 = 36.0;
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 400.0;
const LEGEND_LINE: f64 = 20.0;
/// More rings than this would merge, so they go pale and behind the points.
const FEW_RINGS: usize = 200;

/// The things that a picture shows, and that its legend explains.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Point(&'a str),
    Ring,
    Line,
    DashedLine,
}

/// Positions are shares of the axes, from (0, 0) at the bottom left to (1, 1).
#[derive(Default)]
pub struct Canvas {
    /// Tells it from the others in its document.
    pub number: usize,
    radius: f64,
    regions: String,
    points: String,
    rings: Vec<String>,
    lines: String,
    legend: String,
    entries: usize,
    legend_width: f64,
}

impl Canvas {
    /// A canvas whose points are sized for a crowd of `points`.
    pub fn new(points: usize) -> Self {
        Self { radius: (60.0 / (points as f64).sqrt()).clamp(1.6, 3.5), ..Self::default() }
    }

    /// Tints the inside of closed outlines.
    pub fn fill(&mut self, outlines: &[Vec<(f64, f64)>], colour: &str) {
        let style = format!(r#"class="region" fill="{colour}""#);
        self.regions += &path(outlines, &style, "Z");
    }

    /// Draws closed outlines as [`Mark::Line`] or [`Mark::DashedLine`].
    pub fn stroke(&mut self, outlines: &[Vec<(f64, f64)>], mark: Mark) {
        self.lines += &path(outlines, &mark.style(), "Z");
    }

    /// Draws an open line.
    pub fn trace(&mut self, line: Vec<(f64, f64)>, mark: Mark) {
        self.lines += &path(&[line], &mark.style(), "");
    }

    /// Draws a [`Mark::Point`] or [`Mark::Ring`].
    pub fn put(&mut self, mark: Mark, at: (f64, f64)) {
        let element = mark.at(pixel(at), self.radius);
        match mark {
            Mark::Ring => self.rings.push(element),
            _ => self.points += &element,
        }
    }

    /// Adds a line to the legend.
    pub fn explain(&mut self, mark: Mark, text: &str) {
        let x = WIDTH + 24.0;
        let y = TOP + (self.entries as f64 + 0.5) * LEGEND_LINE;
        self.legend += &mark.at((x, y), 3.5);
        self.legend += &label((x + 16.0, y + 4.0), "start", text);
        self.entries += 1;
        self.legend_width = self.legend_width.max(40.0 + text_width(text).min(320.0));
    }

    /// The finished panel, under a `heading`.
    pub fn finish(self, heading: &str, x: &Axis, y: &Axis) -> Panel {
        let bottom = TOP + HEIGHT;
        let widest =
            |ticks: &[(f64, String)]| ticks.iter().map(|t| text_width(&t.1)).fold(0.0, f64::max);
        let is_clear = |ticks: &Vec<_>| (widest(ticks) + 12.0) * ticks.len() as f64 <= WIDTH;
        let across = (2..=8).rev().map(|most| x.ticks(most)).find(is_clear).unwrap_or_default();
        let up = y.ticks(8);
        let left = 42.0 + widest(&up);
        let right = (widest(&across) / 2.0).max(self.legend_width) + 12.0;

        let (mut axes, mut ticks) = (label((0.0, TOP - 10.0), "start", heading), String::new());
        for (value, text) in across {
            let (at, _) = pixel((x.share(value), 0.0));
            _ = write!(ticks, "M{at:.1} {bottom}v5");
            axes += &label((at, bottom + 19.0), "middle", &text);
        }
        for (value, text) in up {
            let (_, at) = pixel((0.0, y.share(value)));
            _ = write!(ticks, "M0 {at:.1}h-5");
            axes += &label((-8.0, at + 4.0), "end", &text);
        }
        axes += &label((WIDTH / 2.0, bottom + 40.0), "middle", &x.name);
        let upright = label((-TOP - HEIGHT / 2.0, 20.0 - left), "middle", &y.name);

        let Self { regions, points, rings, lines, legend, .. } = self;
        let marks = match rings.len() > FEW_RINGS {
            true => format!("<g opacity=\"0.25\">\n{}</g>\n{points}", rings.concat()),
            false => points + &rings.concat(),
        };
        let frame = format!(r#"y="{TOP}" width="{WIDTH}" height="{HEIGHT}""#);
        let id = format!("frame{}", self.number);
        let elements = format!(
            r#"<g transform="translate({left:.0})">
<clipPath id="{id}"><rect {frame}/></clipPath>
<g clip-path="url(#{id})">
{regions}{marks}{lines}</g>
<rect class="frame" {frame}/>
<path class="frame" d="{ticks}"/>
{axes}<g transform="rotate(-90)">{upright}</g>
{legend}</g>
"#
        );
        let height = (bottom + 50.0).max(TOP + (self.entries + 1) as f64 * LEGEND_LINE);
        Panel { width: left + WIDTH + right, height, elements }
    }
}

/// One element for all the `lines`, with `end` after each.
fn path(lines: &[Vec<(f64, f64)>], style: &str, end: &str) -> String {
    let mut steps = String::new();
    for line in lines {
        for (i, &point) in line.iter().enumerate() {
            let (x, y) = pixel(point);
            _ = write!(steps, "{}{x:.1} {y:.1}", if i == 0 { 'M' } else { ' ' });
        }
        steps += end;
    }
    if steps.is_empty() { steps } else { format!("<path {style} d=\"{steps}\"/>\n") }
}

impl Mark<'_> {
    fn style(self) -> String {
        match self {
            Mark::Point(colour) => format!(r#"class="point" fill="{colour}""#),
            Mark::Ring => r#"class="ring""#.into(),
            Mark::Line => r#"class="line""#.into(),
            Mark::DashedLine => r#"class="dashed""#.into(),
        }
    }

    fn at(self, (x, y): (f64, f64), radius: f64) -> String {
        let style = self.style();
        let circle = |r: f64| format!(r#"<circle {style} cx="{x:.1}" cy="{y:.1}" r="{r:.1}"/>"#);
        let element = match self {
            Mark::Point(_) => circle(radius),
            Mark::Ring => circle(1.9 * radius),
            _ => format!(r#"<path {style} d="M{:.1} {y:.1}h18"/>"#, x - 9.0),
        };
        element + "\n"
    }
}

fn pixel((x, y): (f64, f64)) -> (f64, f64) {
    (x * WIDTH, TOP + (1.0 - y) * HEIGHT)
}
