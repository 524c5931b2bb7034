"""Agreement coefficients, one a file. Each takes coded answers and returns a `Summed` measure."""
