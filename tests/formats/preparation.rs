//! Text, gaps and columns that cannot help. Expected features are written out or recomputed here.

use rand::RngExt;
use smo::formats::{Batches, Labels, Missing, ModelFormat, ReadOptions, Source};
use smo::{
    Case, Control, Dataset, Kernel, Model, Params, Preparation, Rows, Scale, Scaling, Treatment,
};

use crate::support::*;

const RAW: &str =
    "id,size,colour,note,y\n7,1,red,,a\n8,NA,blue,,b\n9,4,,,a\n10,99,teal,,\n11,8,red,,b\n";

fn list(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.into()).collect()
}

fn names(data: &Dataset) -> String {
    data.schema().feature_names.join(" ")
}

fn model(text: &str, options: &ReadOptions) -> Model {
    let model = model_of(&read_with(text, options).unwrap(), Kernel::Rbf { gamma: 1.0 });
    Model::from_bytes(&model.to_bytes(ModelFormat::Smo).unwrap()).unwrap()
}

#[track_caller]
fn predicted(text: &str, model: &Model) -> Vec<f64> {
    batches(text, &ReadOptions::default(), model).unwrap().iter().flat_map(values).collect()
}

/// A table of 40 rows: a column of `cell`s under `name`, a number and a label.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows = (0..40).map(|i| format!("\"{}\",{}.5,{}\n", cell(i), i % 7, i % 2));
    format!("{name},x,y\n{}", rows.collect::<String>())
}

#[test]
fn a_raw_table_becomes_features_and_says_how() {
    let data = read(RAW).unwrap();
    assert_eq!(names(&data), "size size=(missing) colour=blue colour=red colour=(missing)");
    let rows = [[1, 0, 0, 1, 0], [4, 1, 1, 0, 0], [4, 0, 0, 0, 1], [8, 0, 0, 1, 0]];
    assert!(values(&data).into_iter().eq(rows.concat().into_iter().map(f64::from)));
    assert_eq!(labels(&data), ["a", "b", "a", "b"]);
    let notes = data.notes();
    assert_eq!(
        Vec::from_iter(notes.columns.iter().map(|note| (&*note.name, note.treatment, note.rows))),
        [
            ("id", Treatment::Id, 4),
            ("size", Treatment::Filled(4.0), 1),
            ("colour", Treatment::OneHot(2), 3),
            ("colour", Treatment::GapCategory, 1),
            ("note", Treatment::Empty, 4),
        ]
    );
    assert_eq!((notes.unlabelled, &notes.left_out[..]), (1, &[3][..]));
    assert_asks(read_with(RAW, &strict()), "missing");
}

#[test]
fn a_model_prepares_files_and_records_as_training_did() {
    let model = model(RAW, &ReadOptions::default());
    let expected = [4.0, 1.0, 0.0, 1.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0];
    for text in [
        "colour;size\nred;\nteal;2",
        "size,colour,y\n?,red,\n2,teal,b",
        "?,red\n2,teal",
        "1,?,red,,a\n2,2,teal,,b",
    ] {
        assert_eq!(predicted(text, &model), expected, "{text:?}");
    }
    let partly = &batches("size,colour,y\n1,red,NA\n2,red,b", &strict(), &model).unwrap()[0];
    assert_eq!(partly.partial_targets().unwrap().0, [1]);
    assert_eq!((labels(&partly.labelled()), values(&partly.labelled())[0]), (list(&["b"]), 2.0));

    let preparation = model.parts().schema.preparation.as_ref().unwrap();
    let code = |text| preparation.code(1, text).unwrap();
    let rows = preparation.apply(&[f64::NAN, code("red"), 2.0, code("teal")]).unwrap();
    assert_eq!(rows, Rows::dense(&expected[..], 5).unwrap());
    assert_eq!(code("teal"), Preparation::UNSEEN);
    assert_refused(model.predict(&Rows::dense(&[1.0, 0.0][..], 2).unwrap()), "its preparation");

    let usual = ReadOptions::default();
    assert_asks(batches("size,colour\n,red", &strict(), &model), "missing");
    assert_asks(batches("size,colour\n1,Red", &usual, &model), "case");
    assert_refused(batches("size,colour\nbig,red", &usual, &model), "(size) is not a number");
    assert_refused(batches("a 1:1 4:1", &usual, &model), "takes a table");
    assert_refused(model.to_bytes(ModelFormat::Libsvm), "cannot hold");
}

