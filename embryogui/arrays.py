"""``Array``: a numpy array as a field of a stored value."""

from __future__ import annotations

import base64
import io
from typing import Annotated, Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator


def _load(value: Any) -> NDArray[Any]:
    if isinstance(value, str):
        value = np.load(io.BytesIO(isal_zlib.decompress(base64.b64decode(value))), allow_pickle=False)
    return np.asarray(value)


def _dump(array: NDArray[Any]) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(isal_zlib.compress(buffer.getvalue(), 1)).decode()


Array = Annotated[NDArray[Any], PlainValidator(_load), PlainSerializer(_dump, when_used="json")]
