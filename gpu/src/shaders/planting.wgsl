// Bends a leg to the foothold that the CPU has found for it. The runtime's `planting.rs` gives the reasons.

fn plant(op: Op) {
    let limb = limb_at(op.start);
    let above = parent_of(limb.upper);
    let bearing = rotation_down(above, limb.end);
    if op.flags != 0u {
        set_rotation(limb.middle, compose(quad_at(op.start + 6u), load(limb.middle)));
    }
    if keeps(limb.middle) {
        reach(limb, vector_at(op.start + 3u), false, vec3f(), 0.0);
    }
    let bones = rotation_down(above, parent_of(limb.end));
    set_rotation(limb.end, compose(undo(bones), compose(quad_at(op.start + 10u), bearing)));
}