#[test]
fn only_a_preparation_makes_a_file_of_version_2() {
    let filling = ReadOptions { missing: Some(Missing::Fill), ..ReadOptions::default() };
    let (usual, clean) = (ReadOptions::default(), "x,y\n1,a\n2,b\n9,b\n");
    for (text, options, version) in [
        (clean, &usual, b'1'),
        (",x,y\n0,1,a\n1,2,b\n", &usual, b'1'),
        ("id,x,y\np,1,a\nq,2,b\n", &choosing("", &["id"]), b'1'),
        ("x,y\n1,a\n2,b\n3,\n", &usual, b'1'),
        ("id,x,y\np,1,a\nq,2,b\n", &usual, b'2'),
        (clean, &filling, b'2'),
    ] {
        assert_eq!(model(text, options).to_bytes(ModelFormat::Smo).unwrap()[10], version, "{text}");
    }
    assert_eq!(predicted("x,y\nNA,a", &model(clean, &filling)), [2.0]);
    assert_refused(batches("x,y\nNA,a", &usual, &model(clean, &usual)), "no median");
}

#[test]
fn columns_that_cannot_help_are_left_out_unless_chosen() {
    let counting = |i: usize| (3 * i).to_string();
    for name in ["id", "Index", "PassengerId", "customer_id", "Unnamed: 0", "rownames", ""] {
        let text = with_column(name, counting);
        assert_eq!(names(&read(&text).unwrap()), "x", "{name}");
        let chosen = ReadOptions { columns: list(&["1-2"]), ..ReadOptions::default() };
        assert_eq!(values(&read_with(&text, &chosen).unwrap())[2], 3.0, "{name}");
    }
    let titles = |i| if i == 5 { "1917".into() } else { format!("film {i}") };
    let dates = |i| format!("2024-{:02}-{:02}", 1 + i / 20, 1 + i % 20);
    let parts = |i| if i == 9 { "8A".into() } else { counting(i) };
    for text in [with_column("t", titles), with_column("d", dates), with_column("ID", parts)] {
        assert_eq!(names(&read(&text).unwrap()), "x", "{text}");
    }
    for text in [
        with_column("humid", counting),
        with_column("uv_index", counting),
        with_column("index", |i| format!("{i}.25")),
        with_column("id", |i| (i / 2).to_string()),
    ] {
        assert_eq!(read(&text).unwrap().rows().features(), 2, "{text}");
    }
}

#[test]
fn lists_of_columns_take_ranges() {
    let text = "a,b-c,d,e,f,y\n1,2,3,4,5,p\n2,3,4,5,6,q\n";
    let with = |label, ignore: &[&str], columns: &[&str]| {
        read_with(text, &ReadOptions { columns: list(columns), ..choosing(label, ignore) })
    };
    assert_eq!(names(&with("", &["2-4"], &[]).unwrap()), "a f");
    assert_eq!(names(&with("", &["b-c"], &[]).unwrap()), "a d e f");
    assert_eq!(names(&with("", &["e"], &["b-c:f"]).unwrap()), "b-c d f");
    assert_eq!(names(&with("y", &["d-"], &[]).unwrap()), "a b-c");
    assert_eq!(labels(&with("", &[], &["a"]).unwrap()), ["p", "q"]);
    assert_refused(with("", &["4-2"], &[]), "runs backwards");
    assert_asks(with("", &[], &["2-9"]), "columns");
}

