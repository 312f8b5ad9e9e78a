"""The Qt window, the widgets that it shares with plugins' panels, and the drawing of figures."""
