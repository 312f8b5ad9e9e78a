"""An offline workstation for preimplantation genetic testing."""

__version__ = "1.0.0"
