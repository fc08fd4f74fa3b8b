//! `smo plot`: the picture is well-formed, and its lines lie where the model puts them.

use roxmltree::{Document, Node};

use crate::command::{assert_close, numbers};
use crate::folder;

/// The elements of one class inside the frame, which leaves out the legend.
fn drawn<'a>(svg: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    let frame = svg.descendants().find(|n| n.has_attribute("clip-path"));
    let all = frame.unwrap().children();
    all.filter(|n| n.attribute("class") == Some(class)).collect()
}

fn centre(circle: &Node) -> [f64; 2] {
    ["cx", "cy"].map(|name| circle.attribute(name).unwrap().parse().unwrap())
}

fn texts<'a>(svg: &'a Document) -> Vec<&'a str> {
    let elements = svg.descendants().filter(|node| node.has_tag_name("text"));
    elements.filter_map(|node| node.text()).collect()
}

/// The corners of the paths of one class, in the data's units, where the data has them. `known`
/// gives the positions of the first two points, and `within` the ranges of both axes.
fn corners(
    svg: &Document,
    class: &str,
    known: [[f64; 2]; 2],
    within: [[f64; 2]; 2],
) -> Vec<[f64; 2]> {
    let points = drawn(svg, "point");
    let (a, b) = (centre(&points[0]), centre(&points[1]));
    let paths = drawn(svg, class).into_iter().filter_map(|n| n.attribute("d"));
    let pixels = numbers(&paths.collect::<String>().replace(['M', 'Z'], " "));
    let value = |k: usize, pixel: f64| {
        known[0][k] + (pixel - a[k]) / (b[k] - a[k]) * (known[1][k] - known[0][k])
    };
    let all = pixels.chunks(2).map(|p| [value(0, p[0]), value(1, p[1])]);
    let inside = |p: &[f64; 2]| (0..2).all(|k| (within[k][0]..within[k][1]).contains(&p[k]));
    let corners: Vec<_> = all.filter(inside).collect();
    assert!(corners.len() > 100, "{class}");
    corners
}

#[test]
fn boundary_margins_and_rings_are_in_their_places() {
    let folder = folder();
    // A third feature, which only counts if it is held at its median: 0, where the mean is not.
    let third = "x,y,z,side\n1,1,0,low\n0,0,0,low\n2,-1,0,low\n2,3,0,top\n4,3,0,top\n1,5,90,top\n";
    folder.write("third.csv", third);
    for (data, options) in [("sides.csv", ""), ("third.csv", "--features x,2")] {
        folder.smo(&format!("train -t 0 -e 1e-6 {data} model")).ok();
        let text = folder.smo(&format!("plot {options} {data} model")).ok();
        let svg = Document::parse(&text).unwrap();
        for (class, level) in [("line", 0.0), ("dashed", 1.0)] {
            for [x, y] in corners(&svg, class, [[1., 1.], [0., 0.]], [[0., 4.], [-1., 5.]]) {
                assert_close(&[(0.4 * x + 0.8 * y - 2.2).abs()], &[level], 0.01, class);
            }
        }
        let points: Vec<_> = drawn(&svg, "point").iter().map(centre).collect();
        let rings: Vec<_> = drawn(&svg, "ring").iter().map(centre).collect();
        assert_eq!((points.len(), rings), (6, vec![points[0], points[3]]));
        assert_eq!(drawn(&svg, "region").len(), 2);
    }
}

#[test]
fn the_other_features_stay_at_their_medians() {
    let folder = folder();
    // Predicts x + z. The median of z is 2, and its mean is 4.
    let header = "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n";
    folder.write("model", format!("{header}1 1:1 2:1\n"));
    folder.write("data", "0,1,1\n5,9,10\n3,2,4\n");
    let text = folder.smo("plot --features 1 data model").ok();
    let svg = Document::parse(&text).unwrap();
    for [x, y] in corners(&svg, "line", [[0., 1.], [5., 10.]], [[0., 5.], [1., 10.]]) {
        assert_close(&[y - x], &[2.0], 0.01, "the curve");
    }
}

#[test]
fn every_task_rings_its_support_vectors() {
    let folder = folder();
    let regression = "-s 3 --label current --ignore state";
    for (options, features) in [
        ("-c 10", "rpm,vibration"),
        ("-s 1 -n 0.3", "temperature"),
        ("-s 2 --label none --ignore state", "3,4"),
        (regression, "rpm,temperature"),
        (regression, "rpm"),
    ] {
        let report = folder.json(&format!("train {options} --scale standard motors.csv model"));
        (folder.smo(&format!("plot --features {features} motors.csv model out.svg"))).ok();
        let text = folder.read("out.svg");
        let svg = Document::parse(&text).unwrap();
        assert_eq!(drawn(&svg, "point").len(), 180);
        assert_eq!(report["support_vectors"], drawn(&svg, "ring").len());
        assert!(!drawn(&svg, "region").is_empty() && !text.contains("NaN"));
    }
    for features in [
        "--label none --ignore state",
        "--features rpm,rpm",
        "--features rpm,colour",
        "--features 0,1",
    ] {
        let ran = folder.smo(&format!("plot {features} motors.csv model"));
        ran.refused(2, &["rpm, vibration, temperature"]);
    }
}

