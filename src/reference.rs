//! The reference tables of the manual, made from the same tables that the checker uses.

use std::fmt::Write;

use crate::check::BlockKind;
use crate::lower::builtins::{FORCE, FUNCTIONS, REACT, WALL, palette_names, verbs};

/// Every property, rule and function of the language, as Markdown.
pub fn reference() -> String {
    let mut page = String::from(
        "# Reference\n\n`morphogen reference` prints this page. Square brackets mark what may be left out.\n",
    );
    let mut table = |title: &str, header: &[&str], rows: Vec<String>| {
        if !rows.is_empty() {
            let _ = write!(page, "\n## {title}\n\n| {} |\n|{}\n", header.join(" | "), "---|".repeat(header.len()));
            rows.iter().for_each(|row| _ = writeln!(page, "| {row} |"));
        }
    };
    for block in BlockKind::ALL {
        let properties = block.properties().iter().map(|it| format!("`{}:` | {} | {}", it.name, it.default, it.help));
        table(
            &format!("Properties of `{}`", block.keyword()),
            &["Property", "Default", "Meaning"],
            properties.collect(),
        );
        let rules = verbs(block).map(|verb| format!("`{}` | {}", verb.usage(true), verb.help));
        table(&format!("Rules of `{}`", block.keyword()), &["Rule", "Effect"], rules.collect());
    }
    let declarations = [REACT, FORCE, WALL].map(|it| format!("`{}` | {}", it.usage(true), it.help));
    table("Reactions, forces and walls", &["Declaration", "Meaning"], declarations.to_vec());
    for (title, functions) in FUNCTIONS {
        let rows = functions.iter().map(|function| format!("`{}` | {}", function.usage(false), function.help));
        table(title, &["Function", "Gives"], rows.collect());
    }
    page + "\n## Palettes\n\n" + &crate::check::listed(palette_names(), "and") + "."
}
