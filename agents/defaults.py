"""Where an algorithm needs other settings than a world's own."""

from typing import Any

from agents.description import Circumstances

ACTOR_ALPHA, KAPPA = 0.1, 0.0001  # For a world that does not know how large its values are.


def scaled_to(value_range: float, gamma: float) -> dict[str, Any]:
    """The settings that are measured in reward, for a world whose values lie about so far apart."""
    return {
        # A move beside a pit has noisy targets and needs a small α, while a safe move sheds its optimism slowly and
        # needs a large one. A plain count of visits cannot serve both, so a visit counts by the size of its TD error.
        "surprise": 0.3 * value_range,
        # A policy moves by α δ, and δ is measured in reward.
        "actor_alpha": rounded(min(ACTOR_ALPHA / value_range, 10)),
        # A larger bonus would outweigh a distant goal.
        "kappa": rounded(min(0.0005 * value_range * max(1 - gamma, 0.01), 1000)),
    }


def rounded(number: float) -> float:
    return float(f"{number:.2g}")


def without_replay(task: Circumstances) -> dict[str, Any]:
    """A network usually replays its steps, which this algorithm does not."""
    return {"replay": False}


def q_learning(task: Circumstances) -> dict[str, Any]:
    """With traces, α falls by episodes, so every move must be tried while α is still large."""
    return {"epsilon": 0.4} if task.has_traces and task.model == "tabular" and task.has_pits is False else {}


def sarsa(task: Circumstances) -> dict[str, Any]:
    """At γ 1, traces pass back the cost of every later random move in full, on top of the world's own noise."""
    is_noisy = task.has_traces and task.has_chance and task.gamma == 1
    return {"epsilon": 0.1} if is_noisy and task.model == "tabular" else {}


def double_q(task: Circumstances) -> dict[str, Any]:
    """Each estimate has half the visits, and a route that both underrate is tried again only by chance."""
    if task.model != "tabular" or not task.finite:
        return {}
    return {"alpha": 0.5} | ({"epsilon": 0.5} if task.every_step_costs else {})


def monte_carlo_prediction(task: Circumstances) -> dict[str, Any]:
    """An episode can stay in one bin for many steps, and each of them pulls it towards much the same return."""
    return without_replay(task) | ({"alpha": 0.05} if task.model == "binned" and not task.finite else {})


def lambda_return(task: Circumstances) -> dict[str, Any]:
    """At λ 0 the λ-return is only the target of TD(0), used at the end of the episode."""
    return monte_carlo_prediction(task) | {"lambda": 0.8}


def residual_gradient(task: Circumstances) -> dict[str, Any]:
    """Its α falls by episodes, and value spreads across a maze far more slowly than it does by TD."""
    return without_replay(task) | ({} if task.has_pits is None else {"alpha_half_life": 100})


def monte_carlo(task: Circumstances) -> dict[str, Any]:
    """One return wipes out a move's optimism, so it makes many random moves where they are safe."""
    defaults = monte_carlo_prediction(task) | _short_episodes(task)
    if task.model != "tabular" or not task.finite or task.has_pits:
        return defaults
    if task.has_pits is None:  # Outside a maze, each value is kept close to the plain mean of its returns.
        return defaults | {"alpha_half_life": 2, "surprise": 0.0}
    return defaults | {"epsilon": 0.5, "epsilon_decay": True, "epsilon_half_life": 100_000}


def n_step_sarsa(task: Circumstances) -> dict[str, Any]:
    """A target of several rewards is noisier than one of a single reward."""
    by_table = task.finite and task.model == "tabular" and "alpha" in task.usual
    return without_replay(task) | ({"alpha": task.usual["alpha"] / 2} if by_table else {})


def planning(task: Circumstances) -> dict[str, Any]:
    """Plans repeat a move's last outcome, so α must be small to average over the others."""
    defaults = without_replay(task) | {"kappa": task.usual.get("kappa", KAPPA)}
    if task.model != "tabular":
        return defaults
    if task.has_chance:  # Plans that repeat one unlucky try must not use up a move's optimism before its next try.
        return defaults | {"alpha": 0.02, "alpha_half_life": 50, "epsilon": 0.2}
    return defaults | {"alpha": 0.1, "alpha_half_life": 5, "epsilon": max(task.usual.get("epsilon", 0), 0.2)}


def prioritized_sweeping(task: Circumstances) -> dict[str, Any]:
    """With α = 1 / n, its model's chances are plain counts. One unlucky try then wipes out a move's optimism."""
    counting = {"alpha": 1.0, "alpha_half_life": 1, "surprise": 0.0} if task.model == "tabular" else {}
    # At γ 1, more random moves would end most episodes before they had followed the best route far.
    retrying = {"epsilon": 0.6} if task.has_chance and task.gamma < 1 else {}
    return without_replay(task) | counting | retrying


def actor_critic(task: Circumstances) -> dict[str, Any]:
    """Where every step costs, δ is about one step's cost, however large the values are."""
    if task.every_step_costs:
        return _policy_gradient(task, min(ACTOR_ALPHA / -task.living_reward, 10))
    if task.model != "tabular" or "actor_alpha" not in task.usual:
        return _policy_gradient(task, task.usual.get("actor_alpha", ACTOR_ALPHA))
    # With discounting, δ is far smaller than the range of values, so the policy can take a larger step.
    return _policy_gradient(task, (1 if task.gamma == 1 else 2) * task.usual["actor_alpha"]) | {
        "alpha": task.usual["alpha"] / 2
    }


def reinforce(task: Circumstances) -> dict[str, Any]:
    """Returns push the policy far harder than a δ does, and at γ 1 every step of an episode is pushed alike."""
    if not task.finite:
        return without_replay(task) | {"actor_alpha": 0.001 if task.model == "neural" else 0.003}
    actor_alpha = task.usual.get("actor_alpha", ACTOR_ALPHA) * (0.03 if task.gamma == 1 else 1)
    # An optimistic baseline would only make the first moves that are tried look bad.
    defaults = _policy_gradient(task, actor_alpha) | _short_episodes(task) | {"initial_q": 0.0}
    if task.every_step_costs and task.model == "tabular" and not task.has_pits:  # Pits keep any return noisy.
        # Shorter episodes have steadier returns, which allow a larger step. The baseline must follow them as they rise.
        defaults["step_limit"] = min(defaults["step_limit"], 2 * task.route_length)
        defaults |= _policy_gradient(task, 3 * actor_alpha) | {"alpha": 0.03, "alpha_decay": False}
    return defaults


def _policy_gradient(task: Circumstances, actor_alpha: float) -> dict[str, Any]:
    """Where all states share their weights, one large step can make an action certain everywhere."""
    share = {"neural": 0.03, "quadratic": 0.1}.get(task.model, 1)
    return without_replay(task) | {"actor_alpha": rounded(share * actor_alpha)}


def _short_episodes(task: Circumstances) -> dict[str, Any]:
    """Nothing is learned within an episode, so a policy that loops would pile up costs that drown all others."""
    return {"step_limit": max(task.usual["step_limit"] // 10, 50)} if task.every_step_costs else {}
