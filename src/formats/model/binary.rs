//! The little-endian values that our model file is made of.

use std::io;

use crate::error::{Error, Result};
use crate::formats::BUFFER_BYTES;
use crate::limits;

/// Bytes being written, which go to `send` a piece at a time. Its first error waits for the end.
pub(super) struct Encoder<'a> {
    piece: Vec<u8>,
    send: &'a mut dyn FnMut(&[u8]) -> io::Result<()>,
    outcome: io::Result<()>,
}

impl<'a> Encoder<'a> {
    /// Sends all that `encode` writes.
    pub fn run(
        send: &'a mut dyn FnMut(&[u8]) -> io::Result<()>,
        encode: impl FnOnce(&mut Self),
    ) -> io::Result<()> {
        let mut encoder = Self { piece: Vec::new(), send, outcome: Ok(()) };
        encode(&mut encoder);
        encoder.send_piece();
        encoder.outcome
    }

    fn send_piece(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = (self.send)(&self.piece);
        }
        self.piece.clear();
    }

    fn array<T: Copy, const N: usize>(&mut self, items: &[T], encode: impl Fn(T) -> [u8; N]) {
        for some in items.chunks(BUFFER_BYTES / N) {
            if self.piece.len() + N * some.len() > BUFFER_BYTES {
                self.send_piece();
            }
            self.piece.extend(some.iter().flat_map(|&item| encode(item)));
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.array(bytes, u8::to_le_bytes);
    }

    pub fn byte(&mut self, byte: impl Into<u8>) {
        self.bytes(&[byte.into()]);
    }

    pub fn count(&mut self, count: usize) {
        self.array(&[count as u64], u64::to_le_bytes);
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.array(indices, u32::to_le_bytes);
    }

    pub fn reals(&mut self, reals: &[f64]) {
        self.array(reals, f64::to_le_bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.count(text.len());
        self.bytes(text.as_bytes());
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

/// The byte that [`Decoder::choice`] reads back as `value`.
pub(super) fn code<T: PartialEq>(choices: &[T], value: T) -> u8 {
    choices.iter().take_while(|c| **c != value).count() as u8
}

/// Bytes still to be read. Room is only ever made for values that are there.
pub(super) struct Decoder<'a>(pub &'a [u8]);

pub(super) fn damaged(cause: &str) -> Error {
    Error::model(format!("the file is damaged: {cause}"))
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
        limits::collect(count, self.chunks(count)?.iter().map(|&bytes| decode(bytes)))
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