#[test]
fn all_that_is_ambiguous_is_refused_at_once() {
    let mut text = String::from("mass,price,colour,fine,y\n");
    for i in 0..20_000 {
        text += &format!("{i}.5,${i}.99,red,1,{}\n", ["new", "worn"][i % 2]);
    }
    text += "1 kg,$1,Red,1,Worn\n";
    let error = read(gzip(&text)).unwrap_err();
    for cause in [
        "4 columns",
        "line 20002, column 1 (mass) is not a number: \"1 kg\"",
        "line 2, column 2 (price) is a number with a unit",
        "line 20002, column 3 (colour) has \"Red\", which differs from \"red\"",
        "line 20002, column 5 (y) has \"Worn\"",
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(error.fault().unwrap().options, ["case", "gaps", "categorical", "ignore"]);
}

#[test]
fn errors_carry_their_line_and_column() {
    for (text, line, column) in [
        ("x,z,y\n1,2,a\n3,kg,b\n4,5,b\n", 3, Some(2)),
        ("1,2,a\n3,inf,b\n", 2, Some(2)),
        ("1,2,a\n3,\"4,b\n", 2, Some(2)),
        ("1,2,a\n3,4,b\n5,b\n", 3, None),
        ("1 1:1\n2 1:1 x:2\n2 1:1\n", 2, Some(3)),
        ("1 1:1\n\n2 1:1 1:2\n", 3, None),
    ] {
        let error = read(text).unwrap_err();
        let fault = error.fault().unwrap();
        assert_eq!((fault.line, fault.column), (Some(line), column), "{error}");
    }
}

#[test]
fn spellings_that_look_alike_are_one_and_case_is_decided() {
    let text =
        "k,y\ncaf\u{e9},us\u{e9}\ncafe\u{301},use\u{301}\nCAF\u{c9},Worn\ntea,worn\ntea,worn\n";
    let with = |case| ReadOptions { case: Some(case), ..ReadOptions::default() };
    let same = read_with(text, &with(Case::Same)).unwrap();
    assert_eq!(names(&same), "k=caf\u{e9} k=tea");
    assert_eq!(labels(&same), ["us\u{e9}", "us\u{e9}", "Worn", "Worn", "Worn"]);
    let distinct = read_with(text, &with(Case::Distinct)).unwrap();
    assert_eq!(names(&distinct), "k=CAF\u{c9} k=caf\u{e9} k=tea");
    assert_eq!(distinct.classes().unwrap().labels().len(), 3);
    assert_eq!(
        names(&read("k,y\n\u{ff58}2,a\nx2,b\nx\u{b2},a\nx2,b\n").unwrap()),
        "k=x2 k=x\u{b2}"
    );
    assert_asks(read("a 1:1\nA 1:2\n"), "case");

    let trained = smo::train(&same, &Params::default()).unwrap();
    let new =
        &batches("k,y\nTEA,WORN\ntea,use\u{301}", &ReadOptions::default(), &trained).unwrap()[0];
    assert_eq!((values(new), labels(new)), (vec![0.0, 1.0, 0.0, 1.0], list(&["Worn", "us\u{e9}"])));
    assert_eq!(predicted("k\nTEA", &model(text, &with(Case::Distinct))), [0.0; 3]);
}

#[test]
fn codes_and_marks_of_gaps_can_be_given() {
    let text = "zone,x,y\n10,-999.0,NA\n9.0,2,EU\n9,-,EU\n,4,EU\n";
    let (categorical, gaps) = (list(&["zone"]), Some(list(&["-999", "-"])));
    let options = ReadOptions { categorical, gaps, ..ReadOptions::default() };
    let data = read_with(text, &options).unwrap();
    assert_eq!(names(&data), "zone=9 zone=10 zone=(missing) x x=(missing)");
    assert_eq!(labels(&data), ["NA", "EU", "EU", "EU"]);
    let expected = [0.0, 1.0, 0.0, 3.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    assert_eq!(predicted("zone,x\n1e1,-999\n11,1", &model(text, &options)), expected);
}

#[test]
fn groups_and_weights_come_from_columns_that_are_no_features() {
    let text = "who,w,x,y\nann,2,1,a\n7,1,2,\nbob,0.5,3,b\n7.0,1,4,a\nann,0,5,b\n7,1,6,b\n";
    let (group_column, weight_column) = (Some("who".into()), Some("2".into()));
    let options = ReadOptions { group_column, weight_column, ..ReadOptions::default() };
    let data = read_with(text, &options).unwrap();
    assert_eq!((names(&data), data.groups()), ("x".into(), Some(&[0, 1, 2, 0, 2][..])));
    assert_eq!([0, 1, 2, 3].map(|row| data.weight(row)), [2.0, 0.5, 1.0, 0.0]);
    assert_refused(read_with(text.replace("0.5", "NA"), &options), "line 4, column 2 (w)");
}

#[test]
fn tables_of_text_keep_their_header_their_rows_and_their_delimiter() {
    for (text, rows, features) in [
        ("colour,spam\nred,spam\nred,ham\nblue,spam\nblue,spam\n", 4, 2),
        ("red,big,a\nred,big,b\nblue,big,a\nred,wee,a\nblue,wee,b\n", 5, 4),
        ("car,y\nMazda 3 1.6,a\nBMW 1 2.0,b\nBMW 1 2.0,a\nMazda 3 1.6,b\n", 4, 2),
        ("tags,x,y\n1;2;3;4,1,a\n5;6,2,b\n5;6,2,b\n1;2;3;4,1,a\n", 4, 3),
        ("a,b,c,y\nNA,NA,NA,p\n1,2,3,q\n4,5,6,p\n", 3, 6),
        ("\"x\" \"z\" \"y\"\n\"1\" 4 2 \"a\"\n\"2\" 5 9 \"b\"\n", 2, 2),
        ("\"\",\"x\",\"y\"\n\"1.1\",4,\"a\"\n\"2.1\",5,\"b\"\n", 2, 1),
    ] {
        let data = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((data.rows().len(), data.rows().features()), (rows, features), "{text:?}");
        assert_eq!(predicted(text, &model(text, &ReadOptions::default())), values(&data));
    }
    let spaced = "x;z;y\n1 234,5;-12\u{a0}000;a\n7;1\u{202f}000\u{202f}000;b\n";
    assert_eq!(values(&read(spaced).unwrap()), [1234.5, -12e3, 7.0, 1e6]);
    assert_eq!(values(&read("x,y\n\u{a0}1.5,a\n2\u{a0},b\n").unwrap()), [1.5, 2.0]);
    assert_refused(read("id,x,y\n1,2,3\n2,4,5\nTotal,6,8\n"), "line 4, column 1 (id) is \"Total\"");
    assert_refused(read("x;y\n12 34;a\n5;b\n6;b\n"), "is not a number");
}

#[test]
fn random_tables_match_a_plain_recomputation_in_either_storage() {
    let mut storages = [0, 0];
    for seed in 0..60 {
        let mut random = seeded(seed);
        let (rows, kinds) = (random.random_range(100..300), [3, 40][seed as usize % 2]);
        let mut draw =
            |range| Some(random.random_range(0..range)).filter(|_| random.random_bool(0.9));
        let cells = Vec::from_iter((0..rows).map(|_| (draw(1000), draw(kinds))));
        let mut text = String::from("name,x,kind,y\n");
        for (i, (x, kind)) in cells.iter().enumerate() {
            let x = x.map_or(["NA", "", "?", "null", "#N/A"][i % 5].into(), |x: u32| x.to_string());
            let kind = kind.map_or("N/A".into(), |kind| format!("\"k, \"\"{kind:02}\""));
            text += &format!("n{i},{x},{kind},{}\n", i % 2);
        }
        let mut known = Vec::from_iter(cells.iter().filter_map(|cell| cell.0.map(f64::from)));
        known.sort_by(f64::total_cmp);
        let median = (known[(known.len() - 1) / 2] + known[known.len() / 2]) / 2.0;
        let filled = Vec::from_iter(cells.iter().map(|cell| cell.0.map_or(median, f64::from)));
        let mean = filled.iter().sum::<f64>() / rows as f64;
        let variance = filled.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / rows as f64;
        let all = (0..kinds).map(Some).chain([None]);
        let met = Vec::from_iter(all.filter(|&kind| cells.iter().any(|cell| cell.1 == kind)));
        let mut expected = Vec::new();
        for (cell, x) in cells.iter().zip(filled) {
            expected.extend([(x - mean) / variance.sqrt(), f64::from(cell.0.is_none())]);
            expected.extend(met.iter().map(|&kind| f64::from(kind == cell.1)));
        }
        let data = read(&text).unwrap();
        assert!(!data.is_sparse());
        storages[usize::from(data.rows().is_sparse())] += 1;
        let scaled = Scaling::of(Scale::Standard, &data).unwrap().apply(data.rows()).unwrap();
        let scaled = Dataset::with_targets(scaled, smo::Targets::None).unwrap();
        approx::assert_abs_diff_eq!(values(&scaled)[..], expected[..], epsilon = 1e-9);
        assert_eq!(predicted(&text, &model(&text, &ReadOptions::default())), values(&data));
    }
    assert_eq!(storages, [30, 30]);
}

#[test]
fn thousands_of_categories_cost_by_the_row_and_endless_new_ones_are_forgotten() {
    let table = |rows: usize, kinds: usize| {
        let rows = (0..rows).map(|i| format!("kind number {},{i}\n", i * 7 % kinds));
        format!("kind,y\n{}", rows.collect::<String>())
    };
    let options = ReadOptions { labels: Labels::Numbers, ..ReadOptions::default() };
    let data = read_with(table(20_000, 5000), &options).unwrap();
    assert_eq!((data.rows().features(), data.rows().stored_values()), (5000, 20_000));
    let params = Params { task: smo::Task::EpsilonSvr, tube: 1e9, ..Params::default() };
    let (model, control) = (smo::train(&data, &params).unwrap(), Control::default());
    let new = table(300_000, 150_001);
    let file = Batches::new(Source::new("file", new.as_bytes()), &options, &model, &control);
    let all = file.unwrap().rest(&control).unwrap();
    let known = (0..300_000).filter(|i| i * 7 % 150_001 < 5000).count();
    assert_eq!((all.rows().stored_values(), all.notes().columns[0].rows), (known, 300_000 - known));
}

#[test]
fn a_regression_target_in_front_is_refused_and_not_shifted() {
    let params = Params {
        task: smo::Task::EpsilonSvr,
        kernel: smo::KernelKind::Linear,
        ..Params::default()
    };
    for seed in 0..20 {
        let mut random = seeded(seed);
        let mut rows = |count| {
            let row = |_| {
                let x: [f64; 3] = std::array::from_fn(|_| random.random_range(0.1..1.0));
                (x, x[0] + x[1] - x[2] + random.random_range(-0.05..0.05))
            };
            Vec::from_iter((0..count).map(row))
        };
        let spell = |rows: &[([f64; 3], f64)], line: fn(&([f64; 3], f64)) -> String| {
            rows.iter().map(line).collect::<String>()
        };
        let text = spell(&rows(80), |([a, b, c], y)| format!("{y} 1:{a} 2:{b} 3:{c}\n"));
        let data = read_with(text, &ReadOptions::for_training(&params)).unwrap();
        let (model, new) = (smo::train(&data, &params).unwrap(), rows(20));
        let expected = Vec::from_iter(new.iter().flat_map(|row| row.0));
        let last = spell(&new, |([a, b, c], y)| format!("{a},{b},{c},{y}\n"));
        assert_eq!(predicted(&last, &model), expected);
        let first = spell(&new, |([a, b, c], y)| format!("{y},{a},{b},{c}\n"));
        assert_asks(batches(&first, &ReadOptions::default(), &model), "label");
        assert_eq!(values(&batches(&first, &choosing("1", &[]), &model).unwrap()[0]), expected);
    }
}
