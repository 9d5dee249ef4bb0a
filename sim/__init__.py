"""TD Lab: the worlds, the learning loop, the window and the command line."""

from importlib.util import find_spec
from pathlib import Path


def _refuse_namesakes() -> None:
    """Python looks in a script's own folder first, so a student's agents.py would be taken for our package."""
    for name in ("agents", "assets"):
        if (spec := find_spec(name)) and spec.origin != str(Path(__file__).parents[1] / name / "__init__.py"):
            found = spec.origin or next(iter(spec.submodule_search_locations or ()))
            raise ImportError(f"{found} hides TD Lab's own package called {name}. Give it another name.")


_refuse_namesakes()
