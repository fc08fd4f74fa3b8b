//! An SVG document: a title over panels that stand side by side.

use std::fmt::Write;

/// About the width of a character.
pub const LETTER: f64 = 7.8;
const TITLE_HEIGHT: f64 = 20.0;
const INK: &str = "#222";

/// Elements that lie between (0, 0) and its size.
pub struct Panel {
    pub width: f64,
    pub height: f64,
    pub elements: String,
}

pub fn document(title: &str, panels: &[Panel]) -> String {
    let (mut body, mut width) = (label((12.0, 22.0), "start", title), 0.0);
    for panel in panels {
        let elements = &panel.elements;
        _ = writeln!(
            body,
            "<g transform=\"translate({width:.0} {TITLE_HEIGHT})\">\n{elements}</g>"
        );
        width += panel.width;
    }
    let width = width.max(24.0 + text_width(title)).ceil();
    let height = panels.iter().map(|panel| panel.height).fold(0.0, f64::max).ceil() + TITLE_HEIGHT;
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
{body}</svg>
"#
    )
}

pub fn text_width(text: &str) -> f64 {
    LETTER * text.chars().count() as f64
}

/// A text element. Nothing in `text` is markup, and what XML cannot hold becomes U+FFFD.
pub fn label((x, y): (f64, f64), anchor: &str, text: &str) -> String {
    let forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(forbidden, "\u{fffd}").replace('&', "&amp;");
    let text = text.replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
}
