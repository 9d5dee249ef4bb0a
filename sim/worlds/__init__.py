"""What happens: mazes, cart-pole, Gymnasium worlds and the exact solver."""
