"""A glTF 2.0 document with one buffer, and its binary container."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

_GENERATOR = "nakmuay export"
VERTICES, INDICES = 34962, 34963

_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


class Document:
    def __init__(self) -> None:
        self.tables: dict[str, list[Any]] = defaultdict(list)
        self._buffer = bytearray()

    def add(self, table: str, **fields: Any) -> int:
        """Append an entry, less its empty fields, and return its index."""
        self.tables[table].append(
            {key: value for key, value in fields.items() if value not in (None, [], {})}
        )
        return len(self.tables[table]) - 1

    def accessor(self, values: NDArray[Any], target: int | None = None, **fields: Any) -> int:
        """Store one element a row. Floats of any precision become 32 bits."""
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        view = self.add(
            "bufferViews", buffer=0, byteOffset=len(self._buffer), byteLength=values.nbytes, target=target
        )
        self._buffer += _padded(values.astype(values.dtype.newbyteorder("<")).tobytes(), b"\0")
        rows = values.reshape(len(values), -1)
        return self.add(
            "accessors",
            bufferView=view,
            componentType=_COMPONENTS[values.dtype.name],
            type=_TYPES[values.shape[1:]],
            count=len(values),
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
            **fields,
        )

    def encode(self) -> bytes:
        """As a .glb, which opens on the first scene."""
        table = {"asset": {"version": "2.0", "generator": _GENERATOR}, "scene": 0, **self.tables}
        table["buffers"] = [{"byteLength": len(self._buffer)}]
        text = _padded(json.dumps(table, separators=(",", ":"), allow_nan=False).encode(), b" ")
        chunks = b"".join(
            struct.pack("<I4s", len(content), kind) + content
            for kind, content in ((b"JSON", text), (b"BIN\0", self._buffer))
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _padded(content: bytes, filler: bytes) -> bytes:
    return content + filler * (-len(content) % 4)
