"""Loading plugins, so that one that fails is reported and the rest go on."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

import pluggy

from embryogui.analysis.hooks import Command, Hooks, Tab
from embryogui.errors import InputError
from embryogui.logs import log_failure

if TYPE_CHECKING:
    from embryogui.analysis.contract import Analysis
    from embryogui.case.grounds import PolicyLine
    from embryogui.case.indications import Indication


def _installed() -> dict[str, EntryPoint]:
    """The entry points by name. Where two packages use one name, neither replaces the other."""
    points: dict[str, EntryPoint] = {}
    for point in sorted(entry_points(group="embryogui"), key=lambda each: not _is_built_in(each)):
        points[f"{point.name} ({point.value})" if point.name in points else point.name] = point
    return points


def _is_built_in(point: EntryPoint) -> bool:
    return point.value.startswith("embryogui_plugins.")


class Registry:
    def __init__(self, plugins: dict[str, object] | None = None) -> None:
        """Load the installed plugins, or else the given ones."""
        self._manager = pluggy.PluginManager("embryogui")
        self._manager.add_hookspecs(Hooks)
        self.failures: dict[str, str] = {}
        self._points = _installed() if plugins is None else {}
        # pluggy's own loader stops at the first broken plugin.
        for name in plugins or self._points:
            try:
                self._manager.register(plugins[name] if plugins else self._points[name].load(), name)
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
        """A plugin gives all of its analyses or none. It cannot take the name of another's, and so replace it."""
        found: dict[str, tuple[str, Analysis[Any, Any]]] = {}
        for plugin, _ in self._manager.list_name_plugin():
            try:
                own = {each.name: (plugin, each) for each in self.call(plugin, "analyses") or ()}
                if taken := sorted(own.keys() & found.keys()):
                    raise ValueError(f"the plugin “{found[taken[0]][0]}” has an analysis “{taken[0]}” too")
            except Exception as error:
                self.failed(plugin, error)
            else:
                found |= own
        return sorted(found.values(), key=lambda pair: pair[1].order)

    @cached_property
    def unloaded(self) -> dict[str, str]:
        """Why each plugin that failed before it could give its analyses did so."""
        giving = {plugin for plugin, _ in self._analyses}
        return {plugin: why for plugin, why in self.failures.items() if plugin not in giving}

    @cached_property
    def consent_classes(self) -> dict[str, str]:
        """The titles of all that a couple is asked about, by name."""
        from embryogui.case.disclosure import CONSENT_CLASSES

        own = (each.consent_classes for each in self.analyses.values())
        return CONSENT_CLASSES | {name: title for classes in own for name, title in classes.items()}

    def policy(self, analyses: Container[str]) -> list[PolicyLine]:
        """The core's lines, and those of the named analyses."""
        from embryogui.case.grounds import CORE_POLICY

        own = (line for name, each in self.analyses.items() if name in analyses for line in each.policy)
        return list(dict.fromkeys([*CORE_POLICY, *own]))

    @cached_property
    def indication_types(self) -> dict[str, type[Indication]]:
        return {kind.kind: kind for each in self.analyses.values() for kind in each.indication_types}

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
                if not any(
                    other.kinds_published.intersection(each.reads) for other in waiting if other is not each
                )
            )
            waiting.remove(analysis := next(free, waiting[0]))
            ordered[analysis.name] = analysis
        return ordered
