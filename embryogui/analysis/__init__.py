"""The plugin contract, the registry of plugins, and the jobs that run their analyses."""
