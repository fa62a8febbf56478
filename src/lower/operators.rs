//! Which types each operator takes, and what it gives.

use super::value::{Type, Value};
use super::{Lowered, Lowering, number};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F};
use crate::syntax::ast::Operator;

/// Applies `leaf` across lists, and `combine` across the components of vectors and colours. A lone
/// value is repeated to match.
fn spread<'g>(
    a: &Value<'g>,
    b: &Value<'g>,
    combine: &dyn Fn(F<'g>, F<'g>) -> F<'g>,
    leaf: &dyn Fn(&Value<'g>, &Value<'g>) -> Option<Value<'g>>,
) -> Option<Value<'g>> {
    let pairs = |pairs: &mut dyn Iterator<Item = (&Value<'g>, &Value<'g>)>| {
        pairs.map(|(a, b)| spread(a, b, combine, leaf)).collect::<Option<Vec<_>>>().map(Value::list)
    };
    match (a, b) {
        (Value::List(a), Value::List(b)) if a.items.len() != b.items.len() => None,
        (Value::List(a), Value::List(b)) => pairs(&mut a.items.iter().zip(b.items.iter())),
        (Value::List(a), _) => pairs(&mut a.items.iter().map(|a| (a, b))),
        (_, Value::List(b)) => pairs(&mut b.items.iter().map(|b| (a, b))),
        (Value::Vector(_), Value::Vector(parts)) | (Value::Color(_), Value::Color(parts)) => {
            let mut parts = parts.iter();
            Some(a.map(|a| parts.next().map_or(a, |&b| combine(a, b))))
        }
        (Value::Vector(_) | Value::Color(_), Value::Number(b)) => Some(a.map(|a| combine(a, b.float))),
        (Value::Number(a), Value::Vector(_) | Value::Color(_)) => Some(b.map(|b| combine(a.float, b))),
        _ => leaf(a, b),
    }
}

/// `combine` over two values of one type, such as two angles or two vectors.
pub fn pairwise<'g>(a: &Value<'g>, b: &Value<'g>, combine: &dyn Fn(F<'g>, F<'g>) -> F<'g>) -> Option<Value<'g>> {
    spread(a, b, combine, &|a, b| match (a.beside(b), b.beside(a)) {
        (Value::Number(a), Value::Number(b)) => Some(combine(a.float, b.float).into()),
        (Value::Angle(a), Value::Angle(b)) => Some(Value::Angle(combine(a, b))),
        _ => None,
    })
}

/// An arithmetic operator, or `None` if it does not take these types.
pub fn arithmetic<'g>(operator: Operator, a: &Value<'g>, b: &Value<'g>) -> Option<Value<'g>> {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    let combine = |a, b| number::operate(operator, a, b);
    spread(a, b, &combine, &|a, b| match (operator, a, b) {
        (_, Value::Number(a), Value::Number(b)) => Some(Value::Number(a.operate(operator, *b))),
        (Add | Subtract | Remainder, ..) => pairwise(a, b, &combine),
        (Multiply | Divide, Value::Angle(a), Value::Number(b)) => Some(Value::Angle(combine(*a, b.float))),
        (Multiply, Value::Number(a), Value::Angle(b)) => Some(Value::Angle(a.float * *b)),
        (Divide, Value::Angle(a), Value::Angle(b)) => Some((*a / *b).into()),
        _ => None,
    })
}

/// Whether `a` is less than `b`, and whether they are equal.
pub fn order<'g>(a: &Value<'g>, b: &Value<'g>) -> Option<(B<'g>, B<'g>)> {
    match (a.beside(b), b.beside(a)) {
        (Value::Number(a), Value::Number(b)) => Some(a.compare(b)),
        (Value::Angle(a), Value::Angle(b)) => Some((a.lt(b), a.equals(b))),
        _ => None,
    }
}

impl<'g> Lowering<'g> {
    pub fn binary(&mut self, operator: Operator, a: &Value<'g>, b: &Value<'g>, span: Span) -> Lowered<Value<'g>> {
        let truth = match (operator, a, b) {
            (Operator::And, Value::Bool(a), Value::Bool(b)) => Some(*a & *b),
            (Operator::Or, Value::Bool(a), Value::Bool(b)) => Some(*a | *b),
            (Operator::And | Operator::Or, ..) => None,
            (Operator::Equal, ..) => self.equal(a, b),
            (Operator::NotEqual, ..) => self.equal(a, b).map(|equal| !equal),
            (Operator::Less, ..) => order(a, b).map(|(less, _)| less),
            (Operator::Greater, ..) => order(b, a).map(|(less, _)| less),
            (Operator::LessOrEqual, ..) => order(a, b).map(|(less, equal)| less | equal),
            (Operator::GreaterOrEqual, ..) => order(b, a).map(|(less, equal)| less | equal),
            _ => return arithmetic(operator, a, b).ok_or_else(|| self.mismatch(operator.symbol(), a, b, span)),
        };
        truth.map(Value::Bool).ok_or_else(|| self.mismatch(operator.symbol(), a, b, span))
    }

    fn equal(&self, a: &Value<'g>, b: &Value<'g>) -> Option<B<'g>> {
        let all = self.graph.truth(true);
        match (a, b) {
            (Value::Bool(a), Value::Bool(b)) => Some(!(*a ^ *b)),
            (Value::Word(a), Value::Word(b)) => Some(self.graph.truth(a == b)),
            (Value::Vector(a), Value::Vector(b)) | (Value::Color(a), Value::Color(b)) => {
                Some(a.iter().zip(b).fold(all, |all, (a, b)| all & a.equals(*b)))
            }
            (Value::List(a), Value::List(b)) if a.items.len() == b.items.len() => {
                a.items.iter().zip(b.items.iter()).try_fold(all, |all, (a, b)| Some(all & self.equal(a, b)?))
            }
            _ => order(a, b).map(|(_, equal)| equal),
        }
    }

    /// Reports that the operator or function `name` cannot combine two values.
    pub fn mismatch(&mut self, name: &str, a: &Value<'g>, b: &Value<'g>, span: Span) -> super::Failed {
        let types = [a.ty(), b.ty()];
        let help = if types.contains(&Type::Angle) && types.contains(&Type::Number) {
            Some("give an angle its unit, as in `45deg`; `a / 1deg` turns an angle into a number")
        } else if types.contains(&Type::Bool) && types.contains(&Type::Number) {
            Some("`if c then 1 else 0` turns a condition into a number, and `x > 0` a number into a condition")
        } else {
            types.contains(&Type::Vector).then_some("`length(v)`, `v.x` and `v.y` give numbers from a vector")
        };
        let message = format!("`{name}` cannot combine {} with {}", a.describe(), b.describe());
        self.fail(Problem::error(span, message).maybe_help(help.map(String::from)))
    }
}
