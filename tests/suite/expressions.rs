//! Random well-typed expressions give equal bits, or the same stop, on every back end.

use morphogen::{Engine, Scenario, Settings};

use crate::harness::{Dice, agreed, compare, compile, engines, narrower_cpus, seeds};

/// The forms of each type, which is named by a capital: Number, Angle, Bool, Vector, Colour and List of three.
/// Those before the `;` hold no other expression.
const FORMS: [(char, &str); 6] = [
    (
        'N',
        "a | b | c | a | b | c | tiny | huge | index | tuned | 0 | 1 | 2 | 0.5 | 3.7 | 1e-30 | 1e30 | 16777217 | pi \
         | random() | normal() \
         ; (N + N) | (N - N) | (N * N) | (N / N) | (N % N) | (N ^ N) | (N * N + N) | (N - N * N) | (N ^ 2) | (N ^ 3) \
         | (N ^ 0.5) | (N / 4) | (N / 3) | (-N) | abs(N) | sign(N) | floor(N) | ceil(N) | round(N) | fract(N) \
         | sqrt(N) | exp(N) | log(N) | sin(N) | cos(N) | tan(N) | tanh(N) | sin(A) | cos(A) | tan(A) | min(N, N) \
         | max(N, N) | min(N, N, N) | clamp(N, -1, 2) | clamp(N, a, N) | mix(N, N, N) | mix(L, N) \
         | smoothstep(N, N, N) | keyframes(N, [0, 1, 4], L) | length(V) | distance(V, V) | dot(V, V) | dot(L, L) \
         | V.x | V.y | C.r | C.g | C.b | C.a | (A / A) | sum(L) | mean(L) | min(L) | max(L) | L[within(N, 3)] \
         | table[within(N, 6)] | [L, L][within(N, 2), within(N, 3)] | random(N) | random(N, N) \
         | ((index * 1000003 - 70000001) % 977) | floor((index * 5000011) / 7) | (if B then N else N)",
    ),
    (
        'A',
        "(a * 1deg) | (b * 1rad) | 90deg | 0.3rad | random(360deg) \
         ; (A + A) | (A - A) | (A * N) | (A / N) | (A % A) | (-A) | abs(A) | angle(V) | min(A, A) | mix(A, A, N) \
         | mean([A, A]) | (if B then A else A)",
    ),
    (
        'B',
        "(a < b) | (c >= 0) | true | false | chance(0.5) \
         ; (N < N) | (N <= N) | (N > N) | (N >= N) | (N == N) | (N != N) | (A < A) | (V == V) | (L != L) | (B and B) \
         | (B or B) | (not B) | (B == B) | [B, B][within(N, 2)] | (if B then B else B)",
    ),
    (
        'V',
        "(a, b) | (c, 1) | (0, 0) | center | anywhere() \
         ; (N, N) | (V + V) | (V - V) | (V * N) | (V * V) | (V / N) | (V % V) | (-V) | abs(V) | floor(V) | max(V, V) \
         | normalize(V) | rotate(V, A) | direction(A) | mix(V, V, N) | in_disc(V, N) | on_circle(V, N) \
         | in_rect(V, V) | (if B then V else V)",
    ),
    (
        'C',
        "#f80 | teal | rgb(a, b, c) \
         ; rgb(N, N, N, N) | hsl(A, N, N) | palette(magma, N) | palette([C, C], N) | (C + C) | (C * N) | (C * C) \
         | mix(C, C, N) | (if B then C else C)",
    ),
    (
        'L',
        "[a, b, c] | [1, 2, 3] \
         ; [N, N, N] | [i * N for i in 0..3] | [i + N for i in L] | (L + L) | (L * N) | abs(L) | (if B then L else L)",
    ),
];

/// `seen` makes what the state cannot hold visible in it: NaN, infinities, the sign of zero and the tiniest sizes.
const PRELUDE: &str = "
param tuned = 1.25
param table = [3, -1, 0.25, 0, 1e20, 7]
param awkward = [0, -0, 1, -1, 2, 0.5, -2.5, 3, 90, 1e-19, -1e-12, 1e19, 3e38, -3e38, 16777216, 88.5, -87.2]
fn input() = if chance(0.4) then awkward[random(count(awkward))] else normal() * 10 ^ floor(random(-2, 3))
fn within(x, n) = if abs(x) < 1e9 then abs(x) % n else 0
fn seen(x) = if x != x then 123 else if x == 0 then sign(1 / x) * 456 else
  if abs(x) < 1e-20 then x * 1e20 else clamp(x, -3e38, 3e38)
";
const INPUTS: [&str; 5] =
    ["a = input()", "b = input()", "c = input()", "tiny = input() * 1e-19", "huge = random(-1, 1) * 3e38"];

fn expression(dice: &mut Dice, ty: char, depth: u32) -> String {
    let Some((_, forms)) = FORMS.iter().find(|(name, _)| *name == ty) else { return ty.to_string() };
    let (leaves, branches) = forms.split_once(';').unwrap();
    let forms: Vec<&str> = if depth == 0 { leaves } else { branches }.split('|').map(str::trim).collect();
    let form = dice.pick(&forms);
    let fill = |letter: char| {
        let depth = if dice.below(4) == 0 { 0 } else { depth.saturating_sub(1) };
        expression(dice, letter, depth)
    };
    form.chars().map(fill).collect()
}

fn number(dice: &mut Dice) -> String {
    let depth = 1 + dice.below(3) as u32;
    expression(dice, 'N', depth)
}