#[test]
fn names_stay_text() {
    let folder = folder();
    let table = "</text><script>,a&amp;b\u{1b},c\n0,7,]]><!--\n1,7,'/><g>\n";
    folder.write("data", table);
    folder.smo("train data model").ok();
    let text = folder.smo("plot --title <b> data model").ok();
    let svg = Document::parse(&text).unwrap();
    for name in ["</text><script>", "a&amp;b\u{fffd}", "]]><!--", "'/><g>", "<b>"] {
        assert!(texts(&svg).contains(&name), "{name}");
    }
    assert!(!text.contains("NaN"), "a constant feature still has an axis");
}

/// A linear model in LIBSVM's format, of three features, whose decision value is ± the first.
fn first_feature(kind: &str, classes: &str) -> String {
    format!(
        "svm_type {kind}\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\n{classes}SV\n1 1:1 3:0\n"
    )
}

#[test]
fn two_classes_of_many_features_get_their_curves_and_matrix() {
    let folder = folder();
    folder.write("model", first_feature("c_svc", "label 0 1\nnr_sv 1 0\n"));
    folder.write("data", "1 1:-3\n0 1:-2\n1 1:-1\n0 1:1\n");
    let text = folder.smo("plot data model").ok();
    let svg = Document::parse(&text).unwrap();
    assert!(texts(&svg).contains(&"ROC curve for 1, AUC 0.750"));
    let curves = svg.descendants().filter(|n| n.attribute("class") == Some("line"));
    let curves = curves.filter(|n| n.parent().unwrap().has_attribute("clip-path"));
    let pixels = Vec::from_iter(curves.map(|n| numbers(&n.attribute("d").unwrap()[1..])));
    // The ROC curve runs from (0, 0) to (1, 1), which gives the scale of both.
    let (from, to) = (&pixels[0][..2], &pixels[0][pixels[0].len() - 2..]);
    let shares = |pixels: &[f64]| {
        Vec::from_iter(
            pixels.iter().zip([0, 1].repeat(20)).map(|(p, k)| (p - from[k]) / (to[k] - from[k])),
        )
    };
    assert_close(&shares(&pixels[0]), &[0., 0., 0., 0.5, 0.5, 0.5, 0.5, 1., 1., 1.], 1e-3, "ROC");
    let precision = [0., 1., 0.5, 1., 0.5, 0.5, 0.5, 2. / 3., 1., 2. / 3., 1., 0.5];
    assert_close(&shares(&pixels[1]), &precision, 1e-3, "precision and recall");
    assert_eq!(cell_counts(&svg), [1, 1, 2]);
}

fn cell_counts(svg: &Document) -> Vec<u64> {
    let cells = svg.descendants().filter(|node| node.attribute("class") == Some("cell"));
    cells.map(|cell| cell.last_element_child().unwrap().text().unwrap().parse().unwrap()).collect()
}

#[test]
fn more_classes_get_the_matrix_that_predict_reports() {
    let folder = folder();
    folder.smo("train --scale standard -c 0.1 motors.csv model").ok();
    let text = folder.smo("plot motors-test.csv model").ok();
    let rows: Vec<Vec<u64>> =
        serde_json::from_value(folder.json("predict motors-test.csv model")["confusion"].take())
            .unwrap();
    let counts = Vec::from_iter(rows.concat().into_iter().filter(|&count| count > 0));
    assert_eq!(cell_counts(&Document::parse(&text).unwrap()), counts);
    folder.smo("plot motors.csv model x.PNG").refused(2, &["x.PNG", ".svg"]);
    assert!(!folder.path("x.PNG").exists());
}

#[test]
fn a_regression_is_drawn_against_its_targets_with_room_for_long_ticks() {
    let folder = folder();
    folder.write("model", first_feature("epsilon_svr", ""));
    folder.write("data", "0 1:0\n4e8 1:4e8\n1e8 1:3e8\n");
    let text = folder.smo("plot data model").ok();
    let svg = Document::parse(&text).unwrap();
    let points: Vec<_> = drawn(&svg, "point").iter().map(centre).collect();
    let third = [0, 1].map(|k| (points[2][k] - points[0][k]) / (points[1][k] - points[0][k]));
    assert_close(&third, &[0.25, 0.75], 1e-3, "actual and predicted");
    let name = svg.descendants().find(|n| n.is_element() && n.text() == Some("predicted target"));
    let beside: f64 = name.unwrap().attribute("y").unwrap().parse().unwrap();
    assert!(texts(&svg).contains(&"400000000") && beside < -8.0 * 10.0);
}

#[test]
fn a_crowd_of_rings_lies_pale_behind_the_points() {
    let folder = folder();
    folder.write(
        "data",
        String::from_iter((0..600).map(|i| format!("{},{},{}\n", i % 25, i / 25, i % 2))),
    );
    folder.smo("train data model").ok();
    let text = folder.smo("plot data model").ok();
    let svg = Document::parse(&text).unwrap();
    let pale = svg.descendants().find(|node| node.has_attribute("opacity")).unwrap();
    assert!(
        pale.children().filter(Node::is_element).count() > 500 && drawn(&svg, "ring").is_empty()
    );
    assert_eq!(pale.next_sibling_element().unwrap().attribute("class"), Some("point"));
}
