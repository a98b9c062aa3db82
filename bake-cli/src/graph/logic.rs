//! What follows from conditions: which cannot hold together, and which imply others.

use animbake::stored_graph::{Condition, Limit};

/// It holds when all the conditions of any one list do.
pub type Alternatives = Vec<Vec<Condition>>;

const MOST_ALTERNATIVES: usize = 64;

pub fn either(mut first: Alternatives, second: Alternatives) -> Result<Alternatives, String> {
    first.extend(second);
    within_limit(first)
}

/// It leaves out the lists that contradict themselves.
pub fn both(first: &Alternatives, second: &Alternatives) -> Result<Alternatives, String> {
    let pairs = first.iter().flat_map(|own| second.iter().map(move |other| (own, other)));
    let joined = pairs.filter_map(|(own, other)| other.iter().try_fold(own.clone(), join));
    within_limit(joined.take(MOST_ALTERNATIVES + 1).collect())
}

fn within_limit(alternatives: Alternatives) -> Result<Alternatives, String> {
    match alternatives.len() <= MOST_ALTERNATIVES {
        true => Ok(alternatives),
        false => Err(format!(
            "the condition can hold in over {MOST_ALTERNATIVES} ways; have the game set a flag for a part of it"
        )),
    }
}

/// `all` with `new` as well, and still with one condition at most on each parameter.
fn join(mut all: Vec<Condition>, new: &Condition) -> Option<Vec<Condition>> {
    let same =
        all.iter_mut().find(|own| parameter(own).is_some() && parameter(own) == parameter(new));
    match (same, new) {
        (None, _) => all.push(new.clone()),
        (
            Some(Condition::Number { low, high, .. }),
            Condition::Number { low: above, high: below, .. },
        ) => {
            *low = if is_as_tight(*low, *above, 1.0) { *low } else { *above };
            *high = if is_as_tight(*high, *below, -1.0) { *high } else { *below };
            if let (Some(low), Some(high)) = (low, high) {
                let meet = low.value == high.value && low.is_included && high.is_included;
                (low.value < high.value || meet).then_some(())?;
            }
        }
        (Some(own), _) => (own == new).then_some(())?,
    }
    Some(all)
}

fn parameter(condition: &Condition) -> Option<&str> {
    match condition {
        Condition::Number { name, .. }
        | Condition::Flag { name, .. }
        | Condition::Trigger(name) => Some(name),
        _ => None,
    }
}

/// Whether `own` lets through no more than `other`. `inwards` is 1 for lower limits, and -1 for upper.
fn is_as_tight(own: Option<Limit>, other: Option<Limit>, inwards: f32) -> bool {
    let rank = |limit: Option<Limit>| limit.map(|own| (own.value * inwards, !own.is_included));
    rank(own) >= rank(other)
}

/// Whether all of `weaker` hold whenever all of `stronger` do.
pub fn implies(stronger: &[Condition], weaker: &[Condition]) -> bool {
    let one = |own: &Condition, other: &Condition| match (own, other) {
        (
            Condition::Number { name, low, high },
            Condition::Number { name: same, low: above, high: below },
        ) => is_as_tight(*low, *above, 1.0) && is_as_tight(*high, *below, -1.0) && name == same,
        (Condition::ExitTime(own), Condition::ExitTime(other)) => own >= other,
        _ => own == other,
    };
    weaker.iter().all(|other| stronger.iter().any(|own| one(own, other)))
}
