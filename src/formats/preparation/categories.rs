//! From the spellings in a column to its categories.

use super::Rules;
use super::dictionary::Dictionary;
use crate::data::{Case, Encoding, canonical, compare_caseless};
use crate::error::{Error, Result};
use crate::formats::number::{Notation, Spelled};
use crate::formats::place::Place;
use crate::formats::quoted;
use crate::limits;

/// A cell as the name of a category: `1.0` is `1`, and `TRUE` is `true`.
pub(super) fn name(cell: &[u8], notation: Notation, place: Place) -> Result<String> {
    const LONGEST: usize = limits::LABEL_BYTES;
    // Past 2^53 different whole numbers, such as long ids, share one f64.
    const EXACT: f64 = (1u64 << 53) as f64;
    let refuse = |cause: String| Err(place.fault(cause).settled_by(&["ignore"]));
    match (str::from_utf8(cell), notation.read(cell)) {
        (Err(_), _) => {
            refuse(format!("is not UTF-8 text: {}; save the file as UTF-8", quoted(cell)))
        }
        _ if cell.len() > LONGEST => refuse(format!("is over a category's {LONGEST} bytes")),
        (Ok(word), Spelled::Number(_)) if cell[0].is_ascii_alphabetic() => Ok(word.to_lowercase()),
        (_, Spelled::Number(number)) if number.abs() < EXACT => Ok((number + 0.0).to_string()),
        (Ok(text), _) => Ok(canonical(text.trim()).into()),
    }
}

pub fn case_clash(place: Place, spelling: &str, other: &str) -> Error {
    let (spelling, other) = (quoted(spelling), quoted(other));
    let cause = format!("has {spelling}, which differs from {other} only in letter case");
    place.fault(cause).settled_by(&["case"])
}

/// The categories among the spellings of the column at `place`, and each spelling's code.
pub fn of(spellings: &Dictionary, rules: &Rules, place: Place) -> Result<(Encoding, Vec<f64>)> {
    limits::check_spare(6 * spellings.bytes())?;
    let name = |(cell, line)| Ok((name(cell, rules.notation, place.on(line))?, line));
    let names: Vec<(String, usize)> = spellings.iter().map(name).collect::<Result<_>>()?;
    let number =
        |name: &str| name.parse().ok().filter(|n: &f64| n.is_finite() && n.to_string() == name);
    if let Some(codes) = names.iter().map(|name| number(&name.0)).collect::<Option<Vec<f64>>>() {
        let mut distinct = codes.clone();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        return Ok((Encoding::Codes(distinct), codes));
    }
    // The sort is stable, so a category is named by its first spelling.
    let mut order = Vec::from_iter(0..names.len());
    order.sort_by(|&a, &b| {
        let (a, b) = (&names[a].0, &names[b].0);
        let order = compare_caseless(a, b);
        if rules.case == Some(Case::Distinct) { order.then(a.cmp(b)) } else { order }
    });
    let (mut texts, mut codes) = (Vec::<String>::new(), vec![0.0; names.len()]);
    for spelling in order {
        let (name, line) = &names[spelling];
        match (texts.last().filter(|last| compare_caseless(last, name).is_eq()), rules.case) {
            (Some(last), case) if last == name || case == Some(Case::Same) => {}
            (Some(last), None) => return Err(case_clash(place.on(*line), name, last)),
            _ => texts.push(name.clone()),
        }
        codes[spelling] = (texts.len() - 1) as f64;
    }
    Ok((Encoding::Texts(texts), codes))
}
