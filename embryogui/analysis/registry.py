"""Loading plugins, so that one that fails is reported and the rest go on."""

from __future__ import annotations

from functools import cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from embryogui.analysis.hooks import Command, Hooks, Tab
from embryogui.errors import InputError
from embryogui.logs import log_failure

if TYPE_CHECKING:
    from embryogui.analysis.contract import Analysis


class Registry:
    def __init__(self, plugins: dict[str, object] | None = None) -> None:
        """Load the installed plugins, or else the given ones."""
        self._manager = pluggy.PluginManager("embryogui")
        self._manager.add_hookspecs(Hooks)
        self.failures: dict[str, str] = {}
        # pluggy's own loader stops at the first broken plugin.
        points = {point.name: point for point in entry_points(group="embryogui")} if plugins is None else {}
        self._points = points
        for name in plugins or points:
            try:
                self._manager.register(plugins[name] if plugins else points[name].load(), name)
            except Exception as error:
                self._manager.unregister(name=name)
                self.failed(name, error)

    def failed(self, plugin: str, error: Exception) -> None:
        log_failure(error)
        self.failures[plugin] = f"{type(error).__name__}: {error}"

    def version(self, plugin: str) -> str:
        point = self._points.get(plugin)
        return point.dist.version if point and point.dist else ""

    @property
    def names(self) -> list[str]:
        """The plugins that loaded, in the order of their tabs."""
        tabbed = [plugin for plugin, _ in self.tabs]
        return list(dict.fromkeys([*tabbed, *(name for name, _ in self._manager.list_name_plugin())]))

    def call(self, plugin: str, hook: str, **arguments: Any) -> Any:
        """One plugin's answer to a hook; None where it has none or fails. Bad input is no failure."""
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            if implementation.plugin_name == plugin:
                try:
                    return implementation.function(*(arguments[name] for name in implementation.argnames))
                except InputError:
                    raise
                except Exception as error:
                    self.failed(plugin, error)
        return None

    def _collect(self, hook: str) -> list[tuple[str, Any]]:
        plugins = [name for name, _ in self._manager.list_name_plugin()]
        return [(plugin, item) for plugin in plugins for item in self.call(plugin, hook) or ()]

    @cached_property
    def tabs(self) -> list[tuple[str, Tab]]:
        return sorted(self._collect("tabs"), key=lambda pair: pair[1].order)

    @cached_property
    def commands(self) -> list[Command]:
        return [command for _, command in self._collect("commands")]

    @cached_property
    def _analyses(self) -> list[tuple[str, Analysis[Any, Any]]]:
        return sorted(self._collect("analyses"), key=lambda pair: pair[1].order)

    def plugin_of(self, analysis: str) -> str:
        return next(plugin for plugin, each in self._analyses if each.name == analysis)

    @cached_property
    def analyses(self) -> dict[str, Analysis[Any, Any]]:
        """By name, each after those whose findings it reads."""
        waiting = [analysis for _, analysis in self._analyses]
        ordered: dict[str, Analysis[Any, Any]] = {}
        while waiting:
            free = (
                each
                for each in waiting
                if not any(set(each.reads) & set(other.publishes) for other in waiting if other is not each)
            )
            waiting.remove(analysis := next(free, waiting[0]))
            ordered[analysis.name] = analysis
        return ordered
