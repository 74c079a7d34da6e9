"""What happens to him in each registered environment."""

from collections.abc import Mapping
from typing import Any

from nakmuay import schema
from nakmuay.errors import InputError, require_choice
from nakmuay.policy.policy import Policy
from nakmuay.task.config import TaskConfig

LESSONS: dict[str, dict[str, Any]] = {
    "stance": {},
    "techniques": {
        "technique_share": 1.0,
        "shove_newtons": (50.0, 250.0),
        "shove_every_seconds": (3.0, 7.0),
        "midway_share": 0.3,
    },
    "getup": {
        "rise_share": 1.0,
        "complete_scene": True,
        "shove_newtons": (0.0, 120.0),
        "shove_every_seconds": (2.0, 5.0),
        "moving_shove_share": 1.0,
    },
}


def task_for(lesson: str, changes: TaskConfig | Mapping[str, Any] | None, policy: Policy) -> TaskConfig:
    """The lesson's task with some fields changed, or a whole task in its place."""
    standard = LESSONS[require_choice("lesson", lesson, LESSONS)]
    if isinstance(changes, TaskConfig):
        task = changes
    elif changes is None or isinstance(changes, Mapping):
        task = schema.build(TaskConfig, {**standard, **(changes or {})}, "task")
    else:
        raise InputError(f"task must be a dict of a recipe's [task] fields, not {changes!r}.")
    if task.technique_share and not policy.buttons:
        raise InputError("This task throws techniques, but the policy has no buttons. Choose one that has.")
    if task.rise_share and not policy.rising:
        raise InputError(
            "This task is to get up, but the policy has no motion for that. Choose one that has."
        )
    return task
