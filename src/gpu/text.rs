//! The primitives as WGSL, written so that the shader compiler has no freedom to change a result.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;

use crate::ir::word::{SIGN, Word};

/// How float operations must be written for an adapter. A probe finds the fastest that gives the right bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Every operation is an `fma`, with ones and zeros that the compiler cannot see.
    Fused,
    /// Likewise, on an adapter that keeps subnormals.
    FusedAndFlushed,
    /// `fma` is emulated, and every result passes through an integer operation.
    Fenced,
}

/// The first words of every shader's table. Since they come from a buffer, nothing can be folded with them.
pub const OPAQUE: [u32; 5] = [0, 0, 1f32.to_bits(), (-1f32).to_bits(), SIGN];
const ANOTHER_ZERO: &str = "c0";
const ZERO: &str = "c1";
const ONE: &str = "bitcast<f32>(c2)";
const MINUS_ONE: &str = "bitcast<f32>(c3)";
const MINUS_ZERO: &str = "bitcast<f32>(c4)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Float,
    Unsigned,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Term {
    Constant(u32),
    Named(usize, Type),
}

/// The statements of a function, with each distinct expression bound once.
pub struct Body {
    pub dialect: Dialect,
    text: RefCell<String>,
    names: RefCell<HashMap<String, usize>>,
    /// For each name, the floats that it compares, if it does.
    compared: RefCell<Vec<Option<[Term; 2]>>>,
}

/// A value in a [`Body`].
#[derive(Clone, Copy)]
pub struct Text<'b> {
    body: &'b Body,
    term: Term,
}

impl Body {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, text: RefCell::default(), names: RefCell::default(), compared: RefCell::default() }
    }

    pub fn finish(&self) -> String {
        self.text.take()
    }

    pub fn line(&self, statement: impl std::fmt::Display) {
        let _ = writeln!(self.text.borrow_mut(), "    {statement}");
    }

    /// Writes a block after `opening`. What is bound inside is forgotten after it.
    pub fn block(&self, opening: impl std::fmt::Display, inside: impl FnOnce()) {
        let outer = self.compared.borrow().len();
        self.line(format_args!("{opening} {{"));
        inside();
        self.line("}");
        self.names.borrow_mut().retain(|_, name| *name < outer);
    }

    pub fn bind(&self, ty: Type, expression: String) -> Text<'_> {
        let name = *self.names.borrow_mut().entry(expression).or_insert_with_key(|expression| {
            let name = self.compared.borrow().len();
            self.compared.borrow_mut().push(None);
            self.line(format_args!("let v{name} = {expression};"));
            name
        });
        Text { body: self, term: Term::Named(name, ty) }
    }

    pub fn word(&self, expression: impl Into<String>) -> Text<'_> {
        self.bind(Type::Unsigned, expression.into())
    }

    pub fn constant(&self, bits: u32) -> Text<'_> {
        Text { body: self, term: Term::Constant(bits) }
    }
}

