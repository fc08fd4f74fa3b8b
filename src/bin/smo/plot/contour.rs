//! Level lines of a function sampled on a square grid, by marching squares.

use std::collections::BTreeMap;

/// A node of the grid with a border around it, as (column, line).
type Node = (usize, usize);
/// Two neighbouring nodes: the one above the level, then the one that is not.
type Edge = (Node, Node);

/// Closed outlines of the places where `values` exceed `level`, to be filled by the even-odd rule.
///
/// `values` holds `size` lines of `size` samples. Points are (column, line) in grid steps. An
/// outline that meets the edge of the grid closes one step outside it.
pub fn outlines(values: &[f64], size: usize, level: f64) -> Vec<Vec<(f64, f64)>> {
    let height = |(i, j): Node| {
        let within = (1..=size).contains(&i) && (1..=size).contains(&j);
        within.then(|| values[(j - 1) * size + i - 1] - level)
    };
    let above = |node: Node| height(node).is_some_and(|height| height > 0.0);

    // Going round a cell, each edge that leaves the high ground leads to the next that enters it.
    let mut next = BTreeMap::<Edge, Edge>::new();
    for (i, j) in (0..=size).flat_map(|j| (0..=size).map(move |i| (i, j))) {
        let corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)];
        let corner = |k: usize| corners[k % 4];
        for k in (0..4).filter(|&k| above(corner(k)) && !above(corner(k + 1))) {
            let back = (k + 2..k + 4).find(|&m| above(corner(m))).unwrap_or(k + 4);
            next.insert((corner(k), corner(k + 1)), (corner(back), corner(back - 1)));
        }
    }

    let crossing = |(high, low): Edge| {
        let share = height(high).zip(height(low)).map(|(h, l)| h / (h - l));
        let share = share.filter(|share| share.is_finite()).unwrap_or(1.0);
        let between = |a: usize, b: usize| a as f64 + share * (b as f64 - a as f64) - 1.0;
        (between(high.0, low.0), between(high.1, low.1))
    };
    let mut outlines = Vec::new();
    while let Some((first, mut edge)) = next.pop_first() {
        let mut outline = vec![crossing(first)];
        while let Some(after) = next.remove(&edge) {
            outline.push(crossing(edge));
            edge = after;
        }
        outlines.push(outline);
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::outlines;

    #[test]
    fn a_ring_has_two_outlines_at_its_radii() {
        let radius = |(x, y): (f64, f64)| (x - 30.0).hypot(y - 25.0);
        let nodes = (0..60 * 60).map(|n| ((n % 60) as f64, (n / 60) as f64));
        let values: Vec<f64> = nodes.map(|p| 5.0 - (radius(p) - 15.0).abs()).collect();
        let found = outlines(&values, 60, 0.0);
        assert_eq!(found.len(), 2);
        for (outline, expected) in found.iter().zip([20.0, 10.0]) {
            assert!(outline.iter().all(|&p| (radius(p) - expected).abs() < 0.02));
        }
    }

    #[test]
    fn high_ground_at_the_edge_closes_outside_the_grid() {
        let found = outlines(&[1.0; 9], 3, 0.0);
        assert_eq!(found.len(), 1);
        let outside = |v: f64| v == -1.0 || v == 3.0;
        assert!(found[0].iter().all(|&(x, y)| outside(x) || outside(y)));
    }
}
