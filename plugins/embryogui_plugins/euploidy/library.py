"""The project's models."""

from __future__ import annotations

from embryogui.analysis.contract import Library
from embryogui.analysis.shelf import Numbered, Packed, Shelf
from embryogui.errors import InputError
from embryogui_plugins.euploidy.method.model import Model, default_model, parse_model

MODELS, CURRENT = "euploidy.models", "euploidy.current"


def models(library: Library) -> dict[str, Model]:
    """By title, without their studies."""
    own = (Model.model_validate(document.summary) for document in library.documents(MODELS))
    return {model.title: model for model in (default_model().replace(study=None), *own)}


def with_study(library: Library, title: str) -> Model:
    found = (document for document in library.documents(MODELS) if document.key == title)
    return next((parse_model(document.read(), title) for document in found), default_model())


def current(library: Library) -> str:
    """The title of the model that a case uses unless it has chosen one."""
    return next(
        (str(document.summary["title"]) for document in library.documents(CURRENT)), default_model().title
    )


def make_current(library: Library, title: str) -> None:
    library.put(CURRENT, "model in use", title.encode(), {"title": title})


def shelf(library: Library) -> Shelf:
    return Shelf(library, MODELS, reserved=[default_model().title])


def next_version(library: Library, name: str) -> int:
    """The version of a model that is newly made under this name."""
    return 1 + max((model.version for model in models(library).values() if model.name == name), default=0)


def versions(model: Model) -> Numbered:
    def packed(number: int) -> Packed:
        version = model.replace(version=model.version + number - 1)
        summary = version.replace(study=None).model_dump(mode="json")
        return Packed(version.title, version.model_dump_json().encode(), summary)

    return packed


def remove(library: Library, title: str) -> None:
    if title in (current(library), default_model().title):
        raise InputError("The default model and the one in use cannot be removed.")
    library.delete(MODELS, title)
