//! Decodes the text of sources, manifests and bone maps.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use crate::{Error, ErrorKind};

/// Bytes that could not be decoded.
#[derive(Debug, thiserror::Error)]
#[error(
    "its bytes are not {encoding} text, as when a file is saved as \"ANSI\" or is cut short; \
     save it as UTF-8"
)]
pub struct NotText {
    pub line: usize,
    encoding: &'static str,
}

impl From<NotText> for Error {
    fn from(fault: NotText) -> Self {
        Self::new(ErrorKind::Input, format_args!("line {}: {fault}", fault.line))
    }
}

/// UTF-8, or the encoding that a byte order mark names.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        return Err(NotText { line, encoding: encoding.name() });
    }
    Ok(text)
}

/// As [`decode_text`], with U+FFFD for what cannot be decoded.
pub fn decode_lossily(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Enough of a file to tell what it is, which need not be text.
pub fn opening(bytes: &[u8]) -> Cow<'_, str> {
    decode_lossily(&bytes[..bytes.len().min(4096)])
}
