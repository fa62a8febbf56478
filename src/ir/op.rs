//! The instruction set: the primitives of [`Word`], and intrinsics that are formulas over them.

use super::graph::Val;
use super::word::{Float, Int, Mask, Typed, Word};
use super::{formulas, maths, noise, search};

/// The most arguments that an operation takes.
pub const MAX_ARGS: usize = 8;

/// An operation as a type, so that a loop can be compiled for each.
pub trait Formula: 'static {
    const ARGS: usize;
    const RESULTS: usize;
    /// How many of the last arguments are the same in every lane, so that a loop can keep them in registers.
    const FIXED: usize = 0;
    /// Arguments past `ARGS` are ignored, and a single result stands twice.
    fn apply<W: Word>(args: [W; MAX_ARGS]) -> [W; 2];
}

/// Something to do with an operation's [`Formula`].
pub trait WithFormula {
    type Output;
    fn with<F: Formula>(self) -> Self::Output;
}

/// What an intrinsic returns: one typed word or a pair.
trait Results<W> {
    const COUNT: usize;
    fn into_words(self) -> [W; 2];
    fn from_words(words: [W; 2]) -> Self;
}

macro_rules! single_results {
    ($($view:ident),*) => {$(
        impl<W: Word> Results<W> for $view<W> {
            const COUNT: usize = 1;
            #[inline(always)]
            fn into_words(self) -> [W; 2] {
                [self.0; 2]
            }
            fn from_words(words: [W; 2]) -> Self {
                Self(words[0])
            }
        }
    )*};
}
single_results!(Float, Int, Mask);

type Pair<W> = (Float<W>, Float<W>);

impl<W: Word> Results<W> for Pair<W> {
    const COUNT: usize = 2;
    #[inline(always)]
    fn into_words(self) -> [W; 2] {
        [self.0.0, self.1.0]
    }
    fn from_words(words: [W; 2]) -> Self {
        (Float(words[0]), Float(words[1]))
    }
}

macro_rules! operations {
    (
        primitives { $($primitive:ident = $method:ident($($operand:ident),*);)* }
        intrinsics { $($intrinsic:ident = $module:ident::$function:ident($($arg:ident: $view:ident),*) -> $result:ident $(, fixed $fixed:literal)?;)* }
    ) => {
        /// A pure operation on words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($primitive,)*
            $($intrinsic,)*
        }

        impl Op {
            pub fn with<V: WithFormula>(self, visitor: V) -> V::Output {
                match self {
                    $(Self::$primitive => visitor.with::<formula::$primitive>(),)*
                    $(Self::$intrinsic => visitor.with::<formula::$intrinsic>(),)*
                }
            }
        }

        /// The type of each operation.
        pub mod formula {
            use super::*;
            $(
                pub struct $primitive;
                impl Formula for $primitive {
                    const ARGS: usize = 1 + <[&str]>::len(&[$(stringify!($operand)),*]);
                    const RESULTS: usize = 1;
                    #[inline(always)]
                    fn apply<W: Word>([a, $($operand,)* ..]: [W; MAX_ARGS]) -> [W; 2] {
                        [Word::$method(a, $($operand),*); 2]
                    }
                }
            )*
            $(
                pub struct $intrinsic;
                impl Formula for $intrinsic {
                    const ARGS: usize = [$(stringify!($arg)),*].len();
                    const RESULTS: usize = <$result<u32> as Results<u32>>::COUNT;
                    $(const FIXED: usize = $fixed;)?
                    #[inline(always)]
                    fn apply<W: Word>([$($arg,)* ..]: [W; MAX_ARGS]) -> [W; 2] {
                        $module::$function($($view($arg)),*).into_words()
                    }
                }
            )*
        }

        impl Word for Val<'_> {
            fn constant(self, bits: u32) -> Self {
                self.graph.literal(bits)
            }
            $(fn $method(self, $($operand: Self),*) -> Self {
                Val::apply(Op::$primitive, &[self, $($operand),*])[0]
            })*
        }

        /// Each intrinsic as a single node of a graph.
        pub mod intrinsic {
            use super::*;
            $(#[allow(clippy::too_many_arguments, reason = "each is a register of one loop")] pub fn $function<'g>($($arg: $view<Val<'g>>),*) -> $result<Val<'g>> {
                Results::from_words(Val::apply(Op::$intrinsic, &[$($arg.word()),*]))
            })*
        }
    };
}

