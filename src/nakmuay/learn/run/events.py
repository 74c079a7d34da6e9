"""Appends to a TensorBoard event file.

tensorboardX's own writer works in a thread, which dies on a full disk and leaves the run waiting for ever.
"""

import struct
import time
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event, SessionLog  # pyright: ignore[reportAttributeAccessIssue]
from tensorboardX.record_writer import masked_crc32c
from tensorboardX.summary import scalar

from nakmuay.errors import InputError


class EventLog:
    def __init__(self, folder: Path, resumed_at_step: int) -> None:
        # TensorBoard reads the files in the order of their names.
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        # The start of a session hides what a killed run logged after its last checkpoint.
        self._waiting = [
            Event(file_version="brain.Event:2"),
            Event(step=resumed_at_step + 1, session_log=SessionLog(status=SessionLog.START)),
        ]

    def add(self, step: int, figures: dict[str, float]) -> None:
        event = Event(step=step)
        for name, value in figures.items():
            event.summary.MergeFrom(scalar(name, value))
        events, self._waiting = [*self._waiting, event], []
        try:
            with self._path.open("ab") as file:
                file.write(b"".join(map(_record, events)))
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from error


def _record(event: Event) -> bytes:
    event.wall_time = time.time()
    body = event.SerializeToString()
    parts = (struct.pack("<Q", len(body)), body)
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)
