__version__ = "0.1.0"  # The build reads it from here.
