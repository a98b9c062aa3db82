//! A check's result as JUnit XML, which CI systems show as tests.

use std::fmt::Write;

use super::check::Check;

/// One test case an asset. A difference is a failure; an asset that could not be checked is an error.
pub(crate) fn junit(check: &Check) -> String {
    let suite = escape(&check.manifest.to_string_lossy());
    let (mut cases, mut failures, mut errors) = (String::new(), 0, 0);
    for asset in &check.assets {
        let name = escape(&asset.output.to_string_lossy());
        let file = escape(&asset.source.to_string_lossy());
        let _ = write!(cases, r#"    <testcase classname="{suite}" name="{name}" file="{file}""#);
        let lines: Vec<String> = asset.faults().collect();
        let Some(first) = lines.first() else {
            cases += "/>\n";
            continue;
        };
        let (tag, count) = match asset.error {
            Some(_) => ("error", &mut errors),
            None => ("failure", &mut failures),
        };
        *count += 1;
        let body: Vec<_> = lines.iter().chain(&check.advice(asset)).map(|l| escape(l)).collect();
        let (message, body) = (escape(first), body.join("\n"));
        let _ = writeln!(
            cases,
            ">\n      <{tag} message=\"{message}\">{body}</{tag}>\n    </testcase>"
        );
    }
    let tests = check.assets.len();
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"animbake check\" {counts}>\n  \
         <testsuite name=\"{suite}\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => escaped += &format!("&#{};", c as u32),
            // XML has no way at all to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
    }
    escaped
}
