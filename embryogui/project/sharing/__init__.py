"""Several people and workstations in one project."""
