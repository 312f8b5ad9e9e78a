"""The ``prs`` commands."""
