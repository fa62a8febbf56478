//! Writes a recipe's overrides into its text, and keeps the rest of that as its author left it.

use std::ops::Range;

use super::Recipe;
use crate::lower::ANGLES;
use crate::syntax::ast::{Block, Declaration, Expr, ExprKind, Statement};
use crate::{Settings, syntax};

/// A number in a file is exact only this far.
const MOST_SEED: u64 = 1 << 53;

type Edit = (Range<usize>, String);

impl Recipe {
    /// A scenario with the overrides written in, and the settings that it still needs because no file can hold them.
    ///
    /// If this release cannot parse the source, that is given as it is, with all its settings.
    pub fn bake(&self) -> (String, Settings) {
        let Ok(declarations) = syntax::parse_file(&self.source, 0) else {
            return (self.source.clone(), self.settings.clone());
        };
        let Settings { ref params, seed, frames, every, skip, fps, size, orbit, deep, max_bytes } = self.settings;
        let (mut edits, mut world, mut render) = (Vec::new(), None, None);
        for declaration in &declarations {
            match declaration {
                Declaration::Param { name, value, .. } => {
                    let mut given = params.iter().filter_map(|param| param.split_once('='));
                    let given = given.rfind(|(param, _)| param.trim() == name.text);
                    edits.extend(
                        given.map(|(_, text)| (value.span.start..value.span.end, self.in_rows(on_one_line(text)))),
                    );
                }
                Declaration::World(block) => world = Some(block),
                Declaration::Render(block) => render = Some(block),
                _ => {}
            }
        }
        let written_seed = seed.filter(|&seed| seed <= MOST_SEED);
        self.set("world", world, [("seed", written_seed.map(|it| it.to_string()))], None, &mut edits);
        let [frames, every, skip] = [frames, every, skip].map(|count| count.map(|it| it.to_string()));
        let (fps, size) = (fps.map(|it| it.to_string()), size.map(|[width, height]| format!("{width}x{height}")));
        let properties = [("size", size), ("frames", frames), ("every", every), ("skip", skip), ("fps", fps)];
        let camera = self.turn_camera(render, orbit, &mut edits);
        self.set("render", render, properties, camera, &mut edits);

        edits.sort_by_key(|(range, _)| range.start);
        let mut source = self.source.clone();
        edits.into_iter().rev().for_each(|(range, text)| source.replace_range(range, &text));
        (source, Settings { seed: seed.filter(|_| written_seed.is_none()), deep, max_bytes, ..Settings::default() })
    }

    fn newline(&self) -> &'static str {
        if self.source.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// A matrix with a line for each row, and anything else as it is.
    fn in_rows(&self, line: String) -> String {
        let Ok(Expr { kind: ExprKind::List(rows), .. }) = syntax::parse_expression(&line, 0) else { return line };
        if rows.len() < 2 || !rows.iter().all(|row| matches!(row.kind, ExprKind::List(_))) {
            return line;
        }
        let row = |row: &Expr| format!("  {},{}", &line[row.span.start..row.span.end], self.newline());
        format!("[{}{}]", self.newline(), rows.iter().map(row).collect::<String>())
    }

    /// Adds `orbit` to each angle that a `camera` gives. Returns a rule for those that may be left to their defaults.
    fn turn_camera(&self, render: Option<&Block>, orbit: [f64; 2], edits: &mut Vec<Edit>) -> Option<String> {
        let mut defaults = Vec::new();
        for ((label, default), by) in ANGLES.into_iter().zip(orbit.map(|by| by as f32)).filter(|it| it.1 != 0.0) {
            for Expr { kind, span } in
                render.iter().flat_map(|it| it.flattened()).filter_map(|it| camera_angle(it, label))
            {
                let (text, sign) = (&self.source[span.start..span.end], if by < 0.0 { '-' } else { '+' });
                let turned = match kind {
                    ExprKind::Angle(degrees) => format!("{}deg", *degrees as f32 + by),
                    ExprKind::Choice { .. } => format!("({text}) {sign} {}deg", by.abs()),
                    _ => format!("{text} {sign} {}deg", by.abs()),
                };
                edits.push((span.start..span.end, turned));
            }
            if render.iter().flat_map(|block| &block.statements).all(|it| camera_angle(it, label).is_none()) {
                defaults.push(format!("{label}: {}deg", default + by));
            }
        }
        (!defaults.is_empty()).then(|| format!("camera {}", defaults.join(", ")))
    }

    /// Gives properties of a block their values. It adds those that it lacks and a first `rule`, or the block itself.
    fn set<const N: usize>(
        &self,
        keyword: &str,
        block: Option<&Block>,
        properties: [(&str, Option<String>); N],
        rule: Option<String>,
        edits: &mut Vec<Edit>,
    ) {
        let mut added = Vec::new();
        for (property, text) in properties.into_iter().filter_map(|(property, text)| Some((property, text?))) {
            let written = block.into_iter().flat_map(|block| &block.statements).find_map(|statement| match statement {
                Statement::Property { name, value } if name.text == property => Some(value.span),
                _ => None,
            });
            match written {
                Some(span) => edits.push((span.start..span.end, text)),
                None => added.push(format!("{property}: {text}")),
            }
        }
        added.extend(rule);
        if added.is_empty() {
            return;
        }
        let (source, newline) = (&self.source, self.newline());
        let brace = block.and_then(|block| {
            let mut tokens = syntax::token_ranges(source).into_iter();
            tokens.find(|token| token.start >= block.keyword.end && &source[token.clone()] == "{")
        });
        let (at, text) = match brace {
            None => (source.len(), format!("{newline}{keyword} {{ {} }}{newline}", added.join("; "))),
            Some(brace) if source[brace.end..].starts_with(['\n', '\r']) => {
                (brace.end, added.iter().map(|property| format!("{newline}  {property}")).collect())
            }
            Some(brace) => (brace.end, format!(" {};", added.join("; "))),
        };
        edits.push((at..at, text));
    }
}

fn camera_angle<'a>(statement: &'a Statement, label: &str) -> Option<&'a Expr> {
    let Statement::Rule(call) = statement else { return None };
    let given = call.arguments.iter().find(|it| it.label.as_ref().is_some_and(|it| it.text == label))?;
    (call.name.text == "camera").then_some(&given.value)
}

/// An expression without the comments, line breaks and closing `;` that would end its new statement early.
fn on_one_line(text: &str) -> String {
    let (mut line, mut done) = (String::new(), None);
    for token in syntax::token_ranges(text).into_iter().filter(|token| &text[token.clone()] != ";") {
        if done.replace(token.end).is_some_and(|done| done < token.start) {
            line.push(' ');
        }
        line.push_str(&text[token]);
    }
    line
}