operations! {
    primitives {
        FAdd = fadd(b);
        FSub = fsub(b);
        FMul = fmul(b);
        FDiv = fdiv(b);
        Fma = fma(b, c);
        FSqrt = fsqrt();
        FFloor = ffloor();
        FAbs = fabs();
        FNeg = fneg();
        FMin = fmin(b);
        FMax = fmax(b);
        FLt = flt(b);
        FLe = fle(b);
        FEq = feq(b);
        Truncate = truncate();
        ToFloat = to_float();
        IAdd = iadd(b);
        ISub = isub(b);
        IMul = imul(b);
        UDiv = udiv(b);
        UMin = umin(b);
        ILt = ilt(b);
        IEq = ieq(b);
        And = and(b);
        Or = or(b);
        Xor = xor(b);
        Shl = shl(b);
        Shr = shr(b);
        Select = select(b, c);
    }
    intrinsics {
        Direction = maths::direction(degrees: Float) -> Pair;
        CosSin = maths::cos_sin(radians: Float) -> Pair;
        Angle = maths::angle(x: Float, y: Float) -> Float;
        Exp = maths::exp(x: Float) -> Float;
        Log = maths::log(x: Float) -> Float;
        Power = maths::power(x: Float, y: Float) -> Float;
        Tanh = maths::tanh(x: Float) -> Float;
        Remainder = maths::remainder(a: Float, b: Float) -> Float;
        Round = maths::round(x: Float) -> Float;
        NotFinite = maths::not_finite(x: Float) -> Mask;
        RootAndInverse = maths::root_and_inverse(x: Float) -> Pair;
        Separation = search::separation(from: Int, to: Int, extent: Int) -> Int;
        Squared = search::squared(x: Float, y: Float) -> Float;
        Hash = formulas::hash(a: Int, b: Int) -> Int;
        Uniform = formulas::uniform(bits: Int) -> Float;
        FineUniform = formulas::fine_uniform(bits: Int) -> Float;
        Exponential = formulas::exponential(bits: Int) -> Float;
        Normals = formulas::normals(a: Int, b: Int) -> Pair;
        Settle = formulas::settle(x: Float) -> Float;
        Bearing = formulas::bearing(degrees: Float) -> Float;
        Unwind = formulas::unwind(x: Float, period: Float, inverse: Float) -> Float;
        Wrap = formulas::wrap(from: Int, by: Float, extent: Int) -> Int, fixed 1;
        Cell = formulas::cell(x: Int, y: Int, shift: Int, stride: Int) -> Int, fixed 2;
        CellAt = formulas::cell_at(x: Int, y: Int, dx: Float, dy: Float, width: Int, height: Int, shift: Int, stride: Int) -> Int, fixed 4;
        Rotate = formulas::rotate(x: Float, y: Float, cos: Float, sin: Float) -> Pair;
        NoiseSquare = noise::noise_square(left: Int, right: Int, top: Int, bottom: Int, x: Float, y: Float, t: Float, key: Int) -> Float;
        Steer = formulas::steer(front: Float, minus: Float, plus: Float, coin: Int) -> Float;
        Laplacian = formulas::laplacian(centre: Float, a: Float, b: Float, c: Float, d: Float) -> Float;
        Taps = formulas::taps(sum: Float, a: Float, b: Float, weight: Float) -> Float, fixed 1;
        AddHits = formulas::add_hits(sum: Float, hits: Int, amount: Float) -> Float, fixed 1;
        Quantize = formulas::quantize(x: Float, scale: Float) -> Int;
        WideToFloat = formulas::wide_to_float(low: Int, high: Int) -> Float;
        Quotient = formulas::quotient(a: Float, b: Float, inverse: Float) -> Float;
        Term = formulas::term(x: Float, scale: Float) -> Int;
        Tent = formulas::tent(d: Float, a: Float, per_core: Float, slope: Float, start: Float) -> Float, fixed 3;
        Line = formulas::line(x: Float, slope: Float, offset: Float) -> Float, fixed 2;
        Scaled = formulas::scaled(x: Float, by: Float) -> Float, fixed 1;
        Mix = formulas::mix(a: Float, b: Float, t: Float) -> Float;
    }
}

impl Op {
    /// How many arguments it takes, and how many results it gives.
    pub fn arity(self) -> (usize, usize) {
        struct Arity;
        impl WithFormula for Arity {
            type Output = (usize, usize);
            fn with<F: Formula>(self) -> (usize, usize) {
                (F::ARGS, F::RESULTS)
            }
        }
        self.with(Arity)
    }

    /// Works the operation out in the primitives of `W`.
    pub fn apply<W: Word>(self, args: [W; MAX_ARGS]) -> [W; 2] {
        struct Apply<W>([W; MAX_ARGS]);
        impl<W: Word> WithFormula for Apply<W> {
            type Output = [W; 2];
            fn with<F: Formula>(self) -> [W; 2] {
                F::apply(self.0)
            }
        }
        self.with(Apply(args))
    }
}
