"""When he changes from one kind of clip to another, and the mode that he then reports.

This table is the whole rule. The page is given it as data.
"""

from dataclasses import dataclass

MODES = ("stance", "technique", "walk", "survive", "down", "rising")
STANCE_MODE, TECHNIQUE_MODE, WALK_MODE, SURVIVE_MODE, DOWN_MODE, RISING_MODE = range(len(MODES))

FACTS = {
    "ended": "The clip has just reached its end.",
    "down": "His pelvis has been too low, and he has not got up since.",
    "surviving": "He is off balance, or was a moment ago.",
    "alarmed": "Surviving has just begun.",
    "staggered": "He is surviving, and has learnt to give up a technique then, so that he can step.",
    "calmed": "Surviving has just ended.",
    "finished": "A technique has just ended.",
    "stopped": "A foot has just landed, and no more steps are planned.",
    "pausing": "He stopped a moment ago.",
    "pressed": "A press is waiting, and its target is in range.",
    "closing": "A press is waiting, and he has to step or turn to its target.",
    "ready": "The technique has done its work and he is poised, so the waiting one may cut it short.",
    "footed": "He is stepping slowly enough, and is on the right foot, for the waiting technique.",
    "rested": "He has lain still for a moment, and has been told to get up.",
    "strayed": "He is too far from the pose that he is rising through to go on.",
    "steered": "The stick or the turn asks him to move. A waiting press overrules both.",
    "unsettled": "He has just calmed or ended a clip, and his feet or his facing are out of the stance.",
}


@dataclass(frozen=True)
class Transition:
    source: str
    to: str
    """This and `source` are kinds of clip: stance, footwork, technique or rising."""
    when: tuple[str, ...]
    """The facts that must all hold."""
    unless: tuple[str, ...] = ()
    """The facts of which none may hold."""
    mode: str | None = None
    """What steps are reported as. The other kinds are reported by their own names. Unless he is rising,
    `down` and `survive` take the place of any mode while those facts hold."""


# They are tried in this order after every tick, and one may follow another within the same tick.
TRANSITIONS = (
    Transition("technique", "stance", when=("ended",)),
    Transition("technique", "stance", when=("down",)),
    Transition("technique", "stance", when=("staggered",)),
    Transition("technique", "technique", when=("pressed", "ready")),
    Transition("technique", "footwork", when=("closing", "ready"), unless=("surviving",), mode="technique"),
    Transition("footwork", "technique", when=("pressed", "footed"), unless=("surviving",)),
    Transition("footwork", "stance", when=("stopped",)),
    Transition("footwork", "stance", when=("alarmed",)),
    Transition("stance", "stance", when=("alarmed",)),
    Transition("stance", "technique", when=("pressed",), unless=("surviving", "unsettled")),
    Transition("stance", "footwork", when=("closing",), unless=("surviving",), mode="technique"),
    Transition("stance", "footwork", when=("steered",), unless=("surviving", "pausing"), mode="walk"),
    Transition(
        "stance", "footwork", when=("unsettled", "finished"), unless=("surviving", "calmed"), mode="technique"
    ),
    Transition("stance", "footwork", when=("unsettled",), unless=("surviving",), mode="survive"),
    Transition("rising", "stance", when=("ended",)),
    Transition("rising", "stance", when=("strayed",)),
    Transition("stance", "rising", when=("rested",)),
)
