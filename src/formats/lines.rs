//! Text as numbered lines, whatever ends them.

use std::fmt::Display;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::BUFFER_BYTES;
use super::place::Place;
use super::source::Input;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;

/// A cursor over the lines of an input. Lines end in LF, CRLF or CR.
pub(super) struct Lines<'a> {
    input: Input<'a>,
    buffer: Vec<u8>,
    filled: usize,
    exhausted: bool,
    at: Position,
    /// While set, nothing leaves the buffer, so that [`Lines::look_ahead`] can go back.
    keeping: bool,
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// The current line is `start..end`, and the next begins at `next`.
    start: usize,
    end: usize,
    next: usize,
    /// The numbers of the current line's first and last parts; see [`Lines::extend`].
    first: usize,
    last: usize,
}

impl<'a> Lines<'a> {
    /// The lines of UTF-8 text, or of UTF-16 that starts with a byte order mark.
    pub fn new(input: Input<'a>) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(true).strip_bom(true);
        Self {
            input: input.through(|reader| decoder.build(reader)),
            buffer: Vec::new(),
            filled: 0,
            exhausted: false,
            at: Position::default(),
            keeping: false,
        }
    }

    /// Moves to the next line, if there is one.
    #[inline]
    pub fn advance(&mut self, control: &Control) -> Result<bool> {
        self.at.start = self.at.next;
        self.at.end = self.at.next;
        self.at.first = self.at.last + 1;
        self.extend(control)
    }

    /// Joins the next line, if there is one, to the current one.
    #[inline]
    pub fn extend(&mut self, control: &Control) -> Result<bool> {
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.at.next..self.filled];
            let found = memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at);
            let (length, ending) = match found.map(|at| (at, &rest[at..])) {
                Some((at, [b'\r', b'\n', ..])) => (at, 2),
                // The LF of a CRLF may not have arrived yet.
                Some((at, ending)) if ending != b"\r" || self.exhausted => (at, 1),
                None if self.exhausted && rest.is_empty() => return Ok(false),
                None if self.exhausted => (rest.len(), 0),
                _ => {
                    searched = found.unwrap_or(rest.len());
                    self.refill(control)?;
                    continue;
                }
            };
            self.at.end = self.at.next + length;
            self.at.next = self.at.end + ending;
            self.at.last += 1;
            return Ok(true);
        }
    }

    #[cold]
    fn refill(&mut self, control: &Control) -> Result<()> {
        if self.filled - self.at.start > limits::LINE_BYTES {
            return Err(Error::Limit(format!(
                "line {} is longer than the limit of {} MiB",
                self.at.first,
                limits::LINE_BYTES >> 20
            )));
        }
        self.input.check_unpacked(self.at.last)?;
        let done = self.at.start;
        if !self.keeping && done > 0 {
            self.buffer.copy_within(done..self.filled, 0);
            self.filled -= done;
            self.at.start = 0;
            self.at.end -= done;
            self.at.next -= done;
        }
        let end = self.filled + BUFFER_BYTES;
        if let Some(more) = end.checked_sub(self.buffer.len()) {
            limits::reserve(&mut self.buffer, more)?;
            self.buffer.resize(end, 0);
        }
        let count = (self.input).read(&mut self.buffer[self.filled..end], control)?;
        self.filled += count;
        self.exhausted = count == 0;
        Ok(())
    }

    /// The current line, without its ending.
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.at.start..self.at.end]
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> usize {
        self.at.first
    }

    /// Whether the current line has an ending; the last one may not.
    pub fn is_ended(&self) -> bool {
        self.at.next > self.at.end
    }

    /// An error about the current line. `rest` follows its number.
    #[cold]
    pub fn fault(&self, rest: impl Display) -> Error {
        Place::line(self.number()).fault(rest)
    }

    /// Lets `look` read on, and then goes back to where it began.
    pub fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.at;
        self.keeping = true;
        let seen = look(self);
        self.keeping = false;
        self.at = before;
        seen
    }

    /// [`Lines::advance`] within [`Lines::look_ahead`], which sees only so far.
    pub fn peek(&mut self, control: &Control) -> Result<bool> {
        const SIGHT: usize = 8 << 20;
        Ok(self.at.start < SIGHT && self.advance(control)?)
    }

    /// Makes the current line the next one.
    pub fn step_back(&mut self) {
        self.at.next = self.at.start;
        self.at.last = self.at.first - 1;
    }
}
