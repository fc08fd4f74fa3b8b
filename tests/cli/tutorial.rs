//! The commands of `docs/tutorial.md` run, and print what it says that they print.

use std::path::Path;

use crate::command::{Folder, Ran, SMO};
use crate::common::program;

/// Whether `printed` has the line `shown`, give or take spacing. `...` stands for any ending.
fn has_line(printed: &str, shown: &str) -> bool {
    let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    let start = tidy(shown).replace("...\n", "");
    printed.lines().any(|line| tidy(line).starts_with(&start))
}

#[test]
fn it_goes_from_a_table_to_a_c_program() {
    let Some(_) = program("cc") else { return };
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("examples/data")).unwrap();
    for name in ["examples/data/fleet.csv", "examples/data/fleet-test.csv"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        std::fs::copy(source, folder.path(name)).unwrap();
    }
    let programs = Path::new(SMO).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());

    let (mut printed, mut checked) = (String::new(), 0);
    let blocks = include_str!("../../docs/tutorial.md").split("```");
    for block in blocks.skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => {
                let mut shell = folder.command("sh", "-ec");
                let ran = Ran::of(shell.arg(commands).env("PATH", &path));
                printed = ran.err.clone() + &ran.ok();
            }
            ("c", source) => folder.write("check.c", source),
            ("text", shown) => {
                for line in shown.lines().filter(|line| *line != "...") {
                    assert!(has_line(&printed, line), "no {line:?} in\n{printed}");
                    checked += 1;
                }
            }
            (other, _) => panic!("a block of {other:?} is not run"),
        }
    }
    assert!(checked > 10);
    assert_eq!(printed, "worn\n");
}
