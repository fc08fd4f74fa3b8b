//! Numbers to text and back, exactly and fast. Short whole numbers, the bulk of many files, skip
//! the work that fractions need.

/// The finite number that `text` starts with, and its length.
#[inline(always)]
pub(super) fn leading_number(text: &[u8]) -> Option<(f64, usize)> {
    let ends = |byte: u8| !(b'.'..=b'9').contains(&byte) && byte | 0x20 != b'e';
    if let [digit @ b'0'..=b'9', next, ..] = *text
        && ends(next)
    {
        return Some((f64::from(digit - b'0'), 1));
    }
    let (number, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    number.is_finite().then_some((number, length))
}

/// Appends the shortest text that reads back as exactly `number`.
#[inline]
pub(super) fn push_number(text: &mut Vec<u8>, number: f64) {
    let whole = number as i32;
    if f64::from(whole).to_bits() != number.to_bits() {
        text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
    } else if let digit @ 0..10 = whole {
        text.push(b'0' + digit as u8);
    } else {
        text.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    }
}
