"""Q-learning with a dictionary for its table. Copy this file, change it, and run it:

tdlab --world classic --agent example_agent.py
"""

from sim.api import State, Task, Transition


class DictionaryAgent:
    def __init__(self, task: Task) -> None:
        self.untried = [task.initial_q] * task.actions
        self.ranges = list(zip(task.low, task.high, strict=True))
        self.q: dict[State, list[float]] = {}

    def key(self, state: State) -> State:
        """A maze's state is a number. Cart-pole's is four, which never repeat unless they are rounded."""
        if isinstance(state, int):
            return state
        return tuple(int(6 * (x - low) // (high - low)) for x, (low, high) in zip(state, self.ranges, strict=True))

    def values(self, state: State) -> list[float]:
        """Q(s, a) for each action. TD Lab acts on these, and draws them."""
        return self.q.get(self.key(state), self.untried)

    def learn(self, step: Transition) -> None:
        """Called after every step. `step.target` and `step.td_error` hold the next lines ready made."""
        row = self.q.setdefault(self.key(step.state), list(self.untried))
        future = 0.0 if step.terminated else max(self.values(step.next_state))
        target = step.reward + step.gamma * future
        row[step.action] += step.alpha * (target - row[step.action])
