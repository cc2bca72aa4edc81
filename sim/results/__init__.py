"""Running simulations, and what is reported about them."""
