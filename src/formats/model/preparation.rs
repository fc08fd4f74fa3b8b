//! The preparation of a table, as version 2 of our model file holds it.

use super::binary::{Decoder, Encoder, code};
use crate::data::{Case, Column, Encoding, Preparation};
use crate::error::Result;

const CASES: [Option<Case>; 3] = [None, Some(Case::Same), Some(Case::Distinct)];

pub(super) fn encode(preparation: &Preparation, e: &mut Encoder) {
    let texts = |e: &mut Encoder, texts: &Vec<String>| e.list(texts, |e, text| e.text(text));
    e.list(&preparation.columns, |e, column| {
        e.text(&column.name);
        match &column.encoding {
            Encoding::Number { median } => {
                e.byte(0u8);
                e.reals(&[*median]);
            }
            Encoding::Texts(categories) => {
                e.byte(1u8);
                texts(e, categories);
            }
            Encoding::Codes(codes) => {
                e.byte(2u8);
                e.count(codes.len());
                e.reals(codes);
            }
        }
        e.byte(column.flags_gaps);
    });
    e.byte(preparation.has_header);
    e.byte(preparation.fills_gaps);
    e.option(preparation.gaps.as_ref(), texts);
    e.byte(code(&CASES, preparation.case));
}

pub(super) fn decode(d: &mut Decoder) -> Result<Preparation> {
    let column = |d: &mut Decoder| {
        Ok(Column {
            name: d.text()?,
            encoding: match d.choice(&[0, 1, 2])? {
                0 => Encoding::Number { median: d.real()? },
                1 => Encoding::Texts(d.list(Decoder::text)?),
                _ => Encoding::Codes(d.list(Decoder::real)?),
            },
            flags_gaps: d.flag()?,
        })
    };
    Ok(Preparation {
        columns: d.list(column)?,
        has_header: d.flag()?,
        fills_gaps: d.flag()?,
        gaps: d.option(|d| d.list(Decoder::text))?,
        case: d.choice(&CASES)?,
    })
}
