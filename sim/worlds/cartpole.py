"""Cart-pole: the physics of Gymnasium's CartPole-v1 (Barto, Sutton and Anderson, 1983)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents.compiling import compiled, inline
from agents.model import Array
from sim.settings import Choices, Settings
from sim.worlds.cartpole_defaults import cartpole_defaults, speed_ranges
from sim.worlds.world import Variable, World

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = 1.0 + POLE_MASS
HALF_POLE = 0.5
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


@inline
def push(pose: Pose, action: int) -> Pose:
    """One Euler step under a push to the left or right."""
    force = FORCE * (2 * action - 1)
    cos, sin = math.cos(pose.angle), math.sin(pose.angle)
    thrust = (force + POLE_MASS * HALF_POLE * (pose.spin * pose.spin) * sin) / TOTAL_MASS
    turning = (GRAVITY * sin - cos * thrust) / (HALF_POLE * (4 / 3 - POLE_MASS * (cos * cos) / TOTAL_MASS))
    acceleration = thrust - POLE_MASS * HALF_POLE * turning * cos / TOTAL_MASS
    return Pose(
        pose.position + SECONDS_PER_STEP * pose.speed,
        pose.speed + SECONDS_PER_STEP * acceleration,
        pose.angle + SECONDS_PER_STEP * pose.spin,
        pose.spin + SECONDS_PER_STEP * turning,
    )


@inline
def has_failed(pose: Pose) -> bool:
    return abs(pose.position) > TRACK_LIMIT or abs(pose.angle) > ANGLE_LIMIT


@compiled
class CartPoleSimulator(NamedTuple):
    pose: Array

    def reset(self, rng: Generator) -> None:
        for variable in range(len(self.pose)):
            self.pose[variable] = 2 * START_SPREAD * rng.random() - START_SPREAD

    def observe(self) -> Pose:
        return self.unpack(self.pose)

    def step(self, action: int, rng: Generator) -> tuple[float, bool, bool, int]:
        _, reward, pose, terminated = self.peek(action, 0)
        self.pack(pose, self.pose)
        return reward, terminated, False, action

    def branches(self) -> int:
        return 1

    def peek(self, action: int, branch: int) -> tuple[float, float, Pose, bool]:
        pose = push(self.observe(), action)
        return 1.0, 1.0, pose, has_failed(pose)

    def pack(self, state: Pose, row: Array) -> None:
        row[0], row[1], row[2], row[3] = state

    def unpack(self, row: Array) -> Pose:
        return Pose(row[0], row[1], row[2], row[3])

    def memory(self) -> dict[str, Array]:
        return {"pose": self.pose}

    def shove(self, spin: float) -> None:
        """Knocks the pole, adding to its spin."""
        pose = self.observe()
        self.pack(pose._replace(spin=pose.spin + spin), self.pose)


class CartPole(World):
    name = "cartpole"
    title = "Cart-pole"
    solved_return = 475.0
    map_axes = (Pose._fields.index("angle"), Pose._fields.index("spin"))
    return_label = "Steps upright"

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
            Variable("spin", "ω", -spin, spin, "°/s", degrees),
        )

    def defaults(self, choices: Choices) -> Choices:
        return cartpole_defaults(choices)

    def simulator(self, settings: Settings) -> CartPoleSimulator:
        return CartPoleSimulator(np.zeros(len(Pose._fields)))

    def controller(self) -> Array:
        """Push towards the side that the pole is falling to. It never fails, so no policy earns more."""
        lean = np.array([0.0, *Pose(position=0.1, speed=0.3, angle=3.0, spin=1.0)])
        return np.array([-lean, lean])
