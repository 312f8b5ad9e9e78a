"""An offline workstation for preimplantation genetic testing."""

import os
import sys

__version__ = "2.0.0"

if sys.platform == "win32":
    from importlib.util import find_spec

    # numba needs the Visual C++ runtime, which neither it nor Windows nor every Python brings. Qt's wheels do.
    if (_qt := find_spec("shiboken6")) and _qt.submodule_search_locations:
        os.add_dll_directory(_qt.submodule_search_locations[0])
