//! Numbers as people and spreadsheets spell them.

/// The spaces that may stand between thousands: plain, no-break, narrow and thin.
pub(super) const GROUPING_SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];

/// The marks that a file has shown to be decimal marks. They settle `1,234` and `1.234`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Notation {
    pub points: bool,
    pub commas: bool,
}

/// What a cell spells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelled {
    Number(f64),
    NotFinite,
    /// A mark that may be a decimal mark or group thousands.
    Ambiguous,
    Empty,
    Text,
}

impl Spelled {
    /// Whether the cell is meant as a number.
    pub fn is_numeric(self) -> bool {
        !matches!(self, Spelled::Empty | Spelled::Text)
    }

    fn of_plain(text: &[u8]) -> Self {
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if number.is_finite() => Spelled::Number(number),
            Ok(_) => Spelled::NotFinite,
            Err(_) => Spelled::Text,
        }
    }
}

impl Notation {
    /// What a file's first cells show.
    pub fn of<'c>(cells: impl Iterator<Item = &'c [u8]>, delimiter: u8) -> Self {
        const DOUBTFUL: Notation = Notation { points: true, commas: true };
        let (mut sure, mut unsure) = (Self::default(), Self::default());
        for cell in cells {
            let Some(&mark) = cell.iter().rfind(|byte| b".,".contains(byte)) else {
                continue;
            };
            let is_single = cell.iter().filter(|&&byte| byte == mark).count() == 1;
            let seen = match DOUBTFUL.read(cell) {
                Spelled::Number(_) if is_single => &mut sure,
                Spelled::Ambiguous => &mut unsure,
                _ => continue,
            };
            seen.points |= mark == b'.';
            seen.commas |= mark == b',';
        }
        // Semicolons stand between cells where commas are decimal, and points may group.
        match (delimiter, unsure.points) {
            _ if sure != Self::default() => sure,
            (b';', true) => DOUBTFUL,
            (b';', false) => unsure,
            _ => sure,
        }
    }

    #[inline]
    pub fn read(self, cell: &[u8]) -> Spelled {
        if !self.commas
            && let plain @ Spelled::Number(_) = Spelled::of_plain(cell)
        {
            return plain;
        }
        self.read_slowly(cell)
    }

    fn read_slowly(self, cell: &[u8]) -> Spelled {
        const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
        let mut room = [0; 64];
        // Tables copied from the web are padded with it.
        let cell =
            cell.strip_prefix(NO_BREAK_SPACE).filter(|rest| !rest.is_empty()).unwrap_or(cell);
        let cell =
            cell.strip_suffix(NO_BREAK_SPACE).filter(|rest| !rest.is_empty()).unwrap_or(cell);
        if cell.is_empty() {
            return Spelled::Empty;
        } else if cell.eq_ignore_ascii_case(b"true") || cell.eq_ignore_ascii_case(b"false") {
            return Spelled::Number(f64::from(cell.len() == 4));
        } else if cell.len() > room.len() || cell[0].is_ascii_alphabetic() {
            return Spelled::of_plain(cell);
        }
        let (sign, digits) = match cell {
            [sign @ (b'+' | b'-'), digits @ ..] => (*sign, digits),
            // The typographic minus, U+2212.
            [0xe2, 0x88, 0x92, digits @ ..] => (b'-', digits),
            _ => (b'+', cell),
        };
        let is_spaced = digits.iter().take(4).any(|&byte| byte == b' ' || !byte.is_ascii());
        if is_spaced {
            let signed = |number: f64| Spelled::Number(if sign == b'-' { -number } else { number });
            return spaced(digits, &mut room).map_or(Spelled::Text, signed);
        }
        let is_mark = |byte: &u8| matches!(byte, b'.' | b',');
        let last = digits.iter().rposition(is_mark);
        let decimal = match last {
            None => None,
            Some(at)
                if digits[at] == b',' && !digits.get(at + 1).is_some_and(u8::is_ascii_digit) =>
            {
                return Spelled::Text;
            }
            Some(at) if !is_grouped(digits) => Some(at),
            Some(at) if digits[..at].iter().any(is_mark) => None,
            Some(at) => match (digits[at], self.points, self.commas) {
                (b'.', _, false) | (b',', false, true) => Some(at),
                (b'.', false, true) | (b',', true, false) => None,
                _ => return Spelled::Ambiguous,
            },
        };
        let (whole, fraction) = digits.split_at(decimal.unwrap_or(digits.len()));
        let repeats_mark = fraction.first().is_some_and(|mark| whole.contains(mark));
        if whole.iter().any(is_mark) && (repeats_mark || !is_grouped(whole)) {
            return Spelled::Text;
        }
        let fraction = (fraction.first().map(|_| &b'.').into_iter()).chain(fraction.iter().skip(1));
        let plain = whole.iter().filter(|byte| !is_mark(byte)).chain(fraction);
        let length = room.iter_mut().zip(plain).map(|(to, from)| *to = *from).count();
        match (Spelled::of_plain(&room[..length]), room[0]) {
            (_, b'+' | b'-') => Spelled::Text,
            (Spelled::Number(number), _) if sign == b'-' => Spelled::Number(-number),
            (spelled, _) => spelled,
        }
    }
}

/// The number that `digits` spell with spaces between thousands, as in `1 234,5`.
fn spaced(digits: &[u8], room: &mut [u8]) -> Option<f64> {
    let text = str::from_utf8(digits).ok()?;
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let mut groups = whole.split(GROUPING_SPACES);
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next()?;
    let is_grouped = is_digits(first)
        && first.len() <= 3
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group));
    if !is_grouped || !is_digits(fraction) {
        return None;
    }
    let plain = whole.bytes().filter(u8::is_ascii_digit).chain([b'.']).chain(fraction.bytes());
    let length = room.iter_mut().zip(plain).map(|(to, from)| *to = from).count();
    fast_float2::parse(&room[..length]).ok()
}

/// Whether `digits` could be a whole number in groups of three, such as `12,345` or `1.234.567`.
fn is_grouped(digits: &[u8]) -> bool {
    let (first, rest) = digits.split_at(digits.len() % 4);
    let is_group = |group: &[u8]| group[0] == rest[0] && group[1..].iter().all(u8::is_ascii_digit);
    matches!((first, rest), ([b'1'..=b'9', ..], [b'.' | b',', ..]))
        && first.iter().all(u8::is_ascii_digit)
        && rest.chunks(4).all(is_group)
}

/// Whether a cell is one of the usual ways to say that a value is missing.
pub(super) fn marks_missing(cell: &[u8]) -> bool {
    const MARKS: [&str; 9] = ["", "?", "-", ".", "na", "n/a", "nan", "null", "none"];
    let is_spreadsheet_error = matches!(cell, [b'#', .., b'!' | b'?'] | b"#N/A");
    is_spreadsheet_error || (MARKS.iter()).any(|mark| cell.eq_ignore_ascii_case(mark.as_bytes()))
}

/// Why a cell that should be a number is not, to follow its place in a message.
#[cold]
pub(super) fn fault(spelled: Spelled, cell: &[u8]) -> String {
    let cell = crate::formats::quoted(cell);
    match spelled {
        Spelled::Empty => "is empty".into(),
        Spelled::NotFinite => format!("is not a finite number: {cell}"),
        Spelled::Ambiguous => format!(
            "is ambiguous: the mark in {cell} may start decimals or group thousands; \
             save numbers without groups, and with more or fewer than three decimals"
        ),
        _ => format!("is not a number: {cell}"),
    }
}
