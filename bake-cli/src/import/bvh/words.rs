//! Splits a BVH file into words, and knows the line of the last one.

use crate::Error;
use crate::error::refuse;

#[derive(Clone)]
pub struct Words<'a> {
    text: &'a str,
    /// Where the last word ended.
    at: usize,
}

/// DOS tools end a file with Ctrl-Z, and some others pad it with zeros.
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// These are words even with no space round them.
fn is_sign(byte: u8) -> bool {
    matches!(byte, b'{' | b'}' | b':')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// It counts from the start, so it is only for messages.
    pub fn line(&self) -> usize {
        let read = &self.text[..self.at];
        let old_mac_ends = read.matches('\r').count() - read.matches("\r\n").count();
        1 + read.matches('\n').count() + old_mac_ends
    }

    pub fn bytes_left(&self) -> usize {
        self.text.len() - self.at
    }

    /// How many words are left, if they are all numbers. It is far quicker than reading them.
    pub fn numbers_left(&self) -> u64 {
        let starts = |pair: &[u8]| u64::from(is_space(pair[0]) & !is_space(pair[1]));
        self.rest().windows(2).map(starts).sum()
    }

    /// Whether the last row has no line end, and a last number with fewer decimals than every other
    /// in the last two rows has.
    pub fn ends_within_a_number(&self, columns: usize) -> bool {
        let decimals = |word: &str| word.split_once('.').map_or(0, |(_, digits)| digits.len());
        let mut backwards =
            self.text.split_ascii_whitespace().rev().take(2 * columns).map(decimals);
        let (Some(last), Some(usual)) = (backwards.next(), backwards.next()) else { return false };
        let is_open = self.text.ends_with(|c: char| c.is_ascii_digit() || c == '.');
        // So few could all be as long by chance.
        is_open && columns >= 3 && last < usual && backwards.all(|count| count == usual)
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// Whether no word is left on this line.
    pub fn is_at_line_end(&self) -> bool {
        let next = self.rest().iter().find(|&&byte| is_line_end(byte) || !is_space(byte));
        next.is_none_or(|&byte| is_line_end(byte))
    }

    /// Passes the next word if it is `word`, in any letter case.
    pub fn take(&mut self, word: &str) -> bool {
        let found = self.peek().is_some_and(|next| next.eq_ignore_ascii_case(word));
        if found {
            self.next();
        }
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<(), Error> {
        match self.next() {
            Some(next) if next.eq_ignore_ascii_case(word) => Ok(()),
            other => unexpected(other, &format!("`{word}`")),
        }
    }

    /// The text up to a brace or the line's end. A joint's name may hold spaces and colons.
    pub fn name(&mut self) -> &'a str {
        let length = self.rest().iter().take_while(|&&b| !is_line_end(b) && b != b'{').count();
        self.advance(length).trim()
    }

    pub fn number(&mut self) -> Result<f64, Error> {
        let word = self.next();
        // Exporters that follow a European locale write a decimal comma.
        let parse = |word: &str| word.parse().or_else(|_| word.replace(',', ".").parse()).ok();
        match word.and_then(parse).filter(|&number: &f64| (number as f32).is_finite()) {
            Some(number) => Ok(number),
            // Such as "-" or "1e", where the file was cut.
            None if self.rest().is_empty()
                && word.is_some_and(|word| parse(&format!("{word}0")).is_some()) =>
            {
                unexpected(None, "the end of a number")
            }
            None => unexpected(word, "a finite number"),
        }
    }

    pub fn count(&mut self) -> Result<u64, Error> {
        let word = self.next();
        word.and_then(|word| word.parse().ok()).map_or_else(|| unexpected(word, "a count"), Ok)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn advance(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.at += self.rest().iter().position(|&byte| !is_space(byte))?;
        let length = self.rest().iter().take_while(|&&b| !is_space(b) && !is_sign(b)).count();
        Some(self.advance(length.max(1)))
    }
}

/// The error for meeting `word`, or the file's end, in place of `wanted`.
pub fn unexpected<T>(word: Option<&str>, wanted: &str) -> Result<T, Error> {
    match word.map(|word| word.chars().take(40).collect::<String>()) {
        Some(word) => refuse!("expected {wanted}, not {word:?}; mend it there, or export again"),
        None => refuse!("the file is truncated before {wanted}; export or copy it again"),
    }
}
