"""Reading tables of transitions."""

import csv
import io
import random
from fractions import Fraction

import numpy as np
import pytest

from sim.errors import InputError
from sim.worlds.catalog import parse_world
from sim.worlds.maze.maze import Maze

HEADING = "state, action, next, chance, reward"
NAMES = ["a", "B", "low battery", "start", "3", "(0, 1)", "é", "x=1", "gamma", "state", "s: 2"]


def transitions_of(world):
    table, names = world.transitions, world.state_names
    noise = np.zeros(table.outcomes.shape) if table.noise is None else table.noise
    return {
        (names[at[0]], world.action_names[at[1]], names[each["next_state"]], each["reward"], noise[at]): each["chance"]
        for at, each in np.ndenumerate(table.outcomes)
        if each["chance"] and table.live[at[0]] and np.isfinite(each["reward"])
    }


@pytest.mark.parametrize("seed", range(60))
def test_a_table_reads_the_same_however_it_is_written(seed):
    rng = random.Random(seed)
    states = rng.sample(NAMES, rng.randint(2, 6))
    live = states[: rng.randint(1, len(states))]
    wanted = {}
    for state in live:
        for action in rng.sample(["go", "stay put", "1"], rng.randint(1, 3)):
            shares = {to: rng.randint(1, 5) for to in rng.sample(states, rng.randint(1, 2))}
            for to, share in shares.items():
                key = state, action, to, rng.randint(-9, 9) / 4, rng.choice([0, 0.5])
                wanted[key] = Fraction(share, sum(shares.values()))
    starts = rng.sample(live, rng.randint(1, len(live)))
    separator = rng.choice(",;\t ")

    def number(value):
        text = rng.choice([str(Fraction(value)), f"{float(value):.9f}", f"{float(value * 100):.7f}%"])
        return text.replace(".", ",") if separator == ";" else text

    rows = [[*key[:3], number(chance), number(key[3]), number(key[4])] for key, chance in wanted.items()]
    rng.shuffle(rows)
    order = rng.sample(range(6), 6)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([["gamma", "0.5"], ["start", *starts], []])
    for row in [["State", "Action", "Next", "Chance", "Reward", "Noise"], *rows]:
        writer.writerow([row[column] for column in order])

    world = parse_world(text.getvalue(), "t.csv")
    assert transitions_of(world) == pytest.approx({key: float(chance) for key, chance in wanted.items()})
    assert [world.state_names[state] for state in world.transitions.starts] == starts
    assert {name for name, acts in zip(world.state_names, world.transitions.live, strict=True) if acts} == set(live)
    assert (world.header, world.title) == ({"gamma": 0.5}, "t")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@|a,x,b,1,0|a,y,b,0.5,0|a,y,a,0.4,0", "line 3: the chances of y in a sum to 0.9, not 1"),
        ("@|a,x,b,0,0", "line 2: .* sum to 0,"),
        ("start = hom||@|home,x,b,1,0", "line 1: the start 'hom' .* did you mean home"),
        ("start = a, c|@|a,x,b,1,0", "line 1: the start 'c'"),
        ("start = b|@|a,x,b,1,0", "line 1: .* terminal"),
        ("strat = a|@|a,x,b,1,0", "line 1: .* did you mean start"),
        ("@|a,x,b,1,0|a,x,b,1,0", "line 2: .* sum to 2,"),
        ("@,done|a,x,b,1,0,false", "line 2: this row is not done, but 'b' has no rows"),
        ("@,done|a,x,b,1,0,maybe", "line 2: done can be true or false"),
        ("@,noise|a,x,b,1,1,000|a,y,b,1,5,0", "line 2: 1,000 can be read in two ways; write 1000"),
        ("@,noise|a,y,b,1,5|a,x,b,1,-12,500.5", "line 3: -12,500.5 can be read in two ways"),
        ("@,notes|a,x,b,1,1,000", "line 2: 1,000 can be read in two ways"),
        ("start = home|@|hoem,x,b,1,0|home,y,b,1,0", "line 3: 'hoem' is never reached; did you mean 'home'"),
        ("@|hoem,x,b,1,0|home,y,b,1,0", "line 3: 'home' is never reached; did you mean 'hoem', as on line 2"),
        ("@|good,x,wron,1,0|worn,x,worn,1,1|worn,y,good,1,0", "line 2: 'wron' has no rows.* did you mean 'worn'"),
        ("@|good,x,warn,1,0|worn,x,worn,1,1|worn,y,good,1,0", "line 2: 'warn' has no rows.* did you mean 'worn'"),
        ("@|high,x,low,1,0|low,x,high,1,1|low,y,lwo,1,0", "line 4: 'lwo' has no rows.* did you mean 'low'"),
        ("@|a,x,station 2,1,0|a,y,staton 2,1,0|station 2,x,b,1,0", "line 3: 'staton 2' has no rows"),
        ("gamma = 1|state,action,next,reward|a,x,b,0", "line 2: the chance column is missing"),
        ("@, noize|a,x,b,1,0,1", "line 1: unknown column 'noize'"),
        ("@|a,x,b,1", "line 2: this row has no reward"),
        ("@|a,x,b,0,5,1", "line 2: this row has 6 cells"),
        ("@|a,x,b,1/0,0", "line 2: the chance cannot be 1/0"),
        ("@|a,x,b,-1,0|a,x,a,2,0", "line 2: the chance cannot be -1"),
        ("@|a,x,b,1,nan", "line 2: the reward 'nan' is not a number"),
        ("slip = 0.1|@|a,x,b,1,0", "line 1: .* is for mazes"),
        ("@|home,x,b,1,0|b,x,Home,1,0", "line 3: 'Home' has no rows.* did you mean 'home'"),
        ("@|low fuel,x,lowfuel,1,0", "line 2: .* did you mean 'low fuel'"),
        ("@|s1,x,s\u2081,1,0", "line 2: .* did you mean 's1'"),
        ("@|a,x,a\u200b,1,0", "line 2: .*u200b' has no rows.* did you mean 'a'"),
        ("@|home,x,end,1,0|Home,y,end,1,5", "line 3: 'Home' is never reached; did you mean 'home'"),
        ("home,x,work,1,0|@|work,x,end,1,0", "line 1: this row is above the heading"),
        ("wind = 1|@|a,x,b,1,0", "line 1: wind is for mazes"),
        ("@", "line 1: the table has no rows"),
        pytest.param("@|" + "|".join(f"{n},x,{n + 1},1,0" for n in range(10_000)), "line 10001: .*10,000", id="states"),
        pytest.param("@|" + "|".join(f"a,{n},b,1,0" for n in range(65)), "line 66: too many actions", id="actions"),
        pytest.param("@|" + "|".join(f"a,x,{n},0.0005,0" for n in range(2000)), "line 1415: .* too large", id="size"),
    ],
)
def test_a_bad_table_gets_one_message_with_its_line(text, message):
    with pytest.raises(InputError, match=f"^t.txt: {message}"):
        parse_world(text.replace("@", HEADING).replace("|", "\n"), "t.txt")


def test_names_that_are_alike_may_each_be_meant():
    world = parse_world(f"{HEADING}\nA,x,a,1,0\na,x,1 11,1,0\n1 11,x,11 1,1,0", "t")
    assert world.state_names == ("A", "a", "1 11", "11 1")


def test_a_setting_may_follow_the_table():
    world = parse_world(f"{HEADING}\na,x,b,1,0\nb,x,a,1,0\nstart = b\ngamma = 0.5", "t")
    assert (world.header, world.transitions.starts.tolist()) == ({"gamma": 0.5}, [1])


def test_remarks_are_not_read_and_an_accent_is_the_same_however_typed():
    world = parse_world(f"{HEADING}, Notes\ncaf\u00e9,x,cafe\u0301,1,0,stays for ever", "t")
    assert world.state_names == ("caf\u00e9",)


def test_a_maze_may_have_the_columns_words_in_its_title():
    assert isinstance(parse_world("State, action, reward\nS . . . . G", "m"), Maze)
