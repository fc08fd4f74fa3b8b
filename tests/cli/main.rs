//! The `smo` program, run as a user runs it.

#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

mod cases;
mod export;
mod inspect;
mod manners;
mod overwriting;
mod plot;
mod predict;
mod scores;
mod tables;
mod train;
mod tune;
mod tutorial;

use std::path::Path;

use command::Folder;

/// Two classes. The nearest rows across them are (1, 1) and (2, 3), so for any C of 0.4 or more
/// the optimum has w = (0.4, 0.8), b = 2.2, two support vectors and the dual objective 0.4.
const SIDES: &str = "x,y,side\n1,1,low\n0,0,low\n2,-1,low\n2,3,top\n4,3,top\n1,5,top\n";

/// A folder with `motors.csv`, `motors-test.csv` and `sides.csv` in it.
fn folder() -> Folder {
    let folder = Folder::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/data");
    folder.copy(&examples.join("motors.csv"));
    folder.copy(&examples.join("motors-test.csv"));
    folder.write("sides.csv", SIDES);
    folder
}

/// The cells of a table with a header and no quotes.
fn cells(table: &str) -> Vec<Vec<&str>> {
    let rows = table.lines().skip(1);
    rows.map(|row| row.split(',').collect()).collect()
}
