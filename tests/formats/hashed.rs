//! Lines that start with `# `.

use rand::RngExt;
use smo::Kernel;
use smo::formats::ReadOptions;

use crate::support::*;

fn table(top: &str, delimiter: &str) -> String {
    format!("{top}\n{}", "1.5,2,0\n3,4,1\n".replace(',', delimiter))
}

#[test]
fn a_line_of_names_is_the_header_and_prose_is_not() {
    let none: &[&str] = &[];
    for (top, delimiter, names) in [
        ("# a,b,c", ",", &["a", "b"][..]),
        ("# a, b, c", ",", &["a", "b"]),
        ("# a b c", " ", &["a", "b"]),
        ("# a,b,c", " ", &["a", "b"]),
        ("# a\tb\tc", "\t", &["a", "b"]),
        ("# of rooms;b;c", ";", &["# of rooms", "b"]),
        ("# 400,410,class", ",", &["400", "410"]),
        (
            "Survey\n# Made by us\n# a,b,c\n# checked, and sorted, by hand\n# 9,9,1",
            ",",
            &["a", "b"],
        ),
        ("# u,v,w\na,b,c", ",", &["a", "b"]),
        ("# a,b,c\n# weighed, measured, sorted", ",", &["a", "b"]),
        ("# made by hand", " ", none),
        ("# Weighed, measured, then sorted.", ",", none),
        ("# he said, \"no", ",", none),
        ("# 7,8,1", ",", none),
        ("# 7 8 1", " ", none),
        ("# a,b", ",", none),
    ] {
        let data = read(table(top, delimiter)).unwrap_or_else(|error| panic!("{top}: {error}"));
        assert_eq!(values(&data), [1.5, 2.0, 3.0, 4.0], "{top}");
        assert_eq!(data.schema().feature_names, names, "{top}");
    }
}

#[test]
fn names_match_with_or_without_the_mark() {
    for (trained, name) in [("# of rooms", "# of rooms"), ("# rooms", "# rooms"), ("# a", "a")] {
        let text = table(&format!("{trained},b,c"), ",");
        let model = model_of(&read(&text).unwrap(), Kernel::Linear);
        for text in [format!("b,{name}\n2,1\n"), format!("# b,{name}\n2,1\n")] {
            let found = batches(&text, &ReadOptions::default(), &model).unwrap();
            assert_eq!(values(&found[0]), [1.0, 2.0], "{text}");
        }
        assert_eq!(labels(&read_with(text, &choosing(name, &[])).unwrap()), ["1.5", "3"]);
    }
}

#[test]
fn no_row_is_lost_for_its_id() {
    for seed in 0..40 {
        let mut random = seeded(seed);
        let (rows, share) =
            ([3, 50, 5000][seed as usize % 3], [0.1, 0.5, 0.9, 1.0][seed as usize % 4]);
        let mut text =
            ["", "id,x,y\n", "# id,x,y\n", "# 2 runs\n"][random.random_range(0..4)].to_owned();
        for row in 0..rows {
            let mark = if random.random_bool(share) { "# " } else { "n" };
            text += &format!("{mark}{row},{row}.5,{}\n", row % 2);
            text += ["", "# checked, by hand, twice\n", "## 7,7.5,1\n"][random.random_range(0..3)];
        }
        let data = read_with(&text, &choosing("", &["1"])).unwrap();
        assert!(values(&data).into_iter().eq((0..rows).map(|row| f64::from(row) + 0.5)), "{seed}");
        let found = batches(&text, &ReadOptions::default(), &model_of(&data, Kernel::Linear));
        assert_eq!(values(&found.unwrap()[0]), values(&data), "{seed}");
        assert_eq!(values(&read(&text).unwrap()), values(&data), "{seed}");
    }
}

#[test]
fn a_commented_out_row_stays_a_comment() {
    for (text, options) in [
        ("# 9,0\n1,0\n# 9,1\n2,1\n", choosing("", &[])),
        ("# 7,9,0\n8,1,0\n# 9,9,1\n10,2,1\n", choosing("", &["1"])),
        ("2024-01-01,1,0\n# 2024-01-02,9,1\n2024-01-03,2,1\n", choosing("", &["1"])),
        ("a,1\n# b,9\nb,2\n", choosing("1", &[])),
        ("0,1\n# 5,9\n1,2\n", choosing("1", &[])),
    ] {
        assert_eq!(values(&read_with(text, &options).unwrap()), [1.0, 2.0], "{text}");
    }
    assert_eq!(labels(&read_with("# 1,1\n# 2,2\n", &choosing("1", &[])).unwrap()), ["# 1", "# 2"]);
}
