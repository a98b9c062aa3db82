//! What a reader has to say of a file that it can read.

#[derive(Default)]
pub struct Remarks {
    /// What may surprise.
    pub warnings: Vec<String>,
    /// What was mended or decided on the user's behalf.
    pub notes: Vec<String>,
}
