//! Compiles and runs every Rust block of the README and the manual, as doctests.

macro_rules! pages {
    ($($page:ident),*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*

        #[test]
        fn every_page_with_code_is_listed() {
            for entry in std::fs::read_dir("docs").unwrap() {
                let path = entry.unwrap().path();
                let has_code = std::fs::read_to_string(&path).is_ok_and(|text| text.contains("```rust"));
                let listed = [$(stringify!($page)),*].iter().any(|page| path.file_stem().unwrap() == *page);
                let of_bevy = include_str!("../../bevy/src/lib.rs").contains(path.file_name().unwrap().to_str().unwrap());
                assert!(listed || !has_code || of_bevy, "add {} to the list below", path.display());
            }
        }
    };
}

pages!(
    architecture,
    baking,
    characters,
    determinism,
    hosts,
    matching,
    modifiers,
    motions,
    pipeline,
    playing,
    recipes,
    recorder,
    retargeting,
    states,
    walkthrough
);

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
