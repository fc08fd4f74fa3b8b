//! An SVG picture with two axes and a legend.

use std::fmt::Write;

const LEFT: f64 = 70.0;
const TOP: f64 = 36.0;
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 400.0;
const LEGEND_LINE: f64 = 20.0;
const INK: &str = "#222";

/// A named range of values.
#[derive(Clone)]
pub struct Axis {
    pub name: String,
    least: f64,
    greatest: f64,
}

impl Axis {
    /// An axis that holds `values` with a little room on each side.
    pub fn around(name: String, values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().reduce(f64::min).unwrap_or(0.0);
        let greatest = values.reduce(f64::max).unwrap_or(0.0);
        let room = match 0.06 * greatest - 0.06 * least {
            0.0 => (0.5 * least.abs()).max(0.5),
            room => room,
        };
        Self { name, least: least - room, greatest: greatest + room }
    }

    /// The value at a share (0 to 1) of the way along.
    pub fn at(&self, share: f64) -> f64 {
        self.least * (1.0 - share) + self.greatest * share
    }

    /// How far along a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.least) / (self.greatest - self.least)
    }

    /// Round values on the axis, at most `most` steps apart in all, each with its text.
    pub fn ticks(&self, most: u32) -> Vec<(f64, String)> {
        let rough = (self.greatest - self.least) / f64::from(most);
        let power = 10f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|times| times * power);
        let step = (steps.into_iter().find(|&step| step >= rough)).unwrap_or(10.0 * power);
        let first = (self.least / step).ceil();
        let values = (0..=most).map(|k| (first + f64::from(k)) * step);
        let values = values.filter(|&value| value <= self.greatest);
        values.map(|v| (v, crate::report::digits(v, 12))).collect()
    }
}

/// The things that a picture shows, and that its legend explains.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Point(&'a str),
    Ring,
    Line,
    DashedLine,
}

/// Positions are shares of the axes, from (0, 0) at the bottom left to (1, 1).
pub struct Canvas {
    radius: f64,
    drawing: String,
    legend: String,
    entries: usize,
    longest_entry: usize,
}

impl Canvas {
    /// A canvas whose points are sized for a crowd of `points`.
    pub fn new(points: usize) -> Self {
        Self {
            radius: (60.0 / (points as f64).sqrt()).clamp(1.6, 3.5),
            drawing: String::new(),
            legend: String::new(),
            entries: 0,
            longest_entry: 0,
        }
    }

    /// Tints the inside of closed outlines.
    pub fn fill(&mut self, outlines: &[Vec<(f64, f64)>], colour: &str) {
        let style = format!(r#"class="region" fill="{colour}""#);
        self.path(outlines, &style);
    }

    /// Draws closed outlines as [`Mark::Line`] or [`Mark::DashedLine`].
    pub fn stroke(&mut self, outlines: &[Vec<(f64, f64)>], mark: Mark) {
        self.path(outlines, &mark.style());
    }

    /// Draws a [`Mark::Point`] or [`Mark::Ring`].
    pub fn put(&mut self, mark: Mark, at: (f64, f64)) {
        self.drawing += &mark.at(pixel(at), self.radius);
    }

    /// Adds a line to the legend.
    pub fn explain(&mut self, mark: Mark, text: &str) {
        let x = LEFT + WIDTH + 24.0;
        let y = TOP + (self.entries as f64 + 0.5) * LEGEND_LINE;
        self.legend += &mark.at((x, y), 3.5);
        self.legend += &label((x + 16.0, y + 4.0), "start", text);
        self.entries += 1;
        self.longest_entry = self.longest_entry.max(text.chars().count());
    }

    /// The whole SVG document.
    pub fn finish(self, title: &str, x: &Axis, y: &Axis) -> String {
        let bottom = TOP + HEIGHT;
        let width = LEFT + WIDTH + 52.0 + 8.0 * self.longest_entry.min(40) as f64;
        let height = (bottom + 50.0).max(TOP + (self.entries + 1) as f64 * LEGEND_LINE);
        let frame = format!(r#"x="{LEFT}" y="{TOP}" width="{WIDTH}" height="{HEIGHT}""#);
        let mut axes = label((LEFT, TOP - 12.0), "start", title);
        let mut ticks = String::new();
        for (value, text) in x.ticks(8) {
            let (at, _) = pixel((x.share(value), 0.0));
            _ = write!(ticks, "M{at:.1} {bottom}v5");
            axes += &label((at, bottom + 19.0), "middle", &text);
        }
        for (value, text) in y.ticks(8) {
            let (_, at) = pixel((0.0, y.share(value)));
            _ = write!(ticks, "M{LEFT} {at:.1}h-5");
            axes += &label((LEFT - 8.0, at + 4.0), "end", &text);
        }
        axes += &label((LEFT + WIDTH / 2.0, bottom + 40.0), "middle", &x.name);
        let upright = label((-TOP - HEIGHT / 2.0, 16.0), "middle", &y.name);
        let Self { drawing, legend, .. } = self;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{INK}">
<style>
.region {{ fill-opacity: 0.18; fill-rule: evenodd }}
.point {{ stroke: white; stroke-width: 0.4 }}
.ring, .line, .dashed, .frame {{ fill: none; stroke: {INK} }}
.line {{ stroke-width: 1.5 }}
.dashed {{ stroke-dasharray: 5 4; stroke-opacity: 0.65 }}
</style>
<rect width="100%" height="100%" fill="white"/>
<clipPath id="frame"><rect {frame}/></clipPath>
<g clip-path="url(#frame)">
{drawing}</g>
<rect class="frame" {frame}/>
<path class="frame" d="{ticks}"/>
{axes}<g transform="rotate(-90)">{upright}</g>
{legend}</svg>
"#
        )
    }

    fn path(&mut self, outlines: &[Vec<(f64, f64)>], style: &str) {
        let mut steps = String::new();
        for outline in outlines {
            for (i, &point) in outline.iter().enumerate() {
                let (x, y) = pixel(point);
                _ = write!(steps, "{}{x:.1} {y:.1}", if i == 0 { 'M' } else { ' ' });
            }
            steps.push('Z');
        }
        if !steps.is_empty() {
            _ = writeln!(self.drawing, r#"<path {style} d="{steps}"/>"#);
        }
    }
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
    (LEFT + x * WIDTH, TOP + (1.0 - y) * HEIGHT)
}

/// A text element. Nothing in `text` is markup, and what XML cannot hold becomes U+FFFD.
fn label((x, y): (f64, f64), anchor: &str, text: &str) -> String {
    let forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(forbidden, "\u{fffd}").replace('&', "&amp;");
    let text = text.replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
}
