//! A scenario as written. No name is resolved and no type is known yet.

use crate::diagnostic::Span;

/// A word and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// One top-level item of a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    /// `param name = value in lo..hi`; `range` is an [`ExprKind::Range`].
    Param {
        name: Name,
        value: Expr,
        range: Option<Expr>,
    },
    Let {
        name: Name,
        value: Expr,
    },
    /// `var name = start, next: value`
    Var {
        name: Name,
        start: Expr,
        next: Expr,
    },
    Fn(Function),
    Measure {
        name: Name,
        value: Expr,
    },
    World(Block),
    Render(Block),
    Species(Group),
    Substrate(Group),
    React(Reaction),
    /// `force` and its arguments, read like a rule.
    Force(Call),
    /// `wall` and its arguments, read like a rule.
    Wall(Call),
}

/// `fn name(a, b) = body`
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

/// A species or a substrate: `name { }`, or `name[family] { }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: Name,
    pub family: Option<Expr>,
    pub block: Block,
}

/// What stands between braces.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The word that opens the block, such as `world` or `else`.
    pub keyword: Span,
    pub statements: Vec<Statement>,
}

/// `react a + b -> c, range: 1 { body }`. A side that reads `nothing` is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Reaction {
    /// Each is a name or an indexed name.
    pub reactants: Vec<Expr>,
    pub products: Vec<Expr>,
    /// Named `react`, holding the arguments after the products, and spanning all but the body.
    pub call: Call,
    pub body: Option<Block>,
}

/// One line of a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// `name: value`
    Property {
        name: Name,
        value: Expr,
    },
    Var {
        name: Name,
        value: Expr,
    },
    Let {
        name: Name,
        value: Expr,
    },
    /// `target = value`, or `target += value` and the like when there is an `operator`.
    /// The target is a name with any members and indices after it.
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    /// `if` and each `else if` in order, then `else`.
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    /// `verb positional, name: value`
    Rule(Call),
}

/// A rule or a function call.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// `value` or `label: value`
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: Expr,
}

/// An expression and where it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Number(f64),
    /// In degrees, however it was written.
    Angle(f64),
    Bool(bool),
    /// `#f80` as sRGB and alpha, each 0 to 1. CSS names are plain names.
    Color([f32; 4]),
    Text(String),
    Name(String),
    /// `(3, 4)` or `800x600`: two components or more.
    Vector(Vec<Expr>),
    List(Vec<Expr>),
    /// `[item for name in over]`
    Comprehension {
        item: Box<Expr>,
        name: Name,
        over: Box<Expr>,
    },
    /// `lo..hi`
    Range(Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `if condition then a else b`
    Choice {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Call(Call),
    /// `value.name`
    Member(Box<Expr>, Name),
    /// `value[i]`. `m[i, j]` is read as `m[i][j]`.
    Index(Box<Expr>, Box<Expr>),
}

/// An operator between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Operator {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Power => "^",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::And => "and",
            Self::Or => "or",
        }
    }
}
