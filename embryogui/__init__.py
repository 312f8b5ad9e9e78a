"""An offline workstation for preimplantation genetic testing."""

__version__ = "2.0.0"
