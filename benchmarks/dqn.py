"""Times the neural agent on cart-pole beside other DQNs that do the same work per step, on one core.

python -m benchmarks.dqn [--jax-python PYTHON] [--rounds 5]

All have the same layers, batch, memory and target period, and take one step of Adam for each step of the world. JAX is
one `lax.scan`, and gets the better of its usual flags and those for one compiled loop. Compiling is not timed.
"""

import importlib.util
import time
from contextlib import ExitStack

from agents.values.network.adam import SOFTENING
from benchmarks.peers import stable_baselines
from benchmarks.peers.process import Job, Measure, jax_peer, start_contest
from sim.run.run import Run
from sim.worlds.control.cartpole import CartPole

CASES = [("64", 16), ("64x64", 32), ("128x128", 64)]
CASES += [("32x32x32", 32), ("96x48", 32), ("100x50", 32), ("64x64", 10), ("64x64", 256), ("200", 24), ("80x80", 48)]
WARM_UP, STEPS, SECONDS = 2000, 1000, 0.25
# JAX runs with its own choices, and again with all the work in one compiled loop, which is faster for small networks.
XLA_FLAGS = (
    "",
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000 "
    "--xla_cpu_multi_thread_eigen=false --xla_cpu_prefer_vector_width=512 --xla_cpu_experimental_ynn_fusion_type=",
)


def describe(hidden: str, batch: int) -> Job:
    """The problem in plain numbers, so that every peer is given the same one."""
    choices = {"agent": "neural", "hidden": hidden, "batch": batch, "epsilon": 0.1, "epsilon_decay": False}
    run = Run(CartPole(), choices)
    shared = ("hidden", "batch", "replay_size", "target_period", "alpha", "gamma", "epsilon", "initial_q")
    return {name: getattr(run.settings, name) for name in shared} | {
        "choices": choices,
        "limit": run.settings.step_limit,
        "high": run.agent.plan.high.tolist(),
        "softening": float(SOFTENING),
    }


def td_lab(job: Job) -> tuple[float, float]:
    """The timing starts once the replay memory is full, since a small one is cheaper to replay."""
    run = Run(CartPole(), job["choices"])
    run.prepare()
    run.advance(WARM_UP)
    episodes, start = run.episodes, time.process_time()
    while (seconds := time.process_time() - start) < SECONDS:
        run.advance(STEPS)
        assert not run.diverged
    return (run.steps - WARM_UP) / seconds, (run.steps - WARM_UP) / max(1, run.episodes - episodes)


def main() -> None:
    options = start_contest(__doc__, "jax")
    with ExitStack() as stack:
        peers: dict[str, Measure] = {}
        if options.jax_python:
            for name, flags in zip(("JAX", "JAX, one loop"), XLA_FLAGS, strict=True):
                peers[name] = stack.enter_context(jax_peer(options.jax_python, "jax_dqn.py", flags))
        if importlib.util.find_spec("stable_baselines3"):
            peers["Stable-Baselines3"] = stable_baselines.measure
        print("Steps per CPU second. The contestants take turns, and each keeps its best round.\n")
        print("|", " | ".join(["Hidden", "Batch", "TD Lab", *peers, "Against the best"]), "|")
        print("|---" * (len(peers) + 4) + "|")
        for hidden, batch in CASES:
            job = describe(hidden, batch)
            rounds = [[measure(job)[0] for measure in (td_lab, *peers.values())] for _ in range(options.rounds)]
            ours, *theirs = map(max, zip(*rounds, strict=True))
            rates = " | ".join(f"{rate:,.0f}" for rate in (ours, *theirs))
            ratio = f"{ours / max(theirs):.1f}×" if theirs else ""
            print(f"| {hidden.replace('x', '×')} | {batch} | {rates} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
