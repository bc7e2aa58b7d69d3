"""What a model says about the ship: voyage bridge, hull condition, speed-power table."""
