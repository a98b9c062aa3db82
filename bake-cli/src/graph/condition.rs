//! Reads a transition's `when` into lists of conditions, of which any one is enough.

use animbake::stored_graph::{Condition, Limit, ParameterKind};

use super::logic::{self, Alternatives};

const MOST_LETTERS: usize = 4096;
const MOST_DEPTH: usize = 16;
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Number(f32),
    Truth(bool),
    Compare(Comparison),
    And,
    Or,
    Not,
    Open,
    Close,
}

/// Which of the three orders of two numbers it holds for.
#[derive(Clone, Copy, PartialEq)]
struct Comparison {
    less: bool,
    equal: bool,
    greater: bool,
}

const fn compare(less: bool, equal: bool, greater: bool) -> Token<'static> {
    Token::Compare(Comparison { less, equal, greater })
}

/// A sign comes before those that it starts with.
const SIGNS: [(&str, Token); 14] = [
    ("<=", compare(true, true, false)),
    ("≤", compare(true, true, false)),
    (">=", compare(false, true, true)),
    ("≥", compare(false, true, true)),
    ("!=", compare(true, false, true)),
    ("==", compare(false, true, false)),
    ("=", compare(false, true, false)),
    ("<", compare(true, false, false)),
    (">", compare(false, false, true)),
    ("&&", Token::And),
    ("||", Token::Or),
    ("!", Token::Not),
    ("(", Token::Open),
    (")", Token::Close),
];

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_-+.".contains(letter)
}

/// Whether a condition could name a parameter so.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_in_word)
        && !KEYWORDS.contains(&&*name.to_lowercase())
}

/// `kind_of` tells what a parameter is, or why there is none of that name.
pub fn parse(
    text: &str,
    kind_of: &dyn Fn(&str) -> Result<ParameterKind, String>,
) -> Result<Alternatives, String> {
    if text.len() > MOST_LETTERS {
        return Err(format!("a condition may have {MOST_LETTERS} letters; split the transition"));
    }
    let tokens = tokens(text)?;
    let mut parser = Parser { rest: &tokens, kind_of };
    let alternatives = parser.any(false, 0)?;
    match parser.rest {
        [] => Ok(alternatives),
        _ => Err(parser.expected("`and` or `or`")),
    }
}

fn tokens(text: &str) -> Result<Vec<(Token<'_>, &str)>, String> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())];
        let (token, written) = match SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
            Some(&(sign, token)) => (token, sign),
            None if first == ',' => {
                return Err("`,` cannot be used; write 0.5, and join with `and`".into());
            }
            None if word.is_empty() => {
                return Err(format!("{first:?} cannot be used in a condition"));
            }
            None => (token_of(word)?, word),
        };
        tokens.push((token, written));
        rest = rest[written.len()..].trim_start();
    }
    Ok(tokens)
}

fn token_of(word: &str) -> Result<Token<'_>, String> {
    Ok(match &*word.to_lowercase() {
        "and" => Token::And,
        "or" => Token::Or,
        "not" => Token::Not,
        "true" => Token::Truth(true),
        "false" => Token::Truth(false),
        _ if is_name(word) => Token::Name(word),
        _ => {
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            Token::Number(number.ok_or_else(|| format!("{word:?} is not a number such as 0.5"))?)
        }
    })
}

/// Each call is told whether it stands under a `not`, and gives what it reads with that applied.
struct Parser<'a> {
    rest: &'a [(Token<'a>, &'a str)],
    kind_of: &'a dyn Fn(&str) -> Result<ParameterKind, String>,
}

