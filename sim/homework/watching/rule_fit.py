"""Follows a script's rule, α and γ as it runs, and gives each step's equation. The checker's diagnosis finds them."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from agents.values.backups import Target
from sim.homework.judging.diagnosis import Diagnosis
from sim.homework.judging.entries import entries_by_table
from sim.homework.judging.fitting import ENOUGH
from sim.homework.judging.formulas import PREDICTION, Q_LEARNING, RULES
from sim.homework.judging.one_step import judge_one_step
from sim.homework.judging.update import Update
from sim.homework.judging.wording import Mistake
from sim.homework.recording.declared import Declared
from sim.homework.recording.records import RecordedEpisode
from sim.homework.recording.tables import RecordedTable

EARLY = 600  # A mistake is looked for in this many first updates.
LATEST = 3  # If the rule stops explaining later updates, it is fitted again to at least this many episodes.
GROWTH = 1.5  # The updates are judged again when there are this many times more.
STEADY = 4  # A decaying α hardly moves over this many updates.
DRIFT = 0.02  # How far α may move from one update to the next, as a share of itself.
ROUNDING = 1e-6  # The error of a 32-bit table, as a share of its values.
# Without the checker's test values, these faults cannot be told from a choice of the script's own.
MAY_BE_MEANT = ("unknown", "redrawn-action")

StartJob = Callable[[Callable[[], Diagnosis]], Future[Diagnosis]]


class RuleFit:
    """Until there are enough updates to fit, α and γ are taken from the script's variables of those names."""

    def __init__(self, table: RecordedTable | None, alpha: float, gamma: float, start: StartJob) -> None:
        self.table, self.rule, self.alpha, self.gamma = table, Q_LEARNING.rule, alpha, gamma
        self.known: set[str] = set()  # Which of α and γ are more than a guess.
        self.fitted = False
        self._start = start
        # These are the episodes in which a value changed. At first the early ones are kept, and later the latest.
        self._episodes: dict[RecordedEpisode, None] = {}
        self._latest: deque[Update] = deque(maxlen=STEADY)
        self._count = self._judged = 0
        self._job: tuple[Future[Diagnosis], bool] | None = None  # The flag says if it judges the early updates.
        self._mistake: Mistake | None = None

    def first_mistake(self) -> Mistake | None:
        self._collect()
        return self._mistake

    def revise(self, updates: list[Update], declared: Declared) -> None:
        for name, values in (("alpha", declared.alphas), ("gamma", declared.gammas)):
            if not self.fitted and (value := next(filter(None, values), None)):
                setattr(self, name, value)
                self.known.add(name)
        for update in updates:
            if update.episode and 0 < abs(update.change) < math.inf:
                self._count += 1
                self._latest.append(update)
                self._episodes[update.episode] = None
        self._collect()
        self._judge_if_due()
        self._collect()
        if self.fitted or not declared.alphas:
            self._follow_alpha()

    def _judge_if_due(self) -> None:
        early = self._judged < EARLY
        if not early:
            self._forget_old_episodes()
        due = max(ENOUGH, min(GROWTH * self._judged, EARLY) if early else GROWTH * self._judged)
        if self._job or self._count < due:
            return
        if not early and self.fitted and all(math.isclose(a, self.alpha, rel_tol=DRIFT) for a in self._alphas()):
            return
        self._judged, table = self._count, self.table
        # The script goes on adding to its last episode, and has not yet learned from a step that it has just taken.
        episodes = [replace(episode, steps=episode.steps[:]) for episode in self._episodes]
        episodes[-1].ends = False
        assert table is not None
        self._job = self._start(lambda: judge_one_step(entries_by_table(episodes)[table], None).diagnosis), early

    def _forget_old_episodes(self) -> None:
        """Keeps the latest episodes, with about as many steps in all as the early ones had."""
        episodes = list(self._episodes)
        count = max(LATEST, EARLY // len(episodes[0].steps))
        self._episodes = dict.fromkeys(episodes[-count:])

    def _collect(self) -> None:
        if self._job is None or not self._job[0].done():
            return
        found, early, self._job = self._job[0].result(), self._job[1], None
        if found.fault in MAY_BE_MEANT:
            return
        if found.rule == PREDICTION.rule:  # The table has more actions than its few updates have shown.
            return
        if early:  # More updates can clear a mistake, as well as confirm it.
            self._mistake = found.mistake
        if found.rule and found.alpha and found.gamma:
            self.rule, self.alpha, self.gamma = found.rule, found.alpha, found.gamma
            self.fitted, self.known = True, {"alpha", "gamma"}
        elif early and self.fitted:  # The rule fitted the first few updates only by chance.
            self.rule, self.fitted, self.known = Q_LEARNING.rule, False, set()

    def _alphas(self) -> list[float]:
        """The step sizes that the last few updates imply, where they leave no doubt of what was looked ahead to."""
        alphas = []
        for update in self._latest:
            (low, high), *others = [(0.0, 0.0)] if update.terminated else RULES[self.rule].spans(update)
            td_error = update.reward + self.gamma * high - update.before
            if low == high and not others and not update.truncated and abs(td_error) > 1000 * update.rounding:
                alphas.append(update.change / td_error)
        return alphas

    def _follow_alpha(self) -> None:
        *earlier, alpha = self._alphas() or [math.nan]
        steady = len(earlier) > 1 and all(math.isclose(each, alpha, rel_tol=2 * DRIFT) for each in earlier)
        if "gamma" in self.known and steady and 0 < round(alpha, 4) <= 1:
            self.alpha = float(f"{alpha:.4g}")
            self.known.add("alpha")

    def explain(self, update: Update, visits: int) -> tuple[Target, float]:
        """The update's target and α. `visits` includes this one."""
        before, reward = update.before, update.reward
        # Expected SARSA's ε is the script's own, so the change itself says where in its span the value lay.
        implied_value = (update.change / self.alpha + before - reward) / self.gamma
        values = [min(max(implied_value, low), high) for low, high in RULES[self.rule].spans(update)]
        targets = [Target(reward + self.gamma * each, reward, self.gamma, each, False) for each in values]
        if update.ended:  # Scripts differ in which endings they look beyond.
            targets.insert(0 if update.terminated else len(targets), Target(reward, reward, self.gamma, 0, True))
        for target in targets:
            td_error = target.value - before
            implied = update.change / td_error if td_error else self.alpha
            if math.isclose(update.after, before + self.alpha * td_error, rel_tol=ROUNDING, abs_tol=1e-12):
                return target, self.alpha
            if td_error and (math.isclose(implied, self.alpha, rel_tol=DRIFT) or math.isclose(implied, 1 / visits)):
                return target, implied
        return targets[0], self.alpha
