"""The `novikoff` command. Heavy imports are lazy, so that help is instant."""