impl Text<'_> {
    /// A name that holds it as `ty`.
    pub fn read(self, ty: Type) -> String {
        let expression = match (self.term, ty) {
            (Term::Named(name, own), _) if own == ty => return format!("v{name}"),
            (Term::Constant(bits), Type::Bool) => (bits != 0).to_string(),
            (Term::Constant(bits), Type::Unsigned) => format!("{bits}u"),
            // These are the constants that invite a compiler to simplify.
            (Term::Constant(bits), _) if let Some(at) = OPAQUE.iter().rposition(|&it| it == bits) => {
                format!("bitcast<f32>(c{at})")
            }
            // WGSL has no literal for these.
            (Term::Constant(bits), _) if !f32::from_bits(bits).is_normal() => {
                format!("bitcast<f32>({bits}u ^ {ZERO})")
            }
            (Term::Constant(bits), _) => format!("{:e}f", f32::from_bits(bits)),
            (Term::Named(name, Type::Bool), Type::Unsigned) => format!("select(0u, 0xffffffffu, v{name})"),
            (Term::Named(name, _), Type::Unsigned) => format!("bitcast<u32>(v{name})"),
            (_, Type::Float) => format!("bitcast<f32>({})", self.u()),
            (_, Type::Bool) => format!("{} != 0u", self.u()),
        };
        self.body.bind(ty, expression).read(ty)
    }

    pub fn u(self) -> String {
        self.read(Type::Unsigned)
    }

    pub fn f(self) -> String {
        self.read(Type::Float)
    }

    pub fn b(self) -> String {
        self.read(Type::Bool)
    }

    fn ty(self) -> Option<Type> {
        if let Term::Named(_, ty) = self.term { Some(ty) } else { None }
    }

    /// The same bits, as a value that the compiler cannot tell is the same.
    fn hidden(self) -> Self {
        self.body.word(format!("{} ^ {ANOTHER_ZERO}", self.u()))
    }

    /// A float result, written the `fused` way or the `fenced` way.
    fn rounded(self, fused: impl FnOnce() -> String, fenced: impl FnOnce() -> String) -> Self {
        let expression = match self.body.dialect {
            Dialect::Fused => fused(),
            Dialect::FusedAndFlushed => format!("flushed({})", fused()),
            Dialect::Fenced => format!("flushed({})", fenced()),
        };
        self.body.bind(Type::Float, expression)
    }

    fn plain(self, operator: char, b: Self) -> String {
        format!("{} {operator} {}", self.f(), b.hidden().f())
    }

    fn compare(self, operator: &str, b: Self) -> Self {
        let other = if self.term == b.term || self.body.dialect == Dialect::Fenced { b.hidden() } else { b };
        let mask = self.body.bind(Type::Bool, format!("{} {operator} {}", self.f(), other.f()));
        if let Term::Named(name, _) = mask.term {
            self.body.compared.borrow_mut()[name] = Some([self.term, b.term]);
        }
        mask
    }

    /// The adapter's own `min` or `max`. Against a constant it is the IR's, unless that is the zero that loses ties.
    fn against_constant(self, function: &str, b: Self, losing_zero: u32) -> Option<Self> {
        let fits = matches!(b.term, Term::Constant(bits) if bits != losing_zero && f32::from_bits(bits).is_finite());
        let call = || self.body.bind(Type::Float, format!("{function}({}, {})", self.f(), b.f()));
        (fits && self.body.dialect == Dialect::Fused).then(call)
    }

    fn integer(self, operator: &str, b: Self) -> Self {
        self.body.word(format!("{} {operator} {}", self.u(), b.u()))
    }

    /// A bitwise operation, which on two conditions stays one.
    fn logical(self, on_words: &str, on_bools: &str, b: Self) -> Self {
        let is_mask = |it: Self| matches!(it.term, Term::Named(_, Type::Bool) | Term::Constant(0 | u32::MAX));
        if is_mask(self) && is_mask(b) {
            return self.body.bind(Type::Bool, format!("{} {on_bools} {}", self.b(), b.b()));
        }
        self.integer(on_words, b)
    }
}

