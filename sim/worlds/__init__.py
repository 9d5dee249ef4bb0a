"""The worlds that an agent can act in: mazes, tables of transitions, cart-pole, mountain car and Gymnasium's."""
