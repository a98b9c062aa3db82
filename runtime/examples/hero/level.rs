//! The world, which stands in for a physics engine. Along +Z come hills with a wall, stairs, a ledge,
//! a slope, and a pit that a platform crosses.

use animbake::Transform;

/// How far along Z each part is.
pub const WALL: f32 = 6.5;
const HILLS_END: f32 = 11.0;
const STAIRS: f32 = 13.0;
const LEDGE: f32 = 17.5;
const SLOPE: f32 = 20.0;
pub const PIT: [f32; 2] = [30.0, 38.0];
pub const GOAL: f32 = 40.0;

const RISER: f32 = 0.2;
const TREAD: f32 = 0.36;
const STEPS: f32 = 7.0;
/// Half the platform's length, the seconds that it waits at each end, and those that it takes to cross.
pub const DECK: f32 = 1.2;
const WAIT: f32 = 3.0;
const CROSSING: f32 = 3.0;

fn height(x: f32, z: f32) -> f32 {
    if z < STAIRS - TREAD {
        let clearing = (0.25 * (z - WALL - 1.4).powi(2)).tanh().max(0.15);
        let hills = 0.16 * (1.2 * z).sin() + 0.14 * (2.4 * x + 0.5 * z).sin();
        clearing * hills * (HILLS_END + 1.0 - z).clamp(0.0, 1.0)
    } else if z < LEDGE {
        RISER * ((z - STAIRS) / TREAD).ceil().clamp(0.0, STEPS)
    } else if z < PIT[0] {
        // It rises and falls, and leans to one side.
        (0.3 + 0.1 * x) * (z - SLOPE).min(SLOPE + 8.0 - z).clamp(0.0, 3.0)
    } else if z < PIT[1] {
        -5.0
    } else {
        0.0
    }
}

/// The height and the normal of the ground that stays still.
pub fn ground(x: f32, z: f32) -> (f32, [f32; 3]) {
    let here = height(x, z);
    // The edge of a stair is no slope.
    let fall = |to: f32| if (here - to).abs() < 0.05 { here - to } else { 0.0 };
    (here, [fall(height(x + 0.01, z)), 0.01, fall(height(x, z + 0.01))])
}

/// The middle of the platform's deck, so many seconds after it was called. It rises and turns on its way.
pub fn platform(seconds: f32) -> Transform {
    let share = ((seconds - WAIT) / CROSSING).clamp(0.0, 1.0);
    let eased = share * share * (3.0 - 2.0 * share);
    let arc = 4.0 * eased * (1.0 - eased);
    let z = PIT[0] + DECK + eased * (PIT[1] - PIT[0] - 2.0 * DECK);
    let (sin, cos) = (0.4 * arc).sin_cos();
    Transform::new([0.0, arc, z], [0.0, sin, 0.0, cos], [1.0; 3])
}

pub fn is_over(platform: &Transform, z: f32) -> bool {
    (z - platform.translation[2]).abs() <= DECK
}

/// What a ray that is cast down through a point hits.
pub fn cast(platform: &Transform, [x, _, z]: [f32; 3]) -> (f32, [f32; 3]) {
    if is_over(platform, z) { (platform.translation[1], [0.0, 1.0, 0.0]) } else { ground(x, z) }
}

/// The height that a character's capsule rests at. As in most games, the stairs are a ramp to that.
pub fn floor(platform: &Transform, point: [f32; 3]) -> f32 {
    let climbed = (point[2] - STAIRS) / TREAD + 0.5;
    if (0.0..STEPS).contains(&climbed) { RISER * climbed } else { cast(platform, point).0 }
}

/// Keeps a capsule that has come from `last` on the floor, or has it fall. It gives its velocity if it falls.
pub fn rest_or_fall(
    platform: &Transform,
    point: &mut [f32; 3],
    last: [f32; 3],
    falling: Option<[f32; 3]>,
    seconds: f32,
) -> Option<[f32; 3]> {
    let mut velocity = [(point[0] - last[0]) / seconds, 0.0, (point[2] - last[2]) / seconds];
    if let Some([x, y, z]) = falling {
        velocity = [x, y - 9.8 * seconds, z];
        *point = [0, 1, 2].map(|axis| last[axis] + velocity[axis] * seconds);
    }
    let floor = floor(platform, *point);
    let step_down = if falling.is_some() { 0.0 } else { 0.3 };
    if point[1] > floor + step_down {
        return Some(velocity);
    }
    point[1] = floor;
    None
}

/// Where something is once the platform under it has moved.
pub fn carried(place: &Transform, before: &Transform, after: &Transform) -> Transform {
    let [x, y, z, w] = before.rotation;
    let turn_back = Transform { rotation: [-x, -y, -z, w], ..Transform::IDENTITY };
    let move_back = Transform::at(before.translation.map(|own| -own));
    let carry = after.to_matrix() * turn_back.to_matrix() * move_back.to_matrix();
    (carry * place.to_matrix()).to_transform()
}
