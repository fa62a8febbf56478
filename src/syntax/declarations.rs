//! Builds declarations and statements from matches that have no gaps.

use super::Rule;
use super::ast::{Block, Call, Declaration, Expr, ExprKind, Function, Group, Name, Reaction, Statement};
use super::precedence::operator;
use super::reader::{Pair, Pairs, Read, Reader, first, first_word, next, next_if};
use crate::diagnostic::{Problem, Span};

/// Verbs whose first argument is a vector, so that `move(1, 0)` has one argument where `clamp(0, 1)` has two.
const VECTOR_VERBS: [&str; 3] = ["move", "accelerate", "advect"];

impl<'a> Reader<'a> {
    pub fn declaration(&mut self, pair: Pair<'a>) -> Read<Declaration> {
        let word = match pair.as_rule() {
            Rule::action => first(&pair).as_str(),
            _ => first_word(pair.as_str()),
        };
        let keyword = self.locate(word);
        let parts = &mut pair.clone().into_inner();
        Ok(match word {
            "param" => {
                let (name, value) = self.binding(parts)?;
                Declaration::Param { name, value, range: parts.next().map(|range| self.range(range)).transpose()? }
            }
            "let" => self.binding(parts).map(|(name, value)| Declaration::Let { name, value })?,
            "measure" => self.binding(parts).map(|(name, value)| Declaration::Measure { name, value })?,
            "var" => {
                let (name, start) = self.binding(parts)?;
                Declaration::Var { name, start, next: self.expression(next(parts))? }
            }
            "fn" => Declaration::Fn(Function {
                name: self.name(&next(parts)),
                parameters: next(parts).into_inner().map(|name| self.name(&name)).collect(),
                body: self.expression(next(parts))?,
            }),
            "world" => Declaration::World(self.block(keyword, next(parts))),
            "render" => Declaration::Render(self.block(keyword, next(parts))),
            "species" => Declaration::Species(self.group(keyword, parts)?),
            "substrate" => Declaration::Substrate(self.group(keyword, parts)?),
            "react" => Declaration::React(self.reaction(keyword, parts)?),
            "force" => Declaration::Force(self.rule(pair)?),
            "wall" => Declaration::Wall(self.rule(pair)?),
            _ => unreachable!("the grammar has no declaration `{word}`"),
        })
    }

    fn binding(&self, parts: &mut Pairs) -> Read<(Name, Expr)> {
        Ok((self.name(&next(parts)), self.expression(next(parts))?))
    }

    fn range(&self, pair: Pair) -> Read<Expr> {
        let range = self.expression(pair)?;
        if !matches!(range.kind, ExprKind::Range(..)) {
            let problem = Problem::error(range.span, "`in` needs a range");
            return Err(problem.help("give both ends, as in `in 1..40`").into());
        }
        Ok(range)
    }

    fn group(&mut self, keyword: Span, parts: &mut Pairs<'a>) -> Read<Group> {
        let name = self.name(&next(parts));
        let family = next_if(parts, Rule::expression).map(|size| self.expression(size)).transpose()?;
        Ok(Group { name, family, block: self.block(keyword, next(parts)) })
    }

    fn reaction(&mut self, keyword: Span, parts: &mut Pairs<'a>) -> Read<Reaction> {
        let (left, right) = (next(parts), next(parts));
        let products_span = self.span(&right);
        let (reactants, products) = (self.side(left)?, self.side(right)?);
        let (arguments, _) = self.arguments(parts)?;
        let span = keyword.to(arguments.last().map_or(products_span, |last| last.value.span));
        let call = Call { name: Name { text: "react".into(), span: keyword }, arguments, span };
        Ok(Reaction { reactants, products, call, body: parts.next().map(|body| self.block(keyword, body)) })
    }

    fn side(&self, pair: Pair) -> Read<Vec<Expr>> {
        if pair.as_str().trim_end() == "nothing" {
            return Ok(Vec::new());
        }
        let party = |party: Pair| match party.as_str().trim_end() {
            "nothing" => {
                let problem = Problem::error(self.span(&party), "`nothing` must stand alone on its side");
                Err(problem.help("remove it, along with its `+`").into())
            }
            _ => Ok(self.operand(&mut party.into_inner())?.expr),
        };
        pair.into_inner().map(party).collect()
    }

    fn block(&mut self, keyword: Span, pair: Pair<'a>) -> Block {
        Block { keyword, statements: self.items(Rule::block, pair.into_inner(), Self::statement) }
    }

    fn statement(&mut self, pair: Pair<'a>) -> Read<Statement> {
        let parts = &mut pair.clone().into_inner();
        Ok(match pair.as_rule() {
            Rule::property => {
                Statement::Property { name: self.name(&first(&next(parts))), value: self.expression(next(parts))? }
            }
            Rule::local => self.binding(parts).map(|(name, value)| Statement::Let { name, value })?,
            Rule::variable => self.binding(parts).map(|(name, value)| Statement::Var { name, value })?,
            Rule::assignment => Statement::Assign {
                target: self.operand(parts)?.expr,
                operator: operator(next(parts).as_str().trim_end_matches('=')),
                value: self.expression(next(parts))?,
            },
            Rule::conditional => self.conditional(parts)?,
            _ => Statement::Rule(self.rule(pair)?),
        })
    }

    fn conditional(&mut self, parts: &mut Pairs<'a>) -> Read<Statement> {
        let mut branches = Vec::new();
        while let Some(branch) = next_if(parts, Rule::branch) {
            let keyword = self.locate(&branch.as_str()[.."if".len()]);
            let parts = &mut branch.into_inner();
            branches.push((self.expression(next(parts))?, self.block(keyword, next(parts))));
        }
        let otherwise = parts.next().map(|it| self.block(self.locate(&it.as_str()[.."else".len()]), first(&it)));
        Ok(Statement::If { branches, otherwise })
    }

    fn rule(&self, pair: Pair) -> Read<Call> {
        let span = self.span(&pair);
        let mut parts = pair.into_inner();
        let name = self.name(&next(&mut parts));
        let (arguments, _) = self.arguments(&mut self.written_as_call(&name, &parts).unwrap_or(parts))?;
        Ok(Call { name, arguments, span })
    }

    /// The arguments of a rule written like `deposit(trail, 5)`, unless they could be meant as a vector.
    fn written_as_call<'p>(&self, verb: &Name, arguments: &Pairs<'p>) -> Option<Pairs<'p>> {
        let only = |parts: Pairs<'p>| parts.peek().filter(|_| parts.len() == 1);
        let enclosed = only(only(arguments.clone())?.into_inner()).filter(|it| it.as_rule() == Rule::enclosed)?;
        let touches = self.span(&enclosed).start == verb.span.end;
        let inner = enclosed.into_inner();
        let is_no_value = inner.is_empty() || inner.clone().any(|part| part.as_rule() == Rule::label);
        (is_no_value || touches && !VECTOR_VERBS.contains(&verb.text.as_str())).then_some(inner)
    }
}
