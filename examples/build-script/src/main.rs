//! Uses blobs that are built into the program.

use animbake::{Pose, include_library, secs};

fn main() -> Result<(), animbake::Error> {
    let humanoid = include_library!(concat!(env!("OUT_DIR"), "/humanoid.animblob"))?;
    let walk = humanoid.clip("walk")?;
    let [_, _, forwards] = walk.root_motion(walk.duration()).translation;
    println!("one cycle of the walk covers {forwards:.2} m");

    let prop = include_library!(concat!(env!("OUT_DIR"), "/prop.animblob"))?;
    let mut pose = Pose::new(&prop.rig());
    pose.sample(&prop.clip("spin")?, secs(0.25))?;
    println!("at 0.25 s the gem is at {:.2?}", pose.local(0).translation);
    Ok(())
}
