"""The built-in plugins. Each loads by entry point, as a third party's would."""
