"""The Qt toolkit that the window shares with plugins' panels, and the drawing of figures."""
