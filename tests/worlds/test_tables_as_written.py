"""Tables of transitions as books, courses and other programs write them."""

from itertools import pairwise

import gymnasium
import pytest
from uncompiled import uncompiled

from sim import api
from sim.errors import InputError
from sim.run.run import Run
from sim.saving.world_record import WorldRecord, open_record
from sim.solver.solver import solve, start_value
from sim.worlds.catalog import parse_world

HEADING = "state,action,next,chance,reward"


def table(rows, heading=HEADING):
    return parse_world(f"{heading}/{rows}".replace("/", "\n"), "t.csv")


def worth(world, gamma=1.0):
    return start_value(world.transitions, solve(world.transitions, gamma).values)


@pytest.mark.parametrize(
    "heading",
    [
        "s,a,s',p,r",
        "S, A, S′, p(s′ | s, a), r(s, a, s′)",
        "idstatefrom,idaction,idstateto,probability,reward",
        "from_state,Action,To State,Transition probability,Reward (points)",
    ],
)
def test_columns_go_by_their_usual_names(heading):
    world = table("full,work,full,0.5,3/full,work,flat,0.5,3/flat,charge,full,1,0", heading)
    assert worth(world, 0.9) == pytest.approx(3 / (1 - 0.45 - 0.405))


def test_a_table_may_be_in_markdown():
    assert worth(table("|:--|---|---|---|--:|/| in | go | out | 1 | -2 |", "| s | a | s' | P(s'|s,a) | R |")) == -2


def test_a_row_of_letters_in_a_maze_is_no_heading():
    assert parse_world("legend = A open, P pit, R wall\nS,A,P,R,G", "m").shape == (1, 5)


@pytest.mark.parametrize(("id", "gamma", "value"), [("FrozenLake-v1", 0.99, 0.542026), ("CliffWalking-v1", 1, -13)])
def test_gymnasiums_p_written_out_has_its_published_value(id, gamma, value):
    env = gymnasium.make(id).unwrapped
    rows = [
        ",".join(map(str, (state, action, *outcome)))
        for state, actions in env.P.items()
        for action, outcomes in actions.items()
        for outcome in outcomes
    ]
    world = table("/".join(rows), f"start = {env.reset(seed=0)[0]}/state,action,prob,next_state,reward,done")
    assert worth(world, gamma) == pytest.approx(value, abs=1e-6)
    assert not world.transitions.live[-1]


def test_a_row_that_is_done_ends_the_episode_wherever_it_leads():
    assert worth(table("a,go,b,1,1,no/b,go,a,1,5,yes", f"{HEADING},terminated")) == 6


@uncompiled()
def test_a_state_that_only_loops_for_nothing_is_an_ending():
    run = Run(table("hall,go,out,1,5/out,stay,out,1,0"), {"gamma": 1, "initial_q": 3, "alpha": 1})
    run.advance(episodes=2)
    assert (run.steps, run.q[0, 0]) == (2, 5)


def test_an_ending_that_has_rows_keeps_its_number_and_is_not_the_start():
    world = table("broke,stay,broke,1,0/one,bet,broke,0.5,0/one,bet,rich,0.5,1")
    assert (world.state_names, world.action_names) == (("broke", "one", "rich"), ("stay", "bet"))
    assert (world.transitions.live.tolist(), worth(world)) == ([False, True, False], 0.5)


@pytest.mark.parametrize("loop", ["b,x,b,1,1,0", "b,x,b,1,0,2", "b,x,b,1,0,0/b,y,a,1,0,0"])
def test_a_loop_with_a_reward_or_a_way_out_is_no_ending(loop):
    assert table(f"a,x,b,1,0,0/{loop}", f"{HEADING},noise").transitions.live.all()


def test_a_large_noise_is_not_taken_for_thousands():
    assert worth(table("a,x,b,1,10,100/a,y,b,1,5,0", f"{HEADING},noise")) == 10


@pytest.mark.parametrize(
    "path",
    [
        "s1 s2 s10",
        "state_9 state_10",
        "state12 state21",
        "play win won",
        "open close closed",
        "float sink sunk",
        "roomA roomB",
        "room_a room_b",
        "H HHT HTH",
        "状态甲 状态乙",
    ],
)
def test_honest_names_are_not_taken_for_misspellings(path):
    names = path.split()
    rows = [f"{state},go,{to},1,1" for state, to in pairwise(names)]
    assert worth(table("/".join(rows))) == len(rows)


@pytest.mark.parametrize("names", ["s1 s2", "roomA roomB", "door_a door_b", "cella cellb cellc", "HHT HTH"])
def test_one_of_a_family_of_names_need_not_be_reached(names):
    assert worth(table("/".join(f"{name},go,end,1,1" for name in names.split()))) == 1


@pytest.mark.parametrize("rows", ["home,x,b,1,0/hoem,y,b,1,0", "home,x,b,1,1,000"])
def test_a_saved_run_keeps_a_table_with_a_slip_in_it(rows):
    text = f"{HEADING},noise/{rows}".replace("/", "\n")
    assert open_record(WorldRecord(kind="graph", name="t", text=text)).state_names[0] == "home"


@pytest.mark.parametrize(
    "text",
    [
        "numStates 2\nnumActions 1\nend 1\ntransition 0 0 1 3 1\nmdptype episodic\ndiscount 0.9",
        '{"discount": 0.9, "transitions": [\n{"state": "on", "next": "off", "prob": 1}\n]}',
        "discount: 0.9\nvalues: reward\nstates: on off\nT: wait : on : off 1.0",
        "gamma = 1\nhome,walk,work,1,-2\nhome,drive,work,1,-3",
        "0,0,1,0.5,3\n0,0,0,0.5,0",
    ],
)
def test_any_other_format_is_shown_ours(text):
    with pytest.raises(InputError, match=r"^t is not in a form that TD Lab reads.*state, action, next, chance, reward"):
        parse_world(text, "t")


def test_a_table_that_pays_for_ever_gets_advice_that_applies_to_tables():
    with pytest.raises(InputError, match=r"for ever; lower gamma$"):
        api.solve(table("road,drive,road,1,2"), gamma=1)
