"""Adds calls to a script's syntax tree that report what it does. The script's own meaning and lines are kept.

Q[s][a] += x                 becomes    hooks.into(site, Q, s)[a] += x
s2, reward, done = f(s, a)   becomes    s2, reward, done = hooks.call(site, f, s, a)
W += x                       gains      hooks.changed(site, W)
reward = x                   gains      hooks.rewarded(site, reward)
while ...:                   follows    hooks.entries[site] += 1
"""

import ast
import pickle
import re
from dataclasses import dataclass
from typing import Any

HOOKS = "__tdlab__"  # The script finds the hooks under this name, among the built-in names.
REWARD = re.compile(
    r"^(?!total|tot_|ep|sum|cum|acc|avg|mean|all|best|max|min|discounted)\w*(rew|reward|rwd|recompen[sc][ae])_?\w?$"
    r"|^(reward|rew)_(t|next|val\w*|step)$",
    re.IGNORECASE,
)
SHORT_REWARD = re.compile(r"^r(_?[t12]|_next|_)?$", re.IGNORECASE)
ACTION = re.compile(r"^(a|act|mov|dir)\w?$|action|accion|acao|azione|direction|move", re.IGNORECASE)
NOT_BESIDE_A_REWARD = {"c", "col", "g"}  # Beside one of these names, `r` means a row or red, and not a reward.


@dataclass(frozen=True, eq=False)
class Site:
    """A place in the script that reports."""

    file: str
    line: int
    text: str = ""  # The table or the variable, as it is written there.
    last_line: int = 0  # A loop ends on this line.
    results: tuple[str, ...] = ()  # The names that a call's results are given.
    reward: int | None = None  # The position of the result that is named as a reward.
    action: int | str | None = None  # The position or the keyword of the call's argument that is the action.


def instrumented(tree: ast.Module, file: str, sites: list[Site]) -> ast.Module:
    """A copy of the tree with calls that report. Each call names its site by an index into `sites`, which grows."""
    return ast.fix_missing_locations(_Instrumenter(file, sites).visit(_copied(tree)))


def _copied(node: ast.AST) -> Any:
    return pickle.loads(pickle.dumps(node))  # `copy.deepcopy` takes five times as long.


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, file: str, sites: list[Site]) -> None:
        self._file, self._sites = file, sites

    def _site(self, node: Any, **facts: Any) -> ast.Constant:
        self._sites.append(Site(self._file, node.lineno, **facts))
        return ast.Constant(len(self._sites) - 1)

    def _hook(self, name: str, node: Any, arguments: list[ast.expr], **facts: Any) -> ast.Call:
        return ast.copy_location(ast.Call(_of_hooks(name), [self._site(node, **facts), *arguments], []), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        compiled = any("jit" in ast.unparse(decorator) for decorator in node.decorator_list)
        return node if compiled else self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if not isinstance(node.ctx, ast.Store):
            return node
        root, keys = node.value, list[ast.expr]()
        while isinstance(root, ast.Subscript) and not any(isinstance(n, ast.Slice) for n in ast.walk(root.slice)):
            keys.insert(0, root.slice)
            root = root.value
        node.value = self._hook("into", node, [root, *keys], text=ast.unparse(root))
        return node

    def visit_While(self, node: ast.While | ast.For) -> list[ast.AST]:
        count = ast.Subscript(_of_hooks("entries"), self._site(node, last_line=node.end_lineno), ast.Store())
        return [ast.copy_location(ast.AugAssign(count, ast.Add(), ast.Constant(1)), node), self.generic_visit(node)]

    visit_For = visit_While

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        return [self.generic_visit(node), *self._reports(node, node.target, changes_itself=True)]

    def visit_Assign(self, node: ast.Assign) -> list[ast.AST]:
        target, value = node.targets[0], node.value
        if isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Call):
            node.value = self._as_step(value, tuple(map(_last_name, target.elts))) or value
        used = {ast.unparse(each) for each in ast.walk(value) if isinstance(each, ast.Name | ast.Attribute)}
        reports = self._reports(node, target, changes_itself=ast.unparse(target) in used)
        return [self.generic_visit(node), *reports]

    def _reports(self, node: ast.stmt, target: ast.expr, changes_itself: bool) -> list[ast.AST]:
        text, name = ast.unparse(target), _last_name(target)
        is_reward = REWARD.match(name) or SHORT_REWARD.match(name)
        is_variable = all(part.isidentifier() for part in text.split("."))
        if not (is_variable and (is_reward or changes_itself)):
            return []
        value = _copied(target)
        value.ctx = ast.Load()
        report = self._hook("rewarded" if is_reward else "changed", node, [value], text=text)
        return [ast.copy_location(ast.Expr(report), node)]

    def _as_step(self, call: ast.Call, results: tuple[str, ...]) -> ast.Call | None:
        """A call may be a world's step if one of its results is called a reward, or if it has as many as Gym's."""
        reward, action = _reward_among(results), _action_among(call)
        if (reward is None and not 3 <= len(results) <= 5) or not all(results):
            return None
        step = self._hook("call", call, [call.func, *call.args], results=results, reward=reward, action=action)
        step.keywords = call.keywords
        return step


def _reward_among(results: tuple[str, ...]) -> int | None:
    r_may_be_a_reward = NOT_BESIDE_A_REWARD.isdisjoint(name.lower() for name in results)
    for pattern in (REWARD, SHORT_REWARD) if r_may_be_a_reward else (REWARD,):
        for position, name in enumerate(results):
            if pattern.match(name):
                return position
    return None


def _action_among(call: ast.Call) -> int | str | None:
    """The last argument that is named as an action, or else the only argument of a `step` method."""
    arguments: dict[int | str, ast.expr] = dict(enumerate(call.args))
    arguments.update((keyword.arg or "", keyword.value) for keyword in call.keywords)
    for key, argument in reversed(arguments.items()):
        if any(ACTION.search(_last_name(node)) for node in ast.walk(argument)):
            return key
    return 0 if list(arguments) == [0] and getattr(call.func, "attr", None) == "step" else None


def _of_hooks(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))
