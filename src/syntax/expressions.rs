//! Builds the values that stand between operators.

use super::ast::{Argument, Call, Expr, ExprKind};
use super::reader::{Pair, Pairs, Read, Reader, first, next, next_if};
use super::{MOST_DEPTH, Rule};
use crate::diagnostic::{Problem, Span};

/// An expression and the height of its tree, which is checked as it grows so that no deep tree ever exists.
pub struct Tree {
    pub expr: Expr,
    pub depth: usize,
}

impl Tree {
    /// A node over children whose greatest height is `below`.
    pub fn new(kind: ExprKind, span: Span, below: usize) -> Read<Self> {
        if below >= MOST_DEPTH {
            let problem = Problem::error(span, format!("this expression is more than {MOST_DEPTH} operations deep"));
            return Err(problem.help("split it with `let`, or put the terms in a list, as in `sum([a, b, c])`").into());
        }
        Ok(Self { expr: Expr { kind, span }, depth: below + 1 })
    }

    /// Gives up the expression as a child, raising `below` to its height.
    pub fn under(self, below: &mut usize) -> Expr {
        *below = self.depth.max(*below);
        self.expr
    }
}

impl Reader<'_> {
    pub fn expression(&self, pair: Pair) -> Read<Expr> {
        Ok(self.tree(pair)?.expr)
    }

    /// Takes arguments while there are any, and returns them with their greatest height.
    pub fn arguments(&self, parts: &mut Pairs) -> Read<(Vec<Argument>, usize)> {
        let (mut arguments, mut below) = (Vec::new(), 0);
        loop {
            let label = next_if(parts, Rule::label).map(|label| self.name(&first(&label)));
            let Some(value) = next_if(parts, Rule::expression) else { return Ok((arguments, below)) };
            arguments.push(Argument { label, value: self.tree(value)?.under(&mut below) });
        }
    }

    /// Takes a value and the members and indices after it.
    pub fn operand(&self, parts: &mut Pairs) -> Read<Tree> {
        let mut tree = self.primary(parts)?;
        while let Some(suffix) = next_if(parts, Rule::member).or_else(|| next_if(parts, Rule::index)) {
            let span = tree.expr.span.to(self.span(&suffix));
            for part in suffix.into_inner() {
                let mut below = tree.depth;
                let kind = match part.as_rule() {
                    Rule::word => ExprKind::Member(tree.expr.into(), self.name(&part)),
                    _ => ExprKind::Index(tree.expr.into(), self.tree(part)?.under(&mut below).into()),
                };
                tree = Tree::new(kind, span, below)?;
            }
        }
        Ok(tree)
    }

    fn primary(&self, parts: &mut Pairs) -> Read<Tree> {
        let pair = next(parts);
        let (text, span) = (pair.as_str(), self.span(&pair));
        let kind = match pair.as_rule() {
            Rule::enclosed => return self.enclosed(pair),
            Rule::list | Rule::size => return self.sequence(pair),
            Rule::name => match next_if(parts, Rule::enclosed) {
                Some(enclosed) => return self.call(&pair, enclosed),
                None => ExprKind::Name(text.into()),
            },
            Rule::number => ExprKind::Number(number(text, span, |value| value)?),
            Rule::angle => {
                let to_degrees = if text.ends_with("rad") { f64::to_degrees } else { |degrees| degrees };
                ExprKind::Angle(number(first(&pair).as_str(), span, to_degrees)?)
            }
            Rule::boolean => ExprKind::Bool(text == "true"),
            Rule::color => {
                csscolorparser::parse(text).map(|color| ExprKind::Color(color.to_array())).map_err(|_| {
                    Problem::error(span, format!("`{}` is not a colour", self.quote(span)))
                        .help("write 3, 4, 6 or 8 hex digits, as in `#f80` or `#ff8800`")
                })?
            }
            Rule::text => ExprKind::Text(text[1..text.len() - 1].into()),
            rule => unreachable!("{rule:?} is not a value"),
        };
        Tree::new(kind, span, 0)
    }

    fn call(&self, name: &Pair, enclosed: Pair) -> Read<Tree> {
        let span = self.span(name).to(self.span(&enclosed));
        let (arguments, below) = self.arguments(&mut enclosed.into_inner())?;
        Tree::new(ExprKind::Call(Call { name: self.name(name), arguments, span }), span, below)
    }

    fn enclosed(&self, pair: Pair) -> Read<Tree> {
        let span = self.span(&pair);
        let (arguments, below) = self.arguments(&mut pair.into_inner())?;
        if let Some(label) = arguments.iter().find_map(|argument| argument.label.as_ref()) {
            let problem = Problem::error(label.span, "only the arguments of a rule or a function take labels");
            return Err(problem.help("write a vector as `(3, 4)`").into());
        }
        let mut values: Vec<_> = arguments.into_iter().map(|argument| argument.value).collect();
        match values.len() {
            0 => Err(Problem::error(span, "these parentheses are empty").help("put a value between them").into()),
            1 => Ok(Tree { expr: Expr { span, ..values.remove(0) }, depth: below }),
            _ => Tree::new(ExprKind::Vector(values), span, below),
        }
    }

    /// A list, a comprehension or a size.
    fn sequence(&self, pair: Pair) -> Read<Tree> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let parts = &mut pair.into_inner();
        let (mut items, mut below) = (Vec::new(), 0);
        while let Some(part) = parts.peek().filter(|part| part.as_rule() != Rule::each) {
            let item = if part.as_rule() == Rule::number { self.primary(parts) } else { self.tree(next(parts)) };
            items.push(item?.under(&mut below));
        }
        let kind = match parts.next().map(Pair::into_inner) {
            Some(mut each) => ExprKind::Comprehension {
                item: items.remove(0).into(),
                name: self.name(&next(&mut each)),
                over: self.tree(next(&mut each))?.under(&mut below).into(),
            },
            None if rule == Rule::size => ExprKind::Vector(items),
            None => ExprKind::List(items),
        };
        Tree::new(kind, span, below)
    }
}

fn number(digits: &str, span: Span, convert: fn(f64) -> f64) -> Read<f64> {
    let value = digits.replace('_', "").parse().map(convert).ok().filter(|&value| (value as f32).is_finite());
    value.ok_or_else(|| Problem::error(span, "this number is too large").help("the largest is about `3.4e38`").into())
}
