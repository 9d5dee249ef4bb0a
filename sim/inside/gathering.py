"""Keeps track of the backups whose gradient a network has gathered, but has not yet used.

A batch is replayed after one real step, and moves the weights together with the next.
"""

from typing import NamedTuple

from agents.memory.replay import BatchReplay
from agents.values.backups import EXPERIENCED, POLICY, REPLAYED
from agents.values.estimate import Estimate
from agents.values.network.network import Network
from sim.run.last_step import Backup
from sim.run.run import Run


class Gathered(NamedTuple):
    backups: tuple[tuple[Backup, int | None], ...] = ()  # Each with its place in the replay memory.
    whole: bool = True


class Gathering:
    """Follows a run from now on, a step at a time."""

    def __init__(self, run: Run) -> None:
        estimates = [each for each in run.agent.readers.values() if isinstance(each, Estimate)]
        self._run = run
        self._gathered = {
            each.number: Gathered(whole=not each.model.memory()["gradient"].any())
            for each in estimates
            if isinstance(each.model, Network) and each.learning
        }

    @property
    def needed(self) -> bool:
        return bool(self._gathered)

    def of(self, estimate: Estimate) -> Gathered:
        return self._gathered.get(estimate.number, Gathered())

    def note_step(self) -> None:
        last, algorithm = self._run.last, self._run.agent.algorithm
        if last is None or not self.needed:
            return
        places = iter(algorithm.places.tolist() if isinstance(algorithm, BatchReplay) else ())
        pending = {number: (list(each.backups), each.whole) for number, each in self._gathered.items()}
        for backup, number in zip(last.backups, self._run.log.backups.latest["estimate"].tolist(), strict=False):
            if backup.source == EXPERIENCED:
                pending[number] = [], True
            elif backup.source != POLICY:
                place = next(places) if backup.source == REPLAYED else None
                if backup.alpha > 0:
                    pending.setdefault(number, ([], True))[0].append((backup, place))
        on_record = last.backups_made == len(last.backups) or last.backups[-1].source in (EXPERIENCED, POLICY)
        self._gathered = {
            number: Gathered((*found,), whole and on_record) for number, (found, whole) in pending.items()
        }
