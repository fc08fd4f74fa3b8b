//! Scaling stretches differences, but not rounding.

use smo::{Classes, Dataset, Label, Rows, Scale, Scaling};

/// How far apart scaling leaves a column's two values.
fn spread(kind: Scale, values: [f64; 2], sparse: bool) -> f64 {
    let values = values.repeat(10);
    let rows = match sparse {
        true => Rows::sparse(Vec::from_iter(0..=20), vec![0; 20], values, 1),
        false => Rows::dense(values, 1),
    };
    let data = Dataset::new(rows.unwrap(), vec![0.0; 20]).unwrap();
    let scaled = Scaling::of(kind, &data).unwrap().apply(data.rows()).unwrap();
    (scaled.row(0).get(0) - scaled.row(1).get(0)).abs()
}

#[test]
fn a_column_that_varies_only_by_rounding_is_constant() {
    let sum = 0.1 + 0.2;
    let columns = [[0.3, sum], [0.0, sum - 0.3], [-3e19, -sum * 1e20], [1.0, 0.999999999999999]];
    for kind in [Scale::Standard, Scale::Range] {
        for values in columns {
            assert!(spread(kind, values, false) < 2e-6, "{kind:?} {values:?}");
            assert!(spread(kind, values, true) < 2e-6, "{kind:?} {values:?}, sparse");
        }
    }
}

#[test]
fn small_real_differences_are_stretched() {
    let columns =
        [[1.6e-19, 3.2e-19], [0.0, 3.7e-15], [1.7e15, 1.7e15 + 4.0], [48.0, 48.000000001]];
    for kind in [Scale::Standard, Scale::Range] {
        for values in columns {
            assert!((spread(kind, values, false) - 2.0).abs() < 0.1, "{kind:?} {values:?}");
        }
    }
}

#[test]
fn a_label_that_is_no_number_is_refused() {
    for bad in [f64::NAN, f64::INFINITY] {
        let error = Classes::from_numbers(&[1.0, bad, 2.0, 1.0]).unwrap_err();
        assert!(error.to_string().contains("row 1"), "{error}");
        assert!(Classes::new(vec![Label::from_number(bad)], vec![0]).is_err());
    }
}
