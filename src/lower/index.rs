//! Picks from lists and families, by a constant or by a value that differs from lane to lane.

use super::value::{Number, Value, Whole};
use super::{Failed, Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::ir::bounds::Bounds;
use crate::ir::graph::{I, Val};
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, Node};
use crate::syntax::ast::{Expr, ExprKind};

/// Up to this many constants, a chain of selects beats a table.
const CHAIN: usize = 3;

/// Whether `index` is `kind`, `other.kind` or the like.
fn is_kind(index: &Expr) -> bool {
    index.name() == Some("kind") || matches!(&index.kind, ExprKind::Member(_, field) if field.text == "kind")
}

impl<'g> Lowering<'g> {
    /// Evaluates `base[i]`, `base[i, j]` and so on.
    pub fn indexed(&mut self, expr: &'g Expr) -> Lowered<Value<'g>> {
        let (mut base, mut indices) = (expr, Vec::new());
        while let ExprKind::Index(inner, index) = &base.kind {
            indices.push(&**index);
            base = inner;
        }
        let value = self.eval(base);
        let numbers: Vec<_> = indices.iter().rev().map(|index| self.number(index, "an index")).collect();

        // Indices that vary are combined, so that a matrix costs one look-up and not one per column.
        let (mut candidates, mut flat) = (vec![value?], self.graph.int(0));
        for (index, number) in indices.iter().rev().zip(numbers) {
            if let [Value::Species { id, member: None }] = candidates[..] {
                let Some(members) = self.family_size(id)? else {
                    return Err(self.not_a_family(base.span));
                };
                let member = self.checked_index(number?, members as usize, index.span)?.number();
                candidates = vec![Value::Species { id, member: Some(member) }];
                continue;
            }
            let rows: Option<Vec<&[Value]>> = candidates.iter().map(Value::items).collect();
            let Some(rows) = rows else {
                let help = matches!(candidates[0], Value::Vector(_)).then(|| "write `.x` or `.y`".to_owned());
                let problem = Problem::error(index.span, format!("{} cannot be indexed", candidates[0].describe()));
                return Err(self.fail(problem.maybe_help(help)));
            };
            let length = rows[0].len();
            if rows.iter().any(|row| row.len() != length) {
                return Err(self.error(base.span, format!("the rows of {} differ in length", self.quote(base.span))));
            }
            if indices.len() > 1 && indices.iter().all(|index| is_kind(index)) {
                self.check_side(number?, length, base.span, index.span)?;
            }
            let whole = self.checked_index(number?, length, index.span)?;
            candidates = match whole.word.0.literal() {
                Some(at) => rows.iter().map(|row| row[at as usize].clone()).collect(),
                None => {
                    flat = flat * length as u32 + whole.word;
                    rows.concat()
                }
            };
            self.spend(candidates.len(), expr.span)?;
        }
        self.pick(&candidates, flat, expr.span)
    }

    /// Checks that one side of a matrix over pairs of kinds has an entry for each member of the family.
    fn check_side(&mut self, kind: Number<'g>, length: usize, matrix: Span, index: Span) -> Lowered<()> {
        let members = kind.whole.filter(|it| it.lo == 0 && it.hi > 0).map_or(length, |it| it.hi as usize + 1);
        let message = format!(
            "{} has {length} entries for {}, but the family has {members} members",
            self.quote(matrix),
            self.quote(index)
        );
        if length < members {
            return Err(self.fail(Problem::error(matrix, message).help("give it a row and a column for each member")));
        }
        self.problems
            .extend((length > members).then(|| Problem::warning(matrix, message).help("the rest are never read")));
        Ok(())
    }

    pub fn not_a_family(&mut self, span: Span) -> Failed {
        let problem = Problem::error(span, format!("{} is not a family, so it has no members", self.quote(span)));
        self.fail(problem.help("a family is declared with its size, as in `name[3] { }`"))
    }

    /// An index into `length` items, rounded down. One out of range is an error, now or during the run.
    pub fn checked_index(&mut self, index: Number<'g>, length: usize, span: Span) -> Lowered<Whole<'g>> {
        if length == 0 {
            return Err(self.error(span, "an empty list has nothing to pick"));
        }
        let last = length as i64 - 1;
        if let Some(whole) = index.whole.filter(|whole| whole.lo >= 0 && whole.hi <= last) {
            return Ok(whole);
        }
        let float = index.float;
        if !float.bounds().is_within(0.0, (length as f32).next_down()) {
            self.stop_if(!(float.ge(0.0) & float.lt(length as f32)), |cx| {
                let shown = float.known().map_or_else(|| cx.quote(span), |value| value.to_string());
                Problem::error(span, format!("the index {shown} is out of range"))
                    .help(format!("there are {length} to choose from, numbered 0 to {last}"))
            })?;
        }
        let word = float.max(0.0).min(last as f32).truncate();
        let known = word.0.known().map(i64::from);
        Ok(Whole { word, lo: known.unwrap_or(0), hi: known.unwrap_or(last) })
    }

    /// The item at `index`, which is in range.
    pub fn pick(&mut self, items: &[Value<'g>], index: I<'g>, span: Span) -> Lowered<Value<'g>> {
        let chosen = index.0.known().and_then(|at| items.get(at as usize));
        if let Some(item) = chosen.filter(|_| index.0.literal().is_some()) {
            return Ok(item.clone());
        }
        let merged = Value::merge(&items.iter().collect::<Vec<_>>(), &mut |words| self.pick_word(words, index));
        merged.or(chosen.cloned()).ok_or_else(|| {
            let problem = Problem::error(span, "these items are not all of one type");
            self.fail(problem.help("an index that changes during the run can only choose among like things"))
        })
    }

    fn pick_word(&mut self, words: &[Val<'g>], index: I<'g>) -> Val<'g> {
        let constants: Option<Vec<u32>> = words.iter().map(|word| word.known()).collect();
        match (constants, index.0.known()) {
            _ if words.iter().all(|word| *word == words[0]) => words[0],
            (Some(constants), Some(at)) => self.graph.tuned(constants[at as usize]),
            (Some(constants), None) if words.len() > CHAIN => {
                let hull = words.iter().map(|word| word.bounds()).reduce(Bounds::hull).unwrap_or(Bounds::ANY);
                let key: Vec<_> = words.iter().map(|word| word.id).collect();
                let table = match self.tables.get(&key) {
                    Some(table) => *table,
                    None => self.storage.buffer(Buffer::Table(constants)),
                };
                self.tables.insert(key, table);
                Float(self.graph.add(Node::Lookup { table, index: index.0.id })).assume(hull).0
            }
            _ => {
                let later = words.iter().zip(0..).skip(1);
                later.fold(Int(words[0]), |rest, (word, at)| index.equals(at).select(Int(*word), rest)).0
            }
        }
    }
}
