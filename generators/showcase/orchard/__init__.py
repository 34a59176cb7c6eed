"""Training for the orchard."""
