"""The project's models. A saved version never changes."""

from __future__ import annotations

from embryogui.analysis.contract import Library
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


def save(library: Library, model: Model) -> Model:
    """Under the next free version of its name."""
    known = models(library).values()
    model = model.replace(
        version=max([model.version, *(m.version + 1 for m in known if m.name == model.name)])
    )
    summary = model.replace(study=None).model_dump(mode="json")
    library.put(MODELS, model.title, model.model_dump_json().encode(), summary)
    return model


def remove(library: Library, title: str) -> None:
    if title in (current(library), default_model().title):
        raise InputError("The default model and the one in use cannot be removed.")
    library.delete(MODELS, title)
