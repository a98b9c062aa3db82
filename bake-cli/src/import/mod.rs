//! glTF files to curves.
