"""What the data are: one feature matrix, its labels, and the constraints that they put on a plane."""
