//! Nests a flat run of operators and values. It keeps its own stacks, so a long chain cannot overflow the thread's.

use super::Rule;
use super::ast::{ExprKind, Operator};
use super::expressions::Tree;
use super::reader::{Pair, Read, Reader, next_if};
use crate::diagnostic::{Problem, Span};

/// An operator that waits for its last operand.
#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    /// An if-expression goes through these three, keeping the span of its `if`.
    If,
    Then,
    Else,
    Range,
    Not,
    Negate,
    Binary(Operator),
}

/// How tightly an operator binds, from loose to tight.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    /// An `if` that has not reached its `else` holds what follows like a bracket.
    Open,
    Range,
    Choice,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negate,
    Power,
}

impl Waiting {
    fn level(self) -> Level {
        use Operator::*;
        match self {
            Self::If | Self::Then => Level::Open,
            Self::Range => Level::Range,
            Self::Else => Level::Choice,
            Self::Not => Level::Not,
            Self::Negate => Level::Negate,
            Self::Binary(Or) => Level::Or,
            Self::Binary(And) => Level::And,
            Self::Binary(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => Level::Comparison,
            Self::Binary(Add | Subtract) => Level::Sum,
            Self::Binary(Multiply | Divide | Remainder) => Level::Product,
            Self::Binary(Power) => Level::Power,
        }
    }
}

/// The operator written as `symbol`.
pub fn operator(symbol: &str) -> Option<Operator> {
    use Operator::*;
    let arithmetic = [Add, Subtract, Multiply, Divide, Remainder, Power];
    let logic = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or];
    arithmetic.into_iter().chain(logic).find(|operator| operator.symbol() == symbol)
}

pub const CHOICE_HELP: &str = "choose between values with `if condition then a else b`";

#[derive(Default)]
struct Stacks {
    waiting: Vec<(Waiting, Span)>,
    values: Vec<Tree>,
}

impl Stacks {
    /// Applies the waiting operators that bind tighter than `level`, and returns the next one down.
    fn apply_above(&mut self, level: Level) -> Read<Option<(Waiting, Span)>> {
        while let Some((operator, span)) = self.waiting.pop_if(|(operator, _)| operator.level() > level) {
            self.apply(operator, span)?;
        }
        Ok(self.waiting.last().copied())
    }

    fn apply(&mut self, operator: Waiting, mut span: Span) -> Read<()> {
        let mut below = 0;
        let mut take = || {
            let value = self.values.pop().expect("operators and values alternate").under(&mut below);
            span = span.to(value.span);
            Box::new(value)
        };
        let last = take();
        let kind = match operator {
            Waiting::Not => ExprKind::Not(last),
            Waiting::Negate => ExprKind::Negate(last),
            Waiting::Range => ExprKind::Range(take(), last),
            Waiting::Binary(operator) => ExprKind::Binary(operator, take(), last),
            Waiting::If | Waiting::Then | Waiting::Else => {
                ExprKind::Choice { otherwise: last, then: take(), condition: take() }
            }
        };
        self.values.push(Tree::new(kind, span, below)?);
        Ok(())
    }

    /// Moves the innermost open `if` on to its `then` or its `else`.
    fn advance(&mut self, word: &Pair, span: Span) -> Read<()> {
        let (from, to) =
            if word.as_str() == "then" { (Waiting::If, Waiting::Then) } else { (Waiting::Then, Waiting::Else) };
        match self.apply_above(Level::Open)? {
            Some((stage, start)) if stage == from => {
                self.waiting.pop();
                self.waiting.push((to, start));
                Ok(())
            }
            Some((stage, start)) => Err(unfinished(stage, start)),
            None => Err(Problem::error(span, format!("this `{}` has no `if`", word.as_str())).help(CHOICE_HELP).into()),
        }
    }
}

fn unfinished(stage: Waiting, span: Span) -> Box<Problem> {
    let missing = if stage == Waiting::If { "then" } else { "else" };
    Problem::error(span, format!("this `if` has no `{missing}`")).help(CHOICE_HELP).into()
}

impl Reader<'_> {
    pub fn tree(&self, expression: Pair) -> Read<Tree> {
        let parts = &mut expression.into_inner();
        let mut stacks = Stacks::default();
        loop {
            while let Some(prefix) = next_if(parts, Rule::prefix) {
                let operator = match prefix.as_str() {
                    "if" => Waiting::If,
                    "not" => Waiting::Not,
                    _ => Waiting::Negate,
                };
                stacks.waiting.push((operator, self.span(&prefix)));
            }
            stacks.values.push(self.operand(parts)?);
            match parts.next() {
                Some(word) if matches!(word.as_str(), "then" | "else") => stacks.advance(&word, self.span(&word))?,
                Some(infix) => self.infix(&mut stacks, &infix)?,
                None => break,
            }
        }
        match stacks.apply_above(Level::Open)? {
            Some((stage, span)) => Err(unfinished(stage, span)),
            None => Ok(stacks.values.remove(0)),
        }
    }

    fn infix(&self, stacks: &mut Stacks, pair: &Pair) -> Read<()> {
        let (symbol, span) = (pair.as_str(), self.span(pair));
        let operator = operator(symbol).map_or(Waiting::Range, Waiting::Binary);
        let level = operator.level();
        if let Some((earlier, earlier_span)) = stacks.apply_above(level)?.filter(|(it, _)| it.level() == level) {
            match (level, &stacks.values[..]) {
                (Level::Power, _) => {}
                (Level::Comparison, [.., left, middle]) => {
                    let (both, middle) =
                        (self.quote(left.expr.span.to(middle.expr.span)), self.quote(middle.expr.span));
                    let problem = Problem::error(span, "comparisons cannot be chained");
                    return Err(problem.help(format!("write `{both} and {middle} {symbol} …`")).into());
                }
                (Level::Range, _) => {
                    return Err(Problem::error(span, "a range has only two ends").help("write `lo..hi`").into());
                }
                _ => {
                    stacks.waiting.pop();
                    stacks.apply(earlier, earlier_span)?;
                }
            }
        }
        stacks.waiting.push((operator, span));
        Ok(())
    }
}
