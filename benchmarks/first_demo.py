"""Opens the demo in the window. Prints, as JSON, the time until its analyses are done and the longest stall.

Run it twice after installing, with a display or under ``xvfb-run``, to compare the first demo with the second.
"""

import json
import time
from itertools import pairwise

BEGUN = time.perf_counter()


def main():
    from PySide6.QtCore import Qt, QTimer

    from embryogui.shell.turns import are_waiting
    from embryogui.window.start import Window, make_application

    application, window, ticks = make_application(), Window(), []

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 1:
            window.opener.demo()
        elif not window.runner.jobs.active and not are_waiting():
            application.exit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    window.show()
    application.processEvents()
    timer.start()
    application.exec()
    if not window.page or window.notice.isVisible():
        raise SystemExit(f"The demo failed: {window.notice.text()}")
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    times = {"seconds": ticks[-1] - BEGUN, "processor seconds": time.process_time(), "longest stall": stall}
    print(json.dumps({name: round(value, 2) for name, value in times.items()}))
    window.close()


if __name__ == "__main__":
    main()
