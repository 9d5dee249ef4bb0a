"""Cart-pole: the physics of Gymnasium's CartPole-v1 (Barto, Sutton and Anderson, 1983), without friction.

With a force F on the cart, total mass M, and a pole of mass m and half-length l at the angle θ:

    thrust = (F + m l θ̇² sin θ) / M
    θ̈ = (g sin θ − cos θ · thrust) / (l (4/3 − m cos² θ / M))
    ẍ = thrust − m l θ̈ cos θ / M
"""

import math
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled, inline
from agents.jit.intrinsics import either, fma
from agents.jit.rng import Random
from agents.jit.trigonometry import cos_sin
from agents.values.model import Array
from sim.numerals import fixed
from sim.settings import Choices, Settings
from sim.views.scenes import PoleScene
from sim.worlds.control.cartpole_defaults import cartpole_defaults, speed_ranges
from sim.worlds.world import State, Variable, World

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = 1.0 + POLE_MASS
HALF_POLE = 0.5
POLE_MOMENT = POLE_MASS * HALF_POLE / TOTAL_MASS  # m l / M
FORCE = 10.0
SECONDS_PER_STEP = 0.02
TRACK_LIMIT = 2.4
ANGLE_LIMIT = 12 * 2 * math.pi / 360
START_SPREAD = 0.05
PUSH_LEFT, PUSH_RIGHT = range(2)


class Pose(NamedTuple):
    position: float
    speed: float
    angle: float
    spin: float


VARIABLES = len(Pose._fields)


@inline
def push(pose: Pose, action: int) -> Pose:
    """One Euler step under a push to the left or right, by the equations above. `fma(a, b, c)` is a × b + c."""
    cos, sin = cos_sin(pose.angle)
    per_inertia = SECONDS_PER_STEP * (1 / fma(-POLE_MOMENT, cos * cos, HALF_POLE * 4 / 3))  # Δt over θ̈'s denominator.
    # The equations are linear in F. So the motion with no push and the effect of a push are found apart, and the
    # processor can work on both while the agent is still choosing.
    swing, thrust = POLE_MOMENT * sin * (pose.spin * pose.spin), FORCE / TOTAL_MASS
    free_spin = fma(GRAVITY, sin, -cos * swing) * per_inertia
    free_speed = fma(SECONDS_PER_STEP, swing, -POLE_MOMENT * cos * free_spin)
    push_spin = -cos * thrust * per_inertia
    push_speed = fma(-POLE_MOMENT * cos, push_spin, SECONDS_PER_STEP * thrust)
    sign = either(action == PUSH_RIGHT, 1.0, -1.0)
    return Pose(
        fma(SECONDS_PER_STEP, pose.speed, pose.position),
        fma(sign, push_speed, pose.speed + free_speed),
        fma(SECONDS_PER_STEP, pose.spin, pose.angle),
        fma(sign, push_spin, pose.spin + free_spin),
    )


@inline
def has_failed(pose: Pose) -> bool:
    return (abs(pose.position) > TRACK_LIMIT) | (abs(pose.angle) > ANGLE_LIMIT)


@compiled
class CartPoleSimulator(NamedTuple):
    pose: Array

    def reset(self, rng: Random) -> None:
        for variable in range(VARIABLES):
            self.pose[variable] = 2 * START_SPREAD * rng.random() - START_SPREAD

    def observe(self) -> tuple[float, ...]:
        return self.pose[0], self.pose[1], self.pose[2], self.pose[3]

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        _, reward, pose, terminated = self.peek(action, 0)
        self.pose[0], self.pose[1], self.pose[2], self.pose[3] = pose
        return reward, terminated, False, action

    def branches(self) -> int:
        return 1

    def peek(self, action: int, branch: int) -> tuple[float, float, tuple[float, ...], bool]:
        pose = push(Pose(*self.observe()), action)
        return 1.0, 1.0, (pose.position, pose.speed, pose.angle, pose.spin), has_failed(pose)

    def memory(self) -> dict[str, Array]:
        return {"pose": self.pose}

    def shove(self, spin: float) -> None:
        """Knocks the pole, adding to its spin."""
        self.pose[Pose._fields.index("spin")] += spin


class CartPole(World):
    name = "cartpole"
    title = "Cart-pole"
    solved_return = 475.0
    map_axes = (Pose._fields.index("angle"), Pose._fields.index("spin"))
    return_label = "Steps upright"
    gains_only = True
    action_verb = "push"

    def __init__(self) -> None:
        self.header = {}

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return "←", "→"

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        speed, spin = speed_ranges(settings)
        degrees = math.degrees(1)
        return (
            Variable("position", "x", -TRACK_LIMIT, TRACK_LIMIT, " m"),
            Variable("speed", "v", -speed, speed, " m/s"),
            Variable("angle", "θ", -ANGLE_LIMIT, ANGLE_LIMIT, "°", degrees),
            Variable("spin", "ω", -spin, spin, "°/s", degrees, usual=min(math.radians(75) / spin, 1.0)),
        )

    def defaults(self, choices: Choices) -> Choices:
        return cartpole_defaults(choices)

    def simulator(self, settings: Settings) -> CartPoleSimulator:
        return CartPoleSimulator(np.zeros(VARIABLES))

    def scene(self, state: State) -> PoleScene:
        pose = Pose(*state)
        return PoleScene(pose.position, pose.angle, has_failed(pose), TRACK_LIMIT, ANGLE_LIMIT)

    def follow(self, state: State, action: int) -> tuple[float, State, bool]:
        return CartPoleSimulator(np.array(state)).peek(action, 0)[1:]

    def outcome_name(self, settings: Settings, state: State, reward: float, next_state: State, terminated: bool) -> str:
        return "it falls" if terminated else f"ω {fixed(math.degrees(Pose(*next_state).spin), 0)}°/s"

    def controller(self) -> Array:
        """Push towards the side that the pole is falling to. It never fails, so no policy earns more."""
        lean = np.array([0.0, *Pose(position=0.1, speed=0.3, angle=3.0, spin=1.0)])
        return np.array([-lean, lean])
