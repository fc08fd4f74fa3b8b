//! Names in C for the categories of a table.

use std::collections::{HashMap, HashSet};

use crate::data::{Encoding, Preparation};

/// A category as a constant.
pub struct Constant {
    /// What follows the model's prefix: `COLUMN_VALUE`, unlike any other.
    pub name: String,
    pub code: f64,
    /// The feature that it sets.
    pub feature: usize,
}

pub fn constants(preparation: &Preparation) -> Vec<Constant> {
    let mut all = Vec::new();
    for (column, features) in preparation.spans() {
        let categories: Vec<(String, f64)> = match &column.encoding {
            Encoding::Number { .. } => continue,
            Encoding::Texts(texts) => texts.iter().cloned().zip((0..).map(f64::from)).collect(),
            Encoding::Codes(codes) => codes.iter().map(|&code| (code.to_string(), code)).collect(),
        };
        all.extend(categories.into_iter().zip(features).map(|((text, code), feature)| Constant {
            name: format!("{}_{}", identifier(&column.name), identifier(&text)),
            code,
            feature,
        }));
    }
    // A repeated name gets a number, but never one that makes it another category's own name.
    let mut taken: HashSet<String> = all.iter().map(|constant| constant.name.clone()).collect();
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for constant in &mut all {
        let number = repeats.entry(constant.name.clone()).or_default();
        *number += 1;
        while *number > 1 {
            let numbered = format!("{}_{number}", constant.name);
            if taken.insert(numbered.clone()) {
                constant.name = numbered;
                break;
            }
            *number += 1;
        }
    }
    all
}

/// Text as capitals, digits and single underscores between them; never empty.
fn identifier(text: &str) -> String {
    const LONGEST: usize = 48;
    let mut spelt = String::new();
    for (at, letter) in text.char_indices() {
        match letter {
            _ if letter.is_ascii_alphanumeric() => spelt.push(letter.to_ascii_uppercase()),
            // Signs tell A+ from A-, and <5 from >5.
            '+' => spelt += " PLUS ",
            '-' if at == 0 || at + 1 == text.len() => spelt += " MINUS ",
            '<' => spelt += " LT ",
            '>' => spelt += " GT ",
            _ if letter.is_ascii() => spelt.push(' '),
            _ => spelt += &format!("U{:04X}", u32::from(letter)),
        }
    }
    let words = Vec::from_iter(spelt[..spelt.len().min(LONGEST)].split_whitespace());
    if words.is_empty() { "X".into() } else { words.join("_") }
}