type Parsed = Result<Alternatives, String>;

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<Token<'a>> {
        self.rest.first().map(|(token, _)| *token)
    }

    /// Takes the next token if `pick` finds anything in it.
    fn take<T>(&mut self, pick: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let found = pick(self.peek()?)?;
        self.rest = &self.rest[1..];
        Some(found)
    }

    fn skip(&mut self, wanted: Token) -> bool {
        self.take(|token| (token == wanted).then_some(())).is_some()
    }

    fn comparison(&mut self) -> Option<Comparison> {
        self.take(|token| if let Token::Compare(own) = token { Some(own) } else { None })
    }

    fn number(&mut self) -> Option<f32> {
        self.take(|token| if let Token::Number(own) = token { Some(own) } else { None })
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.first() {
            Some((_, found)) => format!("the condition has {found:?} where it needs {what}"),
            None => format!("the condition ends where it needs {what}"),
        }
    }

    fn any(&mut self, negated: bool, depth: usize) -> Parsed {
        let mut whole = self.all(negated, depth)?;
        while self.skip(Token::Or) {
            let next = self.all(negated, depth)?;
            whole = if negated { logic::both(&whole, &next) } else { logic::either(whole, next) }?;
        }
        Ok(whole)
    }

    fn all(&mut self, negated: bool, depth: usize) -> Parsed {
        let mut whole = self.one(negated, depth)?;
        while self.skip(Token::And) {
            whole = and(whole, self.one(negated, depth)?, negated)?;
        }
        Ok(whole)
    }

    fn one(&mut self, mut negated: bool, depth: usize) -> Parsed {
        while self.skip(Token::Not) {
            negated = !negated;
        }
        if !self.skip(Token::Open) {
            return self.test(negated);
        }
        if depth == MOST_DEPTH {
            return Err(format!("brackets may lie {MOST_DEPTH} deep; remove some"));
        }
        let inner = self.any(negated, depth + 1)?;
        if self.skip(Token::Close) { Ok(inner) } else { Err(self.expected("`)`")) }
    }

    /// Such as `grounded`, `grounded == false`, `speed < 2` or `1 < speed < 2`.
    fn test(&mut self, negated: bool) -> Parsed {
        let before = match self.number() {
            Some(number) => {
                let Comparison { less, equal, greater } =
                    self.comparison().ok_or_else(|| self.expected("a sign such as `<`"))?;
                Some((Comparison { less: greater, equal, greater: less }, number))
            }
            None => None,
        };
        let name = self.take(|token| if let Token::Name(own) = token { Some(own) } else { None });
        let name = name.ok_or_else(|| self.expected("a parameter"))?;
        let kind = (self.kind_of)(name)?;
        let sign = self.comparison();
        if let ParameterKind::Number { .. } = kind {
            let after = sign.map(|sign| self.number().map(|number| (sign, number)));
            let after =
                after.map(|own| own.ok_or_else(|| self.expected("a number"))).transpose()?;
            let [before, after] = [before, after]
                .map(|own| own.map(|(sign, number)| ranges(name, sign, number, negated)));
            return match (before, after) {
                (Some(before), Some(after)) => and(before, after, negated),
                (before, after) => before.or(after).ok_or_else(|| {
                    format!("{name:?} is a number; compare it, as in `{name} > 0.1`")
                }),
            };
        }
        let truth = sign.and_then(|_| {
            self.take(|token| if let Token::Truth(own) = token { Some(own) } else { None })
        });
        let on = match (before, sign, truth) {
            (None, None, _) => true,
            (None, Some(sign), Some(truth)) if sign.less == sign.greater => truth == sign.equal,
            _ => return Err(format!("{name:?} is no number; write `{name}` or `not {name}`")),
        };
        Ok(vec![vec![match (kind, on != negated) {
            (ParameterKind::Trigger, true) => Condition::Trigger(name.into()),
            (_, on) => Condition::Flag { name: name.into(), on },
        }]])
    }
}

fn and(first: Alternatives, second: Alternatives, negated: bool) -> Parsed {
    if negated { logic::either(first, second) } else { logic::both(&first, &second) }
}

fn ranges(name: &str, sign: Comparison, value: f32, negated: bool) -> Alternatives {
    let [less, equal, greater] = [sign.less, sign.equal, sign.greater].map(|own| own != negated);
    let limit = Some(Limit { value, is_included: equal });
    let range = |low, high| vec![Condition::Number { name: name.into(), low, high }];
    match (less, greater) {
        (true, true) => vec![range(None, limit), range(limit, None)],
        (true, false) => vec![range(None, limit)],
        (false, true) => vec![range(limit, None)],
        (false, false) => vec![range(limit, limit)],
    }
}
