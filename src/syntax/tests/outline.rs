//! Writes a tree on one line with all its grouping shown, and gathers its spans.

use crate::diagnostic::Span;
use crate::syntax::ast::*;

#[derive(Default)]
pub struct Outline {
    pub spans: Vec<Span>,
}

impl Outline {
    pub fn file(&mut self, declarations: &[Declaration]) -> String {
        self.each(declarations, "; ", Self::declaration)
    }

    fn each<T>(&mut self, items: &[T], separator: &str, write: fn(&mut Self, &T) -> String) -> String {
        items.iter().map(|item| write(self, item)).collect::<Vec<_>>().join(separator)
    }

    fn declaration(&mut self, declaration: &Declaration) -> String {
        match declaration {
            Declaration::Param { name, value, range } => {
                let binding = self.binding("param", name, value);
                range.iter().fold(binding, |binding, range| format!("{binding} in {}", self.expr(range)))
            }
            Declaration::Let { name, value } => self.binding("let", name, value),
            Declaration::Measure { name, value } => self.binding("measure", name, value),
            Declaration::Var { name, start, next } => self.binding("var", name, start) + " next " + &self.expr(next),
            Declaration::Fn(Function { name, parameters, body }) => {
                format!("fn {}({}) = {}", self.name(name), self.each(parameters, ", ", Self::name), self.expr(body))
            }
            Declaration::World(block) => format!("world {}", self.block(block)),
            Declaration::Render(block) => format!("render {}", self.block(block)),
            Declaration::Species(group) => format!("species {}", self.group(group)),
            Declaration::Substrate(group) => format!("substrate {}", self.group(group)),
            Declaration::React(Reaction { reactants, products, call, body }) => {
                let [left, right] = [reactants, products].map(|side| self.each(side, " ", Self::expr));
                format!("{} [{left}] -> [{right}]{}", self.call(call), self.each(body.as_slice(), "", Self::block))
            }
            Declaration::Force(call) | Declaration::Wall(call) => self.call(call),
        }
    }

    fn binding(&mut self, keyword: &str, name: &Name, value: &Expr) -> String {
        format!("{keyword} {} = {}", self.name(name), self.expr(value))
    }

    fn group(&mut self, Group { name, family, block }: &Group) -> String {
        format!("{}[{}] {}", self.name(name), self.each(family.as_slice(), "", Self::expr), self.block(block))
    }

    fn block(&mut self, block: &Block) -> String {
        self.spans.push(block.keyword);
        format!("{{{}}}", self.each(&block.statements, "; ", Self::statement))
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Property { name, value } => format!("{}: {}", self.name(name), self.expr(value)),
            Statement::Var { name, value } => self.binding("var", name, value),
            Statement::Let { name, value } => self.binding("let", name, value),
            Statement::Assign { target, operator, value } => {
                format!("{} {}= {}", self.expr(target), operator.map_or("", Operator::symbol), self.expr(value))
            }
            Statement::If { branches, otherwise } => {
                let branch = |this: &mut Self, (c, block): &_| format!("if {} {}", this.expr(c), this.block(block));
                let branches = self.each(branches, " else ", branch);
                otherwise.iter().fold(branches, |branches, block| format!("{branches} else {}", self.block(block)))
            }
            Statement::Rule(call) => self.call(call),
        }
    }

    fn name(&mut self, name: &Name) -> String {
        self.spans.push(name.span);
        name.text.clone()
    }

    fn call(&mut self, call: &Call) -> String {
        self.spans.push(call.span);
        let argument = |this: &mut Self, Argument { label, value }: &Argument| match label {
            Some(label) => format!("{}: {}", this.name(label), this.expr(value)),
            None => this.expr(value),
        };
        format!("{}({})", self.name(&call.name), self.each(&call.arguments, ", ", argument))
    }

    pub fn expr(&mut self, expr: &Expr) -> String {
        self.spans.push(expr.span);
        match &expr.kind {
            ExprKind::Number(value) => value.to_string(),
            ExprKind::Angle(degrees) => format!("{degrees:.2}deg"),
            ExprKind::Bool(value) => format!("<{value}>"),
            ExprKind::Color(color) => format!("#{:?}", color.map(|channel| (channel * 255.0).round() as u8)),
            ExprKind::Text(text) => format!("\"{text}\""),
            ExprKind::Name(name) => name.clone(),
            ExprKind::Vector(items) => format!("<{}>", self.each(items, ", ", Self::expr)),
            ExprKind::List(items) => format!("[{}]", self.each(items, ", ", Self::expr)),
            ExprKind::Comprehension { item, name, over } => {
                format!("[{} for {} in {}]", self.expr(item), self.name(name), self.expr(over))
            }
            ExprKind::Range(lo, hi) => format!("({}..{})", self.expr(lo), self.expr(hi)),
            ExprKind::Negate(value) => format!("(-{})", self.expr(value)),
            ExprKind::Not(value) => format!("(not {})", self.expr(value)),
            ExprKind::Binary(operator, a, b) => format!("({} {} {})", self.expr(a), operator.symbol(), self.expr(b)),
            ExprKind::Choice { condition, then, otherwise } => {
                format!("({} ? {} : {})", self.expr(condition), self.expr(then), self.expr(otherwise))
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Member(value, name) => format!("{}.{}", self.expr(value), self.name(name)),
            ExprKind::Index(value, index) => format!("{}[{}]", self.expr(value), self.expr(index)),
        }
    }
}
