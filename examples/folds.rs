//! Prints the fold of each row of a file, as `smo tune` and `smo train -v 5` deal them, so that
//! another tool can be scored on the same folds: `cargo run --example folds DATA`.

use smo::formats::{ReadOptions, Source, read_dataset};
use smo::{Control, Params};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give a data file")?;
    let data = read_dataset(Source::open(path)?, &ReadOptions::default(), &Control::default())?;
    for fold in smo::folds(&data, &Params::default(), 5)? {
        println!("{fold}");
    }
    Ok(())
}
