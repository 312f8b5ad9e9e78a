"""The ``euploidy`` commands."""
