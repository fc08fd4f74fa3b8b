//! Comparing lists of numbers.

/// Fails unless the lists agree to within `share` of their largest value (or of 1).
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], share: f64, what: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    let allowed = share * expected.iter().fold(1.0, |most, v| v.abs().max(most));
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= allowed, "{what:?}: [{i}] is {a}, not {b}");
    }
}
