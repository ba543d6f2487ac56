"""Is there a separating plane, and how wide is its margin? Every answer comes with its proof."""
