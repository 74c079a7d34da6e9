"""Our figures beside those of the post that the method comes from, which looked inside another network."""

from collections.abc import Iterator

from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import (
    cell,
    extent,
    listed,
    lit_means,
    main_layer,
    names_of,
    ranked_pairs,
    side,
    with_spread,
)
from nakmuay.brain.events import SHOVE, STANCE, TECHNIQUE, label

POST = "Torque and neural visualisation of Muay Thai techniques"
_POST_WIDTH = 512
_SHARED_TOLERANCE = 6

Row = tuple[str, str, str, bool]


def compare(results: Table) -> list[Table]:
    """Only what this run measured. docs/brain.md gives the rule for each verdict."""
    rows = [*_pushes(results), *_techniques(results)]
    return [dict(zip(("measure", "post", "ours", "agrees"), row, strict=True)) for row in rows]


def comparison_sentences(rows: list[Table]) -> list[str]:
    differing = [row["measure"][0].lower() + row["measure"][1:] for row in rows if not row["agrees"]]
    tally = (
        f"This network agrees with the original post on {len(rows) - len(differing)} of {len(rows)} findings."
    )
    return [tally, f"It differs on: {'; '.join(differing)}."] if differing else [tally]


def _lit_row(measure: str, post: tuple[int, int], layer: Table, names: list[str], moment: str) -> Row:
    """Layers differ in width, so shares are compared."""
    theirs = [100 * count / _POST_WIDTH for count in post]
    ours = [100 * count / layer["width"] for count in lit_means(layer, names, moment)]
    within = theirs[0] <= sum(ours) / len(ours) <= theirs[1]
    return measure, f"{extent(theirs)} % of the layer", f"{extent(ours)} %", within


def _near(ours: float | None, theirs: float) -> bool:
    return ours is not None and theirs / 1.5 <= ours <= 1.5 * theirs


def _pushes(results: Table) -> Iterator[Row]:
    layer, names, down = main_layer(results), names_of(results, SHOVE), results["knockdown"]
    quiet = layer["lit"][names_of(results, STANCE)[0]]["peak"]["max"]
    yield "Neurons lit in the stance", "0", str(quiet), quiet == 0
    yield _lit_row("Neurons lit 0.16 s into a shove", (98, 146), layer, names, "early")
    trials = len(names) * results["takes"]
    falls, alarms = (sum(results["segments"][n][key] for n in names) for key in ("falls", "survive_takes"))
    yield "Falls from a shove", "0 of 4", f"{falls} of {trials}", falls == 0
    yield "Survive mode after a shove", "4 of 4", f"{alarms} of {trials}", alarms >= 0.9 * trials

    _, behind, left, right = names
    pairs = ranked_pairs(layer["shared"], names)
    for word, ours, theirs in (("most", pairs[0], (behind, left)), ("least", pairs[-1], (left, right))):
        said = [listed(map(side, pair)) for pair in (theirs, ours)]
        tied = cell(layer["shared"], *ours) == cell(layer["shared"], *theirs)
        yield f"The {word} alike shoves", said[0], said[0] if tied else said[1], tied

    halves, floor = down["forecast_halves_seconds"], down["floor_seconds"]
    ours = with_spread(halves, unit=" ms", scale=1000)
    yield "When a knockdown halves the forecast", "40 ms", ours, _near(halves["mean"], 0.04)
    yield "When he hits the floor", "1.94 s", with_spread(floor, ".2f", " s"), _near(floor["mean"], 1.94)
    both = [pair for pair in zip(halves["takes"], floor["takes"], strict=True) if pair[1] is not None]
    if both:
        warned = sum(halved is not None and halved < landed for halved, landed in both)
        yield "The forecast halves before he lands", "1 of 1", f"{warned} of {len(both)}", warned == len(both)


def _techniques(results: Table) -> Iterator[Row]:
    if not (names := names_of(results, TECHNIQUE)):
        return
    layer = main_layer(results)
    yield _lit_row("Neurons lit on a press’s first tick", (108, 140), layer, names, "first_tick")
    yield _lit_row("Neurons lit at a technique’s peak", (179, 232), layer, names, "peak")
    for *pair, theirs in (("cross", "rear_hook", 28), ("jab", "cross", 23), ("jab", "left_high_kick", 2)):
        if set(pair) <= set(names):
            ours, top = cell(layer["shared"], *pair), layer["shared"]["top"]
            close = abs(ours - theirs) <= _SHARED_TOLERANCE
            yield (
                f"Neurons shared by {listed(map(label, pair))}",
                f"{theirs} of 40",
                f"{ours:.0f} of {top}",
                close,
            )
    if len(names) > 1:
        core = len(layer["core"]["neurons"])
        yield "The size of the core", "11", str(core), _near(core, 11)

    for measure, post, families, places, joints in (
        ("Punches whose top two joints are the hips", "all", ("punch",), 2, ("hip",)),
        ("Knees and kicks led by an ankle or toes", "most", ("knee", "kick"), 1, ("ankle", "toes")),
    ):
        if among := names_of(results, TECHNIQUE, *families):
            hardest = (results["segments"][name]["hardest_joints"][:places] for name in among)
            count = sum(all(joint["joint"].endswith(joints) for joint in top) for top in hardest)
            agrees = count == len(among) if post == "all" else count > len(among) / 2
            yield measure, post, f"{count} of {len(among)}", agrees
