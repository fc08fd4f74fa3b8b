//! When two pieces of text name the same label or category.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// What labels or categories are that differ only in letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// One and the same.
    Same,
    /// Different ones.
    Distinct,
}

/// The one spelling of all that look alike: Unicode's composed form, with plain spaces and letters.
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    // The no-break space, ligatures, and full and half widths. Not x², which is not x2.
    let is_variant = |letter| matches!(letter, '\u{a0}' | '\u{3000}' | '\u{fb00}'..='\u{fb06}' | '\u{ff01}'..='\u{ffee}');
    if text.is_ascii() || is_nfc(text) && !text.contains(is_variant) {
        return text.into();
    }
    let mut plain = String::new();
    for letter in text.chars() {
        match is_variant(letter) {
            true => plain.extend(letter.nfkc()),
            false => plain.push(letter),
        }
    }
    plain.nfc().collect()
}

/// The order of two [`canonical`] texts, whatever their letter case.
pub(crate) fn compare_caseless(a: &str, b: &str) -> Ordering {
    // By way of capitals, since some of those have two small forms.
    fn folded(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
    }
    if a.is_ascii() && b.is_ascii() {
        let small = |byte: u8| byte.to_ascii_lowercase();
        return a.bytes().map(small).cmp(b.bytes().map(small));
    }
    folded(a).cmp(folded(b))
}
