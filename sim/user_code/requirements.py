"""Says what to add to a class, or rename in it, so that it can be run as an agent."""

import inspect
from collections.abc import Iterable
from inspect import Parameter
from typing import Any

from sim.user_code.interface import METHODS

ARGUMENTS = {"values": ("state",), "learn": ("step",), "act": ("state",), "end_episode": ()}
# What such methods are called in tutorials and courses, in lower case and without underscores.
OTHER_NAMES = {
    "values": ("qvalues", "getqvalues", "getvalues", "actionvalues", "getqvalue", "getq", "qvalue", "predict"),
    "learn": ("update", "updateq", "updateqtable", "updateqvalue", "updateqvalues", "observe", "train", "step"),
    "act": ("getaction", "chooseaction", "selectaction", "pickaction", "policy"),
}
# Where to find what a parameter usually means.
SOURCES = {
    "task.actions": "actions nactions numactions actionsize actiondim actionspace na",
    "task.states": "states nstates numstates statesize statedim observationspace ns",
    "task.actions and task.states": "env environment",
    "step.state": "state s obs observation",
    "step.action": "action a",
    "step.reward": "reward r",
    "step.next_state": "nextstate newstate nextobs nextobservation snext sprime s2",
    "step.next_action": "nextaction anext aprime a2",
    "step.terminated": "done terminated terminal",
    "step.truncated": "truncated",
    "step.alpha": "alpha lr learningrate stepsize",
    "step.gamma": "gamma discount discountfactor",
    "step.epsilon": "epsilon eps initialepsilon",
}


def changes_needed(cls: type) -> list[str]:
    """A sentence for each change that the class needs. There are none if it can be run as it is."""
    changes = _constructor_changes(cls)
    for name in METHODS:
        if change := misfit(cls, name) if callable(getattr(cls, name, None)) else _missing(cls, name):
            changes.append(change)
    if changes and not hasattr(cls, "act") and (other := _known_as(cls, "act")):
        changes.append(f"To keep its own way of choosing, rename {other} to {_wanted('act')}.")
    return changes


def misfit(cls: type, name: str) -> str | None:
    """What to change in a method that takes the wrong arguments."""
    signature = _method_signature(cls, name)
    if signature is None or _accepts(signature, len(ARGUMENTS[name])):
        return None
    return f"Change {name}({_listed(signature)}) to {_wanted(name)}{_sources(signature, name == 'learn')}."


def likeliest_agent(classes: Iterable[type]) -> type | None:
    """Of classes that are not agents yet, the last of those that have most of an agent's methods, by any name."""
    scores = {
        cls: sum(2 * hasattr(cls, name) or bool(_known_as(cls, name)) for name in OTHER_NAMES)
        + ("agent" in cls.__name__.lower())
        for cls in classes
        if not (hasattr(cls, "reset") and hasattr(cls, "step") and not _known_as(cls, "act"))  # An environment.
    }
    return max(reversed([cls for cls in scores if scores[cls]]), key=scores.__getitem__, default=None)


def wants_task(cls: type) -> bool:
    return _accepts(_constructor_signature(cls), 1)


def _constructor_signature(cls: type) -> inspect.Signature:
    try:
        return inspect.signature(cls)
    except ValueError:  # It inherits its constructor from a built-in class, such as dict.
        return inspect.Signature()


def _constructor_changes(cls: type) -> list[str]:
    signature = _constructor_signature(cls)
    if _accepts(signature, 0) or _accepts(signature, 1):
        return []
    return [f"Change __init__({_listed(signature)}) to __init__(self, task){_sources(signature, True)}."]


def constructor_hint(cls: type) -> str:
    """For a constructor that has failed, if its parameter's name shows that it expected something else."""
    first = next(iter(_constructor_signature(cls).parameters), "")
    source = _source(first)
    return f". Its {first} was given the task: change it to __init__(self, task), and use {source}" if source else ""


def _wanted(name: str) -> str:
    return f"{name}({', '.join(('self', *ARGUMENTS[name]))})"


def _missing(cls: type, name: str) -> str:
    other, wanted = _known_as(cls, name), _wanted(name)
    signature = _method_signature(cls, other) if other else None
    if name == "values":
        start = f"Rename {other} to" if signature and _accepts(signature, 1) else "Add"
        return f"{start} {wanted}, which returns a list with the state's value for each action."
    if signature:
        return f"Rename {other}({_listed(signature)}) to {wanted}{_sources(signature, True)}."
    return f"Add {wanted}, which learns from step.state, step.action, step.reward and step.next_state."


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _known_as(cls: type, name: str) -> str | None:
    methods = {_plain(each): each for each in dir(cls) if callable(getattr(cls, each, None))}
    return next((methods[other] for other in OTHER_NAMES[name] if other in methods), None)


def _method_signature(cls: type, name: str) -> inspect.Signature | None:
    """A method's signature without `self`. None for any other callable, whose faults show when it is called."""
    method: Any = inspect.getattr_static(cls, name, None)
    if not inspect.isfunction(method):
        return None
    signature = inspect.signature(method, follow_wrapped=False)
    parameters = list(signature.parameters.values())
    keeps_all = not parameters or parameters[0].kind is Parameter.VAR_POSITIONAL
    return None if keeps_all else signature.replace(parameters=parameters[1:])


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*[None] * count)
    except TypeError:
        return False
    return True


def _listed(signature: inspect.Signature) -> str:
    return ", ".join(("self", *signature.parameters))


def _source(parameter: str) -> str | None:
    return next((source for source, names in SOURCES.items() if _plain(parameter) in names.split()), None)


def _sources(signature: inspect.Signature, is_given_object: bool) -> str:
    """Says where to find each parameter that must go. `is_given_object` is set for a method that gets task or step."""
    if not is_given_object:
        return ", and keep the rest in self"
    needed = [name for name, each in signature.parameters.items() if each.default is Parameter.empty]
    found = [f"{source} for {name}" for name in needed if (source := _source(name))]
    others = [name for name in needed if not _source(name)]
    advice = [f"use {', '.join(found)}"] * bool(found) + [f"set {', '.join(others)} yourself"] * bool(others)
    return ": " + "; ".join(advice) if advice else ""
