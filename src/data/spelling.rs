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

/// The one spelling of all that look alike: Unicode's composed form, with plain spaces.
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    const NO_BREAK_SPACE: char = '\u{a0}';
    if text.is_ascii() || is_nfc(text) && !text.contains(NO_BREAK_SPACE) {
        return text.into();
    }
    text.nfc().map(|letter| if letter == NO_BREAK_SPACE { ' ' } else { letter }).collect()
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
