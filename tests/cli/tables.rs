//! Raw tables on the command line.

use serde_json::json;

use crate::command::{Folder, Ran, SMO};
use crate::folder;

/// The kind decides the class, and one row has none.
const KINDS: &str = "id,kind,x,y\n007,=cut,1,no\n\"a,b\",=cut,NA,no\n-3,whole,2,yes\n=1+1,whole,4,\n@e,whole,3,yes\n";

fn trained() -> Folder {
    let folder = folder();
    folder.write("kinds.csv", KINDS);
    folder.smo("train -t 0 -c 10 kinds.csv model").ok();
    folder
}

#[test]
fn what_was_done_is_said_in_words_and_in_json() {
    let folder = trained();
    let said = folder.smo("train kinds.csv model").err;
    for words in ["as an id: id", "category: kind (2)", "median: x (1 row)", "label: 1 row"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(folder.smo("train -q kinds.csv model").err, "");
    let report = folder.json("train -t 0 -c 10 kinds.csv model");
    let filled = json!({ "column": "x", "action": "filled", "rows": 1, "median": 2.0 });
    assert_eq!((&report["preparation"][2], &report["unlabelled_rows"]), (&filled, &json!(1)));
    assert_eq!(report["feature_names"], json!(["kind==cut", "kind=whole", "x", "x=(missing)"]));
    assert!(folder.smo("inspect model").ok().contains("\nkind=whole "));
    let scores = folder.json("predict kinds.csv model out");
    assert_eq!((&scores["rows"], &scores["accuracy"]), (&json!(5), &json!(1.0)));
    assert_eq!(folder.read("out"), "no\nno\nyes\nyes\nyes\n");
}

#[test]
fn a_pipe_gives_the_same_model() {
    let folder = trained();
    let mut piped = folder.command(SMO, "train -t 0 -c 10 - piped");
    Ran::of(piped.stdin(std::fs::File::open(folder.path("kinds.csv")).unwrap())).ok();
    let [piped, model] = ["piped", "model"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(piped == model);
}

#[test]
fn kept_cells_stand_beside_their_predictions_and_stay_text() {
    let folder = trained();
    assert_eq!(
        folder.smo("predict --keep id,kind-x kinds.csv model").ok(),
        "id,kind,x,prediction\n007,'=cut,1,no\n\"a,b\",'=cut,NA,no\n-3,whole,2,yes\n\
         '=1+1,whole,4,yes\n'@e,whole,3,yes\n"
    );
    folder.smo("predict --keep name kinds.csv model").refused(1, &["no column \"name\"", "--keep"]);
    let kinds = ["=cut", "whole"];
    let rows = (0..70_000).map(|i| format!("n{i},{},2\n", kinds[i % 2]));
    folder.write("long.csv", format!("id,kind,x\n{}", rows.collect::<String>()));
    folder.smo("predict --keep id long.csv model out.csv").ok();
    folder.smo("predict --keep id long.csv model out.csv").ok();
    let expected = (0..70_000).map(|i| format!("n{i},{}", ["no", "yes"][i % 2]));
    assert!(folder.read("out.csv").lines().skip(1).eq(expected));
    folder.smo("predict --keep id kinds.csv model long.csv").refused(2, &["long.csv"]);
}

#[test]
fn refusals_name_the_flags_that_settle_them() {
    let folder = trained();
    folder.write("mixed.csv", "x,y\n1,Worn\n-,worn\n2,new\n");
    let flags = ["--case same|distinct", "--gaps", "--categorical", "--ignore"];
    folder.smo("train mixed.csv other").refused(1, &flags);
    let report = folder.json("train --case same --gaps - mixed.csv other");
    assert_eq!(report["classes"], json!(["Worn", "new"]));
    folder.write("first.csv", "label,x,z\n1,2,3\n2,4,5\n");
    folder.smo("train first.csv other").refused(1, &["--label"]);
    folder.smo("train --format libsvm --label x kinds.csv other").refused(1, &["cannot hold"]);
}

#[test]
fn a_file_of_weights_has_a_line_for_rows_that_are_left_out() {
    let folder = trained();
    folder.write("weights", "1\n2\n3\n100\n4\n");
    folder.write(
        "weighted.csv",
        "w,kind,x,y\n1,=cut,1,no\n2,=cut,,no\n3,whole,2,yes\n4,whole,3,yes\n",
    );
    let by_file = folder.json("train -c 0.01 -W weights kinds.csv model");
    let by_column = folder.json("train -c 0.01 --weight-column w weighted.csv model");
    assert_eq!(by_file["objective"], by_column["objective"]);
}

#[test]
fn a_wide_model_shows_its_largest_weights() {
    let folder = folder();
    // Two rows, so that the weights are in proportion to their difference.
    let row: String = (1..=500).map(|j| format!(" {j}:{}", j * 37 % 501)).collect();
    folder.write("wide", format!("0 1:0\n1{row}\n"));
    folder.smo("train -t 0 wide model").ok();
    let shown = |options: &str| {
        let text = folder.smo(&format!("inspect {options} model")).ok();
        let features = text.lines().filter_map(|line| line.strip_prefix("feature "));
        Vec::from_iter(features.map(|line| line.split(' ').next().unwrap().parse::<u32>().unwrap()))
    };
    assert!(shown("").into_iter().map(|j| j * 37 % 501).eq((471..=500).rev()));
    assert!(shown("--all").into_iter().eq(1..=500));
}
