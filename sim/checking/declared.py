"""What a submission's own names say that it means to do. Updates alone cannot tell a missing γ from γ = 1."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

ALPHA = re.compile(r"(^|_)(alpha|α|lr|eta|learn\w*rate|step_?size)($|_|0)", re.IGNORECASE)
GAMMA = re.compile(r"(^|_)(gamma|γ|disc|discount\w*)($|_)|^(g|y|df)$", re.IGNORECASE)
NOT_THE_VALUE = re.compile(r"min|decay|final|end|floor|return|reward", re.IGNORECASE)
SHAPING = re.compile(r"shaped|shaping|shape_|penal|bonus|clip|scal|potential|cost|intrinsic|kappa", re.IGNORECASE)
DECAY = re.compile(r"decay|anneal|schedule|(min|final|end).*eps|eps.*(min|final|end)", re.IGNORECASE)
EPSILON = re.compile(r"(^|_)(eps|epsilon|ε|explor\w*)($|_)", re.IGNORECASE)
MASKING = re.compile(r"action_mask|masked|legal|valid|allowed|available|possible", re.IGNORECASE)


class Declared(NamedTuple):
    alphas: tuple[float, ...] = ()
    gammas: tuple[float, ...] = ()
    may_change_rewards: bool = True
    may_mask_actions: bool = False
    exploration_may_decay: bool = False

    def with_variables(self, namespaces: Iterable[Mapping[str, Any]]) -> "Declared":
        """Adds the values that such names have as the code runs, also as attributes and as keys of a dict."""
        pairs = [pair for namespace in namespaces for pair in namespace.items() if not pair[0].startswith("__")]
        inner = [item if isinstance(item, dict) else getattr(item, "__dict__", {}) for _, item in pairs]
        pairs += [pair for each in inner if len(each) < 100 for pair in each.items()]
        return self._replace(
            alphas=_named(ALPHA, pairs) + self.alphas,
            gammas=_named(GAMMA, pairs) + self.gammas,
            exploration_may_decay=self.exploration_may_decay or any(DECAY.search(str(name)) for name, _ in pairs),
        )


def declared_in(tree: ast.Module) -> Declared:
    pairs = [(name, node.value) for name, node in _bindings(tree) if isinstance(node, ast.Constant)]
    keys = [ast.unparse(node.slice) for node in ast.walk(tree) if isinstance(node, ast.Subscript)]
    masks = any(map(MASKING.search, [*names_in(tree), *keys]))
    return Declared(_named(ALPHA, pairs), _named(GAMMA, pairs), _may_change_rewards(tree), masks, _may_decay(tree))


def names_in(tree: ast.Module) -> set[str]:
    found = (getattr(node, field, None) for node in ast.walk(tree) for field in ("id", "attr", "name", "arg", "module"))
    return {name for name in found if isinstance(name, str)}


def _named(pattern: re.Pattern[str], pairs: Iterable[tuple[Any, Any]]) -> tuple[float, ...]:
    named = (
        v for name, v in pairs if isinstance(name, str) and pattern.search(name) and not NOT_THE_VALUE.search(name)
    )
    numbers = (float(value) for value in named if isinstance(value, Real) and not isinstance(value, bool))
    return tuple(number for number in numbers if 0 <= number <= 1)


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def _bindings(tree: ast.Module) -> Iterator[tuple[str, ast.expr | None]]:
    """Each name that is given a value, and the expression that gives it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            target = node.targets[0]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                yield from zip(map(_name, target.elts), node.value.elts, strict=False)
            else:
                yield _name(target), node.value
        elif isinstance(node, ast.AnnAssign | ast.AugAssign):
            yield _name(node.target), node.value
        elif isinstance(node, ast.keyword):
            yield node.arg or "", node.value
        elif isinstance(node, ast.arguments):
            yield from zip((each.arg for each in reversed(node.args)), reversed(node.defaults), strict=False)


def _may_decay(tree: ast.Module) -> bool:
    """Whether it has a name for a schedule, or works ε out as it goes."""
    computed = [name for name, value in _bindings(tree) if isinstance(value, ast.BinOp | ast.Call | ast.IfExp)]
    computed += [_name(node.target) for node in ast.walk(tree) if isinstance(node, ast.AugAssign)]
    return any(map(DECAY.search, names_in(tree))) or any(map(EPSILON.search, computed))


def _may_change_rewards(tree: ast.Module) -> bool:
    """Whether it works out a reward of its own, which is a choice and not a mistake."""
    reward = re.compile(r"^(r|(?!total|ep|sum|cum|avg|mean|all|best)(\w+_)?(rew|reward|r))$", re.IGNORECASE)
    computed = ast.BinOp | ast.IfExp | ast.Call | ast.UnaryOp
    return any(map(SHAPING.search, names_in(tree))) or any(
        reward.match(name) and (isinstance(value, computed) or getattr(value, "value", None) in (1, 10, 100))
        for name, value in _bindings(tree)
    )
