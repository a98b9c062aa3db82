//! State machines.

use std::fmt::Debug;

use animbake::hecs::{Entity, World};
use animbake::{Animator, Clip, ClipEvent, DefaultState, Error, Event, Fade, Layer, Machine};
use animbake::{MachineBuilder, MachineEvent, Player, Refusal, RootDelta, SavedMachine, State};
use animbake::{StateEvent, StateEventKind, Time, When, secs};

use crate::support::robot;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Walk,
    Attack,
    Swim,
}

type Builder = MachineBuilder<Mode, u32>;
type Rule = fn(Mode, Mode, &u32) -> bool;
type Hook = fn(&mut Animator, &mut World, Entity);
type Answer = Result<(), Refusal>;

#[test]
fn a_machine_answers_requests_and_reports_its_changes() -> Result<(), Error> {
    typed! {
        State::new => fn(Clip) -> State;
        State::fade => fn(State, Fade) -> State;
        State::on_layer => fn(State, usize) -> State;
        State::priority => fn(State, u32) -> State;
        State::interrupts_itself => fn(State) -> State;
        [When::above, When::below] => [fn(usize, f32) -> When; 2];
        When::exit_time => fn(f32) -> When;
        When::and => fn(When, When) -> When;
        Machine::builder => fn(Mode) -> MachineBuilder<Mode>;
        Builder::layer => fn(Builder, Layer) -> Builder;
        Builder::successor => fn(Builder, Mode, Mode) -> Builder;
        Builder::can_enter => fn(Builder, Mode, Rule) -> Builder;
        Builder::can_exit => fn(Builder, Mode, Rule) -> Builder;
        Builder::transition => fn(Builder, Mode, Mode, When) -> Builder;
        Builder::transition_from_any => fn(Builder, Mode, When) -> Builder;
        Machine::player => fn(&Machine) -> Player;
        Machine::state::<Mode> => fn(&Machine) -> Option<Mode>;
        Machine::is_in => fn(&Machine, Mode) -> bool;
        Machine::try_set => fn(&mut Machine, Mode) -> Answer;
        Machine::try_reset => fn(&mut Machine, Mode) -> Answer;
        Machine::force => fn(&mut Machine, DefaultState) -> Answer;
        Machine::can_set => fn(&Machine, Mode) -> Answer;
        Machine::can_reset => fn(&Machine, Mode) -> Answer;
        Machine::buffer => fn(&mut Machine, Mode, Time) -> Answer;
        Machine::data::<u32> => fn(&Machine) -> Option<&u32>;
        Machine::data_mut::<u32> => fn(&mut Machine) -> Option<&mut u32>;
        Machine::to_dot => fn(&Machine) -> String;
        Machine::step => fn(&mut Machine, &mut Player, Time, fn(MachineEvent)) -> RootDelta;
        Machine::save => fn(&Machine) -> SavedMachine;
        SavedMachine::load => fn(&SavedMachine, &Machine) -> Result<Machine, Error>;
        MachineEvent::Clip => fn(ClipEvent) -> MachineEvent;
        Event::State => fn(Entity, StateEvent) -> Event;
        StateEvent::is => fn(&StateEvent, Mode) -> bool;
        StateEvent::name => fn(&StateEvent) -> &str;
        Animator::on_exit => fn(&mut Animator, Mode, Hook);
    }
    implement!(Machine, State, When, StateEvent, MachineEvent => Send + Sync);
    implement!(Refusal => std::error::Error);

    let mut machine: Machine = Machine::builder_with(Mode::Walk, 0u32)
        .state(Mode::Walk, State::new(robot().clip("walk")?))
        .state(Mode::Attack, State::new(robot().clip("attack")?).priority(1))
        .can_exit(Mode::Walk, |_, _, stamina| *stamina > 0)
        .can_enter(Mode::Attack, |_, _, stamina| *stamina > 1)
        .build()?;
    let mut player = machine.player();
    machine.step(&mut player, secs(0.1), |_| {});
    for answer in [Err(Refusal::ExitRule), Err(Refusal::EnterRule), Ok(())] {
        assert_eq!(machine.try_set(Mode::Attack), answer);
        *machine.data_mut::<u32>().unwrap() += 1;
    }
    assert_eq!(machine.try_set(Mode::Swim), Err(Refusal::UnknownState));
    assert_eq!(machine.try_set(DefaultState), Err(Refusal::Priority));
    assert_eq!(machine.try_reset(Mode::Attack), Err(Refusal::Itself));

    let mut changes: Vec<(StateEventKind, Mode)> = Vec::new();
    machine.step(&mut player, secs(0.1), |event| {
        if let MachineEvent::State(event) = event {
            changes.push((event.kind, event.state().unwrap()));
        }
    });
    assert_eq!(
        changes,
        [(StateEventKind::Exit, Mode::Walk), (StateEventKind::Enter, Mode::Attack)]
    );
    Ok(())
}