fn lines(keyword: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| format!("{keyword} {}\n", item.as_ref())).collect()
}

fn all_engines() -> Vec<Engine> {
    engines().into_iter().chain(narrower_cpus()).collect()
}

#[track_caller]
fn assert_agree(text: &str, steps: u64) {
    match compare(&compile(text), steps, &all_engines()) {
        Ok(outcome) => assert_eq!(outcome.err(), None, "{text}"),
        Err(difference) => panic!("{difference}\n{text}"),
    }
}

#[test]
fn particles_get_equal_bits() {
    for seed in seeds(8) {
        let mut dice = Dice(seed);
        let results = lines("var", (0..30).map(|i| format!("e{i} = seen({})", number(&mut dice))));
        assert_agree(&format!("{PRELUDE}species p {{\ncount: 333\n{}{results}}}", lines("var", INPUTS)), 0);
    }
}

/// Values that are the same everywhere take another path, on a single lane.
#[test]
fn globals_get_equal_bits() {
    for seed in seeds(3) {
        let mut dice = Dice(1 << 32 | seed);
        // Each keeps a trace of every step.
        let traces = (0..20).map(|i| format!("e{i} = 0, next: e{i} * 0.5 + seen({}) * 0.25", number(&mut dice)));
        assert_agree(&format!("{PRELUDE}let index = step\n{}{}", lines("let", INPUTS), lines("var", traces)), 40);
    }
}

#[test]
fn a_run_stops_at_the_same_rule_or_keeps_a_finite_state() {
    let (mut stopped, mut finished) = (0, 0);
    for seed in seeds(300) {
        let mut dice = Dice(2 << 32 | seed);
        let rules = [
            format!("e = {}", number(&mut dice)),
            format!("if {} {{ move {} }}", expression(&mut dice, 'B', 1), expression(&mut dice, 'V', 1)),
            format!("deposit u, {}", number(&mut dice)),
        ];
        let (inputs, rules) = (lines("let", INPUTS), lines("", rules));
        let text = format!(
            "{PRELUDE}world {{ size: 7x5 }}\nsubstrate u {{ }}\n\
             species p {{\ncount: 3\nvar index = index\nvar e = 0\n{inputs}{rules}}}"
        );
        let scenario = match Scenario::parse(&text, &Settings::default()) {
            Err(error) if error.to_string().contains("finite") => continue,
            other => other.unwrap_or_else(|error| panic!("{error}\n{text}")),
        };
        // Shaders take long to compile, so the GPU sees only some.
        let engines = if seed % 30 == 0 { all_engines() } else { engines()[..2].to_vec() };
        match compare(&scenario, 4, &engines).unwrap_or_else(|difference| panic!("{difference}\n{text}")) {
            Ok(state) => {
                assert!(state.column("p", "e").iter().chain(&state.cells("u")).all(|it| it.is_finite()), "{text}");
                finished += 1;
            }
            Err(_) => stopped += 1,
        }
    }
    assert!(stopped > 30 && finished > 30, "{stopped} stopped and {finished} finished");
}

/// A shader compiler sees that these integers are zero, and would then drop the sum with them.
#[test]
fn a_zero_made_of_integers_keeps_its_effect_on_a_sign() {
    let sums = ["a = seen(index * 5000011 * 0 + -zero)", "b = seen(index * 5000011 - index * 5000011 + -zero)"];
    let text = format!("{PRELUDE}species p {{\ncount: 40\nvar zero = floor(random())\n{}}}", lines("var", sums));
    let state = agreed(&compile(&text), 0, &engines());
    assert_eq!([state.column("p", "a"), state.column("p", "b")], [[456.0; 40]; 2]);
}

/// WGSL allows division and square roots an error of a few ulps, and a product to be fused with a sum.
#[test]
fn arithmetic_is_correctly_rounded() {
    let text = "
        fn any() = random(1, 2) * 2 ^ floor(random(-30, 30)) * (if chance(0.5) then 1 else -1)
        species p {
          count: 200_000
          var a = any(); var b = any(); var c = -a * b * random(0.99, 1.01)
          var quotient = a / b; var third = a / 3; var inverse = 1 / b; var root = sqrt(abs(a))
          var square_root = sqrt(a * a); var unfused = a * b + c; var in_order = (a + b) - a
        }";
    let state = agreed(&compile(text), 0, &all_engines()[1..]);
    type Formula = fn(f32, f32, f32) -> f32;
    let formulas: [(&str, Formula); 7] = [
        ("quotient", |a, b, _| a / b),
        ("third", |a, _, _| a / 3.0),
        ("inverse", |_, b, _| 1.0 / b),
        ("root", |a, _, _| a.abs().sqrt()),
        ("square_root", |a, _, _| (a * a).sqrt()),
        ("unfused", |a, b, c| a * b + c),
        ("in_order", |a, b, _| (a + b) - a),
    ];
    let [a, b, c] = ["a", "b", "c"].map(|name| state.column("p", name));
    for (name, formula) in formulas {
        for (i, &got) in state.column("p", name).iter().enumerate() {
            let (a, b, c) = (a[i] as f32, b[i] as f32, c[i] as f32);
            // The state holds anything under 1e-24 as zero.
            let right = Some(formula(a, b, c)).filter(|it| it.abs() > 1e-24).unwrap_or(0.0);
            assert_eq!(got as f32, right, "{name} of {a:e}, {b:e} and {c:e}");
        }
    }
}
