//! How names are matched. The baker goes by the same rules.

/// The one of `names` that someone who wrote `wanted` most likely meant.
pub fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    names.min_by_key(|known| {
        let known = known.to_lowercase();
        // "Walk" should find "Armature|Walk" before "Wave".
        (!known.contains(&wanted), strsim::levenshtein(&known, &wanted))
    })
}

/// `mixamorig:Hips`, `mixamorig1_Hips` and `Armature|Hips` are all `Hips`.
pub fn without_namespace(name: &str) -> &str {
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    let digits_or_underscore = |c: char| c.is_ascii_digit() || c == '_';
    name.strip_prefix("mixamorig")
        .map_or(name, |rest| rest.trim_start_matches(digits_or_underscore))
}
