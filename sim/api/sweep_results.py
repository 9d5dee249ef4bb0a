"""What a sweep found, as records, arrays, a table and a picture."""

import html
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.values.model import Array
from sim.experiments import tables
from sim.experiments.ranking import Summary, rank
from sim.experiments.sweep import Sweep
from sim.text import in_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Results:
    """Combinations come in the order in which they were typed, with the last setting changing fastest.

    A `metric` is "return", "steps", "rms" or "total". Without one, it is the one that the sweep is ranked by.
    """

    def __init__(self, sweep: Sweep, seconds: float) -> None:
        self.sweep, self.seconds, self.standings = sweep, seconds, rank(sweep)
        found = {id(standing.combination): standing for standing in self.standings}
        # A combination has no standing if the sweep was stopped before any of its runs had finished.
        self._in_order = [found.get(id(each)) for each in sweep.combinations]
        self._finished = sum(standing.runs for standing in self.standings)

    @property
    def interrupted(self) -> bool:
        return self._finished < self.sweep.total

    @property
    def shortfall(self) -> str:
        return f"stopped early; {self._finished:,} of {self.sweep.total:,} runs had finished"

    @property
    def x(self) -> Array:
        """The episode or step at which each point of a curve ends."""
        return self.sweep.length.edges()

    def records(self) -> list[dict[str, Any]]:
        """A dict for each combination, for `pandas.DataFrame`. A margin is half of a 95% confidence interval."""
        return [tables.record(self.sweep, standing) for standing in self._in_order if standing]

    def runs(self) -> list[dict[str, Any]]:
        """A dict for each run."""
        return list(tables.run_rows(self.sweep, self.sweep.measures))

    def curves(self, metric: str | None = None) -> Array:
        """The mean over seeds, [combination, point]. Runs that diverged are left out."""
        missing = np.full(len(self.x), np.nan)
        return np.array([each.curve if each else missing for each in self._summaries(metric)])

    def scores(self, metric: str | None = None, final: bool = False) -> Array:
        """The mean over whole runs, or their last tenth, with an axis for each varied setting.

        It is NaN where any run diverged: the mean of the others would flatter those settings.
        """
        scores = [
            (each.final if final else each.mean) if each and standing and not standing.diverged else np.nan
            for standing, each in zip(self._in_order, self._summaries(metric), strict=True)
        ]
        return np.reshape(scores, [len(values) for values in self.sweep.varied.values()])

    def plot(self, x: str | None = None, metric: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """The learning curves, or with `x` the mean over whole runs against that setting."""
        from sim.plots.sweeps import draw_sweep  # Matplotlib is slow to import.

        setting = None if x is None else self.sweep.varied_setting(x)
        return draw_sweep(self.sweep, list(filter(None, self._in_order)), setting, self.sweep.measured(metric), ax)

    def _summaries(self, metric: str | None) -> list[Summary | None]:
        measure = self.sweep.measured(metric)
        return [standing.summaries[measure] if standing else None for standing in self._in_order]

    def __repr__(self) -> str:
        title, rows, notes = tables.ranked_table(self.sweep, self.standings)
        return "\n".join([title, *in_columns(rows), *notes])

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: list[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        title, (heading, *rows), notes = tables.ranked_table(self.sweep, self.standings)
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        table = f"<table><thead><tr>{tagged('th', heading)}</tr></thead><tbody>{body}</tbody></table>"
        return tagged("p", [title]) + table + tagged("p", notes)
