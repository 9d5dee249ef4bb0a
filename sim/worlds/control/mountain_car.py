"""Mountain car: Sutton and Barto's Example 10.1, and the physics of Gymnasium's MountainCar-v0.

The engine is weaker than gravity, so the car must swing to and fro to reach the flag. With a throttle A of −1, 0 or +1:

    ẋ ← bound(ẋ + 0.001 A − 0.0025 cos 3x)
    x ← bound(x + ẋ)

Every step pays −1. As in Gymnasium, the last step may carry the car a little past the flag; the book stops it there.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.jit.decorators import compiled, inline
from agents.jit.rng import Random
from agents.values.model import Array
from sim.settings import Choices, Settings
from sim.views.scenes import HillScene
from sim.worlds.control.mountain_car_defaults import mountain_car_defaults
from sim.worlds.world import State, Variable, World

FORCE = 0.001
GRAVITY = 0.0025
SPEED_LIMIT = 0.07
LEFT_END, GOAL, RIGHT_END = -1.2, 0.5, 0.6
START_LOW, START_HIGH = -0.6, -0.4
STEP_REWARD = -1.0
REVERSE, COAST, FORWARD = range(3)

ACTIONS = ("←", "coast", "→")
VARIABLES = Variable("position", "x", LEFT_END, RIGHT_END), Variable("speed", "v", -SPEED_LIMIT, SPEED_LIMIT)


class Car(NamedTuple):
    position: float
    speed: float


@inline
def bound(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def drive(car: Car, action: int) -> Car:
    """One step, by the equations above."""
    throttle = action - COAST
    speed = bound(car.speed + (FORCE * throttle - GRAVITY * math.cos(3 * car.position)), -SPEED_LIMIT, SPEED_LIMIT)
    position = bound(car.position + speed, LEFT_END, RIGHT_END)
    hit_the_wall = position == LEFT_END and speed < 0
    return Car(position, 0.0 if hit_the_wall else speed)


@inline
def has_arrived(car: Car) -> bool:
    return car.position >= GOAL and car.speed >= 0


@compiled
class MountainCarSimulator(NamedTuple):
    car: Array

    def reset(self, rng: Random) -> None:
        self.car[0], self.car[1] = START_LOW + (START_HIGH - START_LOW) * rng.random(), 0.0

    def observe(self) -> tuple[float, float]:
        return self.car[0], self.car[1]

    def step(self, action: int, rng: Random) -> tuple[float, bool, bool, int]:
        _, reward, car, terminated = self.peek(action, 0)
        self.car[0], self.car[1] = car
        return reward, terminated, False, action

    def branches(self) -> int:
        return 1

    def peek(self, action: int, branch: int) -> tuple[float, float, tuple[float, float], bool]:
        car = drive(Car(*self.observe()), action)
        return 1.0, STEP_REWARD, (car.position, car.speed), has_arrived(car)

    def memory(self) -> dict[str, Array]:
        return {"car": self.car}


class MountainCar(World):
    name = "mountaincar"
    title = "Mountain car"
    solved_return = -110.0
    step_seconds = 1 / 30
    shows_cost = True

    def __init__(self) -> None:
        self.header = {}

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return ACTIONS

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return VARIABLES

    def defaults(self, choices: Choices) -> Choices:
        return mountain_car_defaults(choices)

    def simulator(self, settings: Settings) -> MountainCarSimulator:
        return MountainCarSimulator(np.zeros(len(VARIABLES)))

    def scene(self, state: State) -> HillScene:
        car = Car(*state)
        return HillScene(car.position, has_arrived(car), (LEFT_END, RIGHT_END), GOAL)

    def follow(self, state: State, action: int) -> tuple[float, State, bool]:
        return MountainCarSimulator(np.array(state)).peek(action, 0)[1:]

    def controller(self) -> Array:
        """Push the way that the car moves, and turn a little early. It takes 106 steps: good, but not the best."""
        forward = np.array([-0.00475, *Car(position=-0.01, speed=1.0)])
        return np.array([-forward, 0 * forward, forward])
