//! Arithmetic on the distance of a pair. That is only right to a millionth, so steps may be merged where exact
//! values could not: `(2 * r / reach - 1) / width` is one multiply-add.

use crate::ir::graph::{F, Val};
use crate::ir::op::{Op, intrinsic};
use crate::ir::word::Float;
use crate::ir::{Node, Varies};
use crate::syntax::ast::Operator;

/// `x * slope + offset`, where only `x` differs from pair to pair.
#[derive(Clone, Copy)]
pub struct Line<'g> {
    pub x: F<'g>,
    pub slope: F<'g>,
    pub offset: Option<F<'g>>,
}

impl<'g> Line<'g> {
    pub fn of(value: F<'g>) -> Self {
        let get = |id| Float::<Val>(value.0.graph.get(id));
        match value.0.node() {
            Node::Apply { op: op @ (Op::Scaled | Op::Line), args: [x, slope, offset, ..], .. } => {
                Self { x: get(x), slope: get(slope), offset: (op == Op::Line).then(|| get(offset)) }
            }
            _ => Self { x: value, slope: value.like(1.0), offset: None },
        }
    }

    fn times(self, by: F<'g>) -> Self {
        Self { slope: self.slope * by, offset: self.offset.map(|offset| offset * by), ..self }
    }

    fn plus(self, term: F<'g>) -> Self {
        Self { offset: Some(self.offset.map_or(term, |offset| offset + term)), ..self }
    }

    fn value(self) -> F<'g> {
        match self.offset {
            Some(offset) => intrinsic::line(self.x, self.slope, offset),
            None => intrinsic::scaled(self.x, self.slope),
        }
    }
}

/// The result of an operator, if one side is rough and the other is the same for every pair.
pub fn merged<'g>(operator: Operator, a: F<'g>, b: F<'g>) -> Option<F<'g>> {
    let (rough, other) = if a.0.is_rough() { (a, b) } else { (b, a) };
    if !rough.0.is_rough() || other.0.varies() > Varies::ByStep {
        return None;
    }
    let (line, bounds) = (Line::of(rough), other.bounds());
    let line = match operator {
        Operator::Add => line.plus(other),
        Operator::Subtract if rough == a => line.plus(-other),
        Operator::Subtract => line.times(other.like(-1.0)).plus(other),
        Operator::Multiply => line.times(other),
        Operator::Divide if rough == a && (bounds.is_within(1e-9, 1e9) || bounds.is_within(-1e9, -1e-9)) => {
            line.times(other.like(1.0) / other)
        }
        _ => return None,
    };
    // A merged factor must not overflow where the steps one by one would not have.
    let is_modest = |factor: F| factor.known().is_none_or(|it| it == 0.0 || (1e-30..1e30).contains(&it.abs()));
    (is_modest(line.slope) && line.offset.is_none_or(is_modest)).then(|| line.value())
}
