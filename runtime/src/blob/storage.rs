//! Where a blob's bytes live.

use rkyv::util::AlignedVec;

use super::container::{ALIGNMENT, MAX_BYTES};

/// Bytes that start on a multiple of [`ALIGNMENT`].
pub(crate) enum Storage {
    Given(Box<dyn AsRef<[u8]> + Send + Sync>),
    Copied(AlignedVec<ALIGNMENT>),
}

impl Storage {
    /// Copies `bytes` only if they are not aligned.
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        // Boxed first, since moving an array would change its address.
        let given: Box<dyn AsRef<[u8]> + Send + Sync> = Box::new(bytes);
        let bytes = (*given).as_ref();
        // A longer blob is refused before its alignment matters.
        if bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) || bytes.len() > MAX_BYTES {
            return Self::Given(given);
        }
        let mut copy = AlignedVec::with_capacity(bytes.len());
        copy.extend_from_slice(bytes);
        Self::Copied(copy)
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Given(bytes) => (**bytes).as_ref(),
            Self::Copied(bytes) => bytes,
        }
    }
}
