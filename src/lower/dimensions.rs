//! How many axes the world has. Every vector has that many components, and what only a plane has is refused in space.

use super::scope::Role;
use super::value::{Type, Value};
use super::world::{Edges, World};
use super::{Failed, Lowered, Lowering};
use crate::check::property;
use crate::diagnostic::{Problem, Span};
use crate::ir::Space;
use crate::ir::graph::F;
use crate::syntax::ast::{Expr, ExprKind};

const WITHOUT_SUBSTRATES: &str = "use a species that can `diffuse`, and sense it with `count(over: name, range: 5)`";

/// A part of the language that needs a plane, under the name that the author used.
#[derive(Clone, Copy)]
pub enum Planar<'a> {
    Heading(&'a str),
    /// Something read at each cell or pixel.
    Field(&'a str),
    Cells(&'a str),
    Sensors(&'a str),
    Walls,
}

fn refusal(subject: &str, span: Span, help: &str) -> Problem {
    Problem::error(span, format!("{subject}, and this world has three dimensions")).help(help)
}

impl<'g> Lowering<'g> {
    /// How many axes the world has. If that is still open, it now has `wanted`.
    pub fn axes_or(&mut self, wanted: usize) -> usize {
        if self.world.is_open {
            self.world = World::new(vec![512.0; wanted], 1.0, Edges::Wrap);
        }
        self.world.axes()
    }

    /// `(x, y)` or `(x, y, z)`.
    pub fn vector(&mut self, parts: &'g [Expr], span: Span) -> Lowered<Value<'g>> {
        let axes = self.axes_or(parts.len().clamp(2, Space::MAX_AXES));
        let floats = self.components(parts);
        if parts.len() == axes {
            return floats.map(Value::Vector);
        }
        let text = self.sources.text(span);
        let help = match (parts.len(), text.strip_suffix(')')) {
            (2, Some(open)) if text.len() <= 40 => {
                format!("give it a z, as in `{}, 0)`", open.trim_end_matches([',', ' ']))
            }
            (2, Some(_)) => "give it a z, as in `(x, y, 0)`".to_owned(),
            (2, None) => format!("give it a depth, as in `{text}x10`; a picture's size is written in `render` itself"),
            (3, _) => "a world with `size: 200x200x200` has three; for a colour write `rgb(r, g, b)`".to_owned(),
            _ => "a list takes square brackets: `[a, b, c, d]`".to_owned(),
        };
        let message = format!("a vector has {axes} components in this world, not {}", parts.len());
        Err(self.fail(Problem::error(span, message).help(help)))
    }

    fn components(&mut self, parts: &'g [Expr]) -> Lowered<Vec<F<'g>>> {
        let floats: Vec<_> = parts.iter().map(|part| self.number(part, "a component of a vector")).collect();
        floats.into_iter().map(|number| Ok(number?.float)).collect()
    }

    /// The `size:` of the picture, which has two components in any world.
    pub fn width_and_height(&mut self, expr: &'g Expr) -> Lowered<Vec<F<'g>>> {
        let size = self.once("render size:", Role::Constant, expr.span, |cx| {
            let size = match &expr.kind {
                ExprKind::Vector(parts) => Value::Vector(cx.components(parts)?),
                _ => cx.typed(expr, Type::Vector, "`size`")?,
            };
            cx.require_constant(&size, "`size`", expr.span).map(|()| size)
        });
        size?.floats().filter(|sides| sides.len() == 2).ok_or_else(|| {
            let problem = Problem::error(expr.span, "the `size` of a picture has a width and a height only");
            self.fail(problem.help("write it in pixels, as in `size: 800x600`"))
        })
    }

    pub fn require_plane(&mut self, feature: Planar, span: Span) -> Lowered<()> {
        if self.world.axes() == 2 {
            return Ok(());
        }
        let (subject, help) = match feature {
            Planar::Heading("heading") => (
                "a heading is two-dimensional".to_owned(),
                "use `velocity`, or keep a direction in a variable: `var way = on_circle((0, 0, 0), 1)`",
            ),
            Planar::Heading(name) => (
                format!("`{name}` needs a heading, which is two-dimensional"),
                "keep a direction in `var way = on_circle((0, 0, 0), 1)`, and write `move distance * way`",
            ),
            Planar::Field(name) => (
                format!("this reads `{name}` over a two-dimensional grid"),
                match self.scope.role {
                    Role::Render => "draw particles, as in `draw name, color: palette(magma, position.z / size.z)`",
                    _ => "name the particles, as in `mean(position, over: name)`",
                },
            ),
            Planar::Cells(name) => (format!("`{name}` works on two-dimensional cells"), WITHOUT_SUBSTRATES),
            Planar::Walls => ("a wall is two-dimensional".to_owned(), "`draw box` shows the edges of the world"),
            Planar::Sensors(name) => (
                format!("`{name}` reads a flat ring of sensors"),
                "compare two points along each axis, as in `sample(field, position + (1, 0, 0))`",
            ),
        };
        Err(self.fail(refusal(&subject, span, help)))
    }

    /// Refuses whatever is kept by cell in a world with a depth. Too much would follow from that to go on.
    pub fn refuse_cells_in_space(&mut self) -> Lowered<()> {
        if self.world.axes() == 2 || !self.has_cells() {
            return Ok(());
        }
        let outline = self.outline;
        for group in outline.substrates() {
            self.fail(refusal("a substrate is two-dimensional", group.name.span, WITHOUT_SUBSTRATES));
        }
        for wall in &outline.walls {
            let help =
                "write `edges: bounce` for a box, or a rule such as `if position.x > 50 { accelerate (-1, 0, 0) }`";
            self.fail(refusal("a wall is two-dimensional", wall.span, help));
        }
        for group in outline.species() {
            if let (Ok(true), Some(expr)) = (self.exclusive(group), property(&group.block, "exclusive")) {
                let help =
                    format!("keep them apart with `force on: {0}, from: {0}, range: 1, pull: r - 1`", group.name.text);
                self.fail(refusal("`exclusive` works on two-dimensional cells", expr.span, &help));
            }
        }
        self.given_up = true;
        Err(Failed)
    }
}
