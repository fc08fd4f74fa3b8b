//! The little-endian values that our model file is made of.

use crate::{Error, Result, limits};

/// Bytes being written.
#[derive(Default)]
pub(super) struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn byte(&mut self, byte: impl Into<u8>) {
        self.0.push(byte.into());
    }

    pub fn count(&mut self, count: usize) {
        self.0.extend((count as u64).to_le_bytes());
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.0.extend(indices.iter().flat_map(|i| i.to_le_bytes()));
    }

    pub fn reals(&mut self, reals: &[f64]) {
        self.0.extend(reals.iter().flat_map(|r| r.to_le_bytes()));
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        self.0.extend(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|each| item(self, each));
    }

    pub fn option<T>(&mut self, value: Option<T>, item: impl FnOnce(&mut Self, T)) {
        self.byte(value.is_some());
        if let Some(value) = value {
            item(self, value);
        }
    }
}

/// Bytes still to be read. Room is only ever made for values that are there.
pub(super) struct Decoder<'a>(pub &'a [u8]);

pub(super) fn damaged(cause: &str) -> Error {
    Error::Model(format!("the file is damaged: {cause}"))
}

impl<'a> Decoder<'a> {
    fn chunks<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]]> {
        let bytes = count.checked_mul(N);
        let taken = bytes.and_then(|bytes| self.0.split_off(..bytes));
        let taken = taken.ok_or_else(|| damaged("a count runs past its end"))?;
        Ok(taken.as_chunks().0)
    }

    fn array<T, const N: usize>(
        &mut self,
        count: usize,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let (chunks, mut items) = (self.chunks(count)?, Vec::new());
        limits::reserve(&mut items, count)?;
        items.extend(chunks.iter().map(|&bytes| decode(bytes)));
        Ok(items)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.chunks::<1>(1)?[0][0])
    }

    /// The one of `choices` that a byte numbers.
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        let choice = choices.get(usize::from(self.byte()?)).copied();
        choice.ok_or_else(|| damaged("it has an unknown code"))
    }

    pub fn flag(&mut self) -> Result<bool> {
        self.choice(&[false, true])
    }

    pub fn count(&mut self) -> Result<usize> {
        let count = u64::from_le_bytes(self.chunks(1)?[0]);
        Ok(count.try_into().unwrap_or(usize::MAX))
    }

    pub fn index(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.chunks(1)?[0]))
    }

    pub fn real(&mut self) -> Result<f64> {
        Ok(f64::from_le_bytes(self.chunks(1)?[0]))
    }

    pub fn indices(&mut self, count: usize) -> Result<Vec<u32>> {
        self.array(count, u32::from_le_bytes)
    }

    pub fn reals(&mut self, count: usize) -> Result<Vec<f64>> {
        self.array(count, f64::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<String> {
        let length = self.count()?;
        String::from_utf8(self.array(length, |[byte]| byte)?)
            .map_err(|_| damaged("a name is not UTF-8"))
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.count()? {
            limits::reserve(&mut items, 1)?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn option<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag()?.then(|| item(self)).transpose()
    }
}
