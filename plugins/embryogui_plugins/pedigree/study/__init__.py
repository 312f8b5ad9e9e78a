"""The simulation study: how well the parent-of-origin effect is found in studies of a given size."""
