"""Tables, models and certificates on disk."""
