"""From samples to what a network takes, and from its outputs to text."""
