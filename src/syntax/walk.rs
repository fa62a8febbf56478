//! Ways of looking through a syntax tree.

use super::ast::{Block, Expr, ExprKind, Statement};
use crate::diagnostic::Span;

impl Expr {
    /// The word, if this is a bare name.
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// Every name that it mentions, functions aside, from left to right.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Name(name) => names.push(name.as_str()),
                ExprKind::Vector(items) | ExprKind::List(items) => pending.extend(items.iter().rev()),
                ExprKind::Negate(a) | ExprKind::Not(a) | ExprKind::Member(a, _) => pending.push(a),
                ExprKind::Range(a, b) | ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => pending.extend([&**b, a]),
                ExprKind::Comprehension { item, over, .. } => pending.extend([&**over, item]),
                ExprKind::Choice { condition, then, otherwise } => pending.extend([&**otherwise, then, condition]),
                ExprKind::Call(call) => pending.extend(call.arguments.iter().rev().map(|argument| &argument.value)),
                ExprKind::Number(_)
                | ExprKind::Angle(_)
                | ExprKind::Bool(_)
                | ExprKind::Color(_)
                | ExprKind::Text(_) => {}
            }
        }
        names
    }
}

impl Statement {
    /// Where to point at it: the whole of a simple statement, or the condition of an `if`.
    pub fn span(&self) -> Span {
        match self {
            Self::Property { name, value } | Self::Var { name, value } | Self::Let { name, value } => {
                name.span.to(value.span)
            }
            Self::Assign { target, value, .. } => target.span.to(value.span),
            Self::If { branches, .. } => branches.first().map_or_else(Span::default, |(condition, _)| condition.span),
            Self::Rule(call) => call.span,
        }
    }
}

impl Block {
    /// Its statements, with those of each branch in place of an `if`.
    pub fn flattened(&self) -> Vec<&Statement> {
        let mut all = Vec::new();
        for statement in &self.statements {
            match statement {
                Statement::If { branches, otherwise } => {
                    all.extend(branches.iter().map(|it| &it.1).chain(otherwise).flat_map(Self::flattened))
                }
                _ => all.push(statement),
            }
        }
        all
    }

    /// The statements that run each step.
    pub fn rules(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|it| !matches!(it, Statement::Property { .. } | Statement::Var { .. }))
    }
}