impl Word for Text<'_> {
    fn constant(self, bits: u32) -> Self {
        self.body.constant(bits)
    }
    fn fadd(self, b: Self) -> Self {
        self.rounded(|| format!("fma({}, {ONE}, {})", self.f(), b.f()), || self.plain('+', b))
    }
    fn fsub(self, b: Self) -> Self {
        self.rounded(|| format!("fma({}, {MINUS_ONE}, {})", b.f(), self.f()), || self.plain('-', b))
    }
    fn fmul(self, b: Self) -> Self {
        self.rounded(|| format!("fma({}, {}, {MINUS_ZERO})", self.f(), b.f()), || self.plain('*', b))
    }
    fn fma(self, b: Self, c: Self) -> Self {
        let arguments = format!("{}, {}, {}", self.f(), b.f(), c.f());
        self.rounded(|| format!("fma({arguments})"), || format!("exact_fma({arguments})"))
    }
    fn fdiv(self, b: Self) -> Self {
        self.body.bind(Type::Float, format!("exact_div({}, {})", self.f(), b.f()))
    }
    fn fsqrt(self) -> Self {
        self.body.bind(Type::Float, format!("exact_sqrt({})", self.f()))
    }
    fn ffloor(self) -> Self {
        let floor = self.body.bind(Type::Float, format!("floor({})", self.f()));
        if self.body.dialect == Dialect::Fenced { floor.hidden() } else { floor }
    }
    fn fabs(self) -> Self {
        match self.body.dialect {
            Dialect::Fused => self.body.bind(Type::Float, format!("abs({})", self.f())),
            _ => self.and(self.constant(!SIGN)),
        }
    }
    fn fneg(self) -> Self {
        self.body.word(format!("{} ^ c4", self.u()))
    }
    fn fmin(self, b: Self) -> Self {
        self.against_constant("min", b, 0).unwrap_or_else(|| self.flt(b).select(self, b))
    }
    fn fmax(self, b: Self) -> Self {
        self.against_constant("max", b, SIGN).unwrap_or_else(|| b.flt(self).select(self, b))
    }
    fn flt(self, b: Self) -> Self {
        self.compare("<", b)
    }
    fn fle(self, b: Self) -> Self {
        self.compare("<=", b)
    }
    fn feq(self, b: Self) -> Self {
        self.compare("==", b)
    }
    fn truncate(self) -> Self {
        self.body.word(format!("bitcast<u32>(i32({}))", self.f()))
    }
    fn to_float(self) -> Self {
        // A compiler that finds the integer to be zero would go on to drop a plain addition of it, and a sign with that.
        self.body.bind(
            Type::Float,
            format!(
                "f32(bitcast<i32>({}))",
                if self.body.dialect == Dialect::Fenced { self.hidden() } else { self }.u()
            ),
        )
    }
    fn iadd(self, b: Self) -> Self {
        self.integer("+", b)
    }
    fn isub(self, b: Self) -> Self {
        self.integer("-", b)
    }
    fn imul(self, b: Self) -> Self {
        self.integer("*", b)
    }
    fn udiv(self, b: Self) -> Self {
        self.integer("/", b)
    }
    fn umin(self, b: Self) -> Self {
        self.body.word(format!("min({}, {})", self.u(), b.u()))
    }
    fn ilt(self, b: Self) -> Self {
        self.body.bind(Type::Bool, format!("bitcast<i32>({}) < bitcast<i32>({})", self.u(), b.u()))
    }
    fn ieq(self, b: Self) -> Self {
        self.body.bind(Type::Bool, format!("{} == {}", self.u(), b.u()))
    }
    fn and(self, b: Self) -> Self {
        self.logical("&", "&", b)
    }
    fn or(self, b: Self) -> Self {
        self.logical("|", "|", b)
    }
    fn xor(self, b: Self) -> Self {
        self.logical("^", "!=", b)
    }
    fn shl(self, b: Self) -> Self {
        self.integer("<<", b)
    }
    fn shr(self, b: Self) -> Self {
        self.integer(">>", b)
    }
    fn select(self, mut a: Self, mut b: Self) -> Self {
        let ty = if a.ty() == b.ty() { a.ty() } else { a.ty().xor(b.ty()) }.unwrap_or(Type::Unsigned);
        let is_mask = |it: Self| matches!(it.term, Term::Named(..) | Term::Constant(0 | u32::MAX));
        let ty = if ty == Type::Bool && !(is_mask(a) && is_mask(b)) { Type::Unsigned } else { ty };
        // Choosing between the two floats that were compared would become `min` or `max`, which treat NaN otherwise.
        let compared = if let Term::Named(name, _) = self.term { self.body.compared.borrow()[name] } else { None };
        if compared.is_some_and(|pair| pair.contains(&a.term) && pair.contains(&b.term)) {
            if a.ty().is_none() { a = a.hidden() } else { b = b.hidden() }
        }
        self.body.bind(ty, format!("select({}, {}, {})", b.read(ty), a.read(ty), self.b()))
    }
}
