//! The columns that an option names.

use super::layout::Layout;
use super::names::{loosely, name};
use crate::error::{Error, Result};
use crate::formats::quoted;

/// The column with a given name, in any letter case if need be, or else number.
pub(super) fn one(layout: &Layout, given: &str, option: &'static str) -> Result<usize> {
    let (names, width) = (layout.names(), layout.width);
    let wanted = name(given.as_bytes());
    let mut found: Vec<usize> = (0..names.len()).filter(|&c| names[c] == wanted).collect();
    if found.is_empty() {
        let wanted = loosely(&wanted);
        found.extend((0..names.len()).filter(|&c| loosely(&names[c]) == wanted));
    }
    let cause = match (&found[..], given.parse::<usize>()) {
        (&[column], _) => return Ok(column),
        (&[first, second, ..], _) => return Err(twice(layout, first, second).settled_by(&[option])),
        (_, Ok(number)) if (1..=width).contains(&number) => return Ok(number - 1),
        (_, Ok(_)) => format!("its columns are numbered 1 to {width}"),
        _ if names.is_empty() => "it has no header, so give the column's number".into(),
        _ => format!("its header has {}", listed(names.iter())),
    };
    Err(Error::data(format!("there is no column {}: {cause}", quoted(given))).settled_by(&[option]))
}

/// The columns of a list, in its order. Each item is [`one`], or a range: `3-7`, `3-`, `a:f`.
pub(super) fn all(layout: &Layout, given: &[String], option: &'static str) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for item in given {
        let end = |given: &str, open: usize| match given {
            "" => Some(open),
            _ => one(layout, given, option).ok(),
        };
        let range = |(at, _)| Some(end(&item[..at], 0)?..=end(&item[at + 1..], layout.width - 1)?);
        let ranges = item.match_indices(['-', ':']).filter(|_| item.len() > 1).filter_map(range);
        match one(layout, item, option) {
            Ok(column) => columns.push(column),
            Err(error) => match &Vec::from_iter(ranges)[..] {
                [range] if !range.is_empty() => columns.extend(range.clone()),
                [_] => {
                    let cause = format!("the range of columns {} runs backwards", quoted(item));
                    return Err(Error::data(cause).settled_by(&[option]));
                }
                _ => return Err(error),
            },
        }
    }
    Ok(columns)
}

pub(super) fn twice(layout: &Layout, first: usize, second: usize) -> Error {
    layout.place(first).fault(format!("and {} have the same name", layout.place(second)))
}

/// The first few of some names, for a message.
pub(super) fn listed<'n>(names: impl ExactSizeIterator<Item = &'n String>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { ", ..." } else { "" };
    names.take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ") + more
}
