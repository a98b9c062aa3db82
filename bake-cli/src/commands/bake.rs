//! `animbake bake`.

use super::Output;
use crate::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &mut Output) -> Result<(), Error> {
    Err(Error::new(ErrorKind::Usage, "`bake` is not built yet"))
}
