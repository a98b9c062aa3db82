//! The project's own glTF files.

use animbake_tests::fixture;

#[test]
fn committed_sources_are_what_the_generator_writes() {
    for (name, file) in animbake_fixtures::sources() {
        let committed = std::fs::read(fixture("sources").join(name)).unwrap();
        assert!(committed == file.glb(), "{name} differs: run `cargo run -p animbake-fixtures`");
    }
}
