//! The formulas that may stand for a number. Their operators are those of a scenario, so its parser reads them.

use std::collections::HashMap;

use crate::syntax::ast::{Expr, ExprKind, Operator};

pub type Variables = HashMap<String, f64>;

/// The value of `text`, or the end of a sentence that says why it has none.
pub fn evaluate(text: &str, variables: &Variables) -> Result<f64, String> {
    let formula = || {
        // These would start a comment, or end the formula.
        let is_whole = !text.contains("//") && !text.contains(';');
        value(&crate::syntax::parse_expression(text, 0).ok().filter(|_| is_whole)?, variables)
    };
    match variables.get(text).copied().or_else(|| text.parse().ok()).or_else(formula) {
        Some(value) if value.is_finite() => Ok(value),
        Some(_) => Err("is not a finite number".into()),
        None if text.contains('|') => Err("has units, which `import` does not convert".into()),
        None => Err("is not a number, or a formula of numbers and variables".into()),
    }
}

fn value(expr: &Expr, variables: &Variables) -> Option<f64> {
    let value = |expr| value(expr, variables);
    Some(match &expr.kind {
        ExprKind::Number(number) => *number,
        ExprKind::Name(name) => *variables.get(name)?,
        ExprKind::Negate(inner) => -value(inner)?,
        ExprKind::Binary(operator, a, b) => match (operator, value(a)?, value(b)?) {
            (Operator::Add, a, b) => a + b,
            (Operator::Subtract, a, b) => a - b,
            (Operator::Multiply, a, b) => a * b,
            (Operator::Divide, a, b) => a / b,
            (Operator::Power, a, b) => a.powf(b),
            _ => return None,
        },
        ExprKind::Call(call) => {
            let [only] = &call.arguments[..] else { return None };
            let function: fn(f64) -> f64 = match call.name.text.as_str() {
                "sqrt" => f64::sqrt,
                "exp" => f64::exp,
                "log" => f64::ln,
                "log10" => f64::log10,
                "sin" => f64::sin,
                "cos" => f64::cos,
                "tan" => f64::tan,
                "fabs" => f64::abs,
                "floor" => f64::floor,
                "ceil" => f64::ceil,
                _ => return None,
            };
            function(value(&only.value)?)
        }
        _ => return None,
    })
}
