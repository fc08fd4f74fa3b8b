//! An RBF model of four points inside a ring of eight, which no line separates.

use smo::{Dataset, Params, Prediction, Rows};

fn main() -> smo::Result<()> {
    #[rustfmt::skip]
    let x = [
        0.5, 0.0,   0.0, 0.5,   -0.5, 0.0,   0.0, -0.5,
        3.0, 0.0,   0.0, 3.0,   -3.0, 0.0,   0.0, -3.0,
        2.0, 2.0,   -2.0, 2.0,   -2.0, -2.0,   2.0, -2.0,
    ];
    let y = [[1.0; 4], [-1.0; 4], [-1.0; 4]].concat();
    let params = Params { c: 10.0, ..Params::default() };
    let model = smo::train(&Dataset::new(Rows::dense(&x[..], 2)?, y)?, &params)?;

    let predictions = model.predict(&Rows::dense(vec![0.1, 0.2, 2.5, -1.0], 2)?)?;
    if let [Prediction::Class(inside), Prediction::Class(outside)] = predictions[..] {
        let classes = model.classes();
        println!("inside: {}, outside: {}", classes[inside], classes[outside]);
    }
    Ok(())
}
