"""Run the rule: in which order, for how long, and which weights to keep."""
