"""The results as sentences. Every claim is computed, so that none outlives the policy it was true of."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from scipy.stats import fisher_exact

from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import (
    average_peak,
    cell,
    counted,
    extent,
    layer_label,
    listed,
    lit_means,
    main_layer,
    names_of,
    percent,
    ranked_pairs,
    side,
    times,
    with_spread,
)
from nakmuay.brain.events import SHOVE, STANCE, TECHNIQUE, label
from nakmuay.brain.names import muscle_label

SIGNIFICANT_P = 0.01
"""Stricter than usual, since several counts are each compared with two controls."""


def summarise(results: Table) -> dict[str, list[str]]:
    """Topic -> its sentences. The first of each can stand alone, as the topic's headline."""
    topics = {
        "stance": _stance, "shoves": _shoves, "knockdown": _knockdown, "press": _press,
        "fingerprints": _fingerprints, "force": _force, "muscles": _muscles,
        "layers": _layers, "silencing": _silencing,
    }  # fmt: skip
    return {topic: sentences for topic, write in topics.items() if (sentences := list(write(results)))}


def _stance(results: Table) -> Iterator[str]:
    (name,), layer = names_of(results, STANCE), main_layer(results)
    stance, peak = results["segments"][name], layer["lit"][name]["peak"]["max"]
    lit = f"at most {peak} of the {layer['width']} neurons light at once" if peak else "no neuron ever lights"
    yield f"In the quiet stance, {lit}."
    joints = (f"{joint['joint']} ({percent(joint['share']['mean'])})" for joint in stance["hardest_joints"])
    yield f"Standing leans hardest on the {listed(joints)}."
    if stance["falls"]:
        yield (
            f"He fell unprovoked in {stance['falls']} of {counted(results['takes'], 'take')}, so the resting "
            "levels, and every response measured from them, are unreliable."
        )


def _shoves(results: Table) -> Iterator[str]:
    names, layer = names_of(results, SHOVE), main_layer(results)
    segments, shared = [results["segments"][name] for name in names], layer["shared"]
    trials, falls = len(names) * results["takes"], sum(segment["falls"] for segment in segments)
    yield (
        f"A {segments[0]['newtons']:.0f} N shove lights {extent(lit_means(layer, names, 'early'))} of "
        f"{layer['width']} neurons at 0.16 s, depending on its side, and he stays up in {trials - falls} of "
        f"{trials} shoves."
    )
    yield (
        f"The peak is {extent(lit_means(layer, names, 'peak'))} neurons. Survive mode came on in "
        f"{sum(segment['survive_takes'] for segment in segments)} of the {trials}, and a shove takes "
        f"{extent(segment['joints_at_limit']['mean'] for segment in segments)} joints to 95 % or more."
    )
    most, *_, least = ranked_pairs(shared, names)
    alike, unlike = (listed(map(side, pair)) for pair in (most, least))
    yield (
        f"Of their top {shared['top']} neurons, the shoves from {alike} share the most "
        f"({cell(shared, *most):.0f}), and {unlike} the fewest ({cell(shared, *least):.0f}); "
        f"chance would give {shared['by_chance']:.0f}."
    )


def _knockdown(results: Table) -> Iterator[str]:
    down, takes = results["knockdown"], results["takes"]
    halves, floor = down["forecast_halves_seconds"], down["floor_seconds"]
    if not down["falls"]:
        yield f"No push up to {down['newtons']:.0f} N knocked him down."
        return

    def when(figure: Table, *style: Any) -> str:
        some = f" in {times(figure)} of {takes} takes" if times(figure) < takes else ""
        return f"after {with_spread(figure, *style)}{some}"

    warning = f"halves {when(halves, '.0f', ' ms', 1000)}" if times(halves) else "never halves"
    landing = "does not reach the floor while he is watched"
    if times(floor):
        landing = f"hits the floor {when(floor, '.2f', ' s')}"
    yield f"Knocked down by {down['newtons']:.0f} N, his forecast {warning}, and his head or trunk {landing}."
    weaker = listed(f"{newtons:.0f} N" for newtons in down["tries_n"][:-1])
    raised = f" Weaker pushes ({weaker}) left him standing at least once." if down["tries_n"][:-1] else ""
    yield f"He falls in {down['falls']} of {counted(takes, 'take')}.{raised}"
    shoves = [results["segments"][name] for name in names_of(results, SHOVE)]
    halved = sum(times(shove["forecast_halves_seconds"]) for shove in shoves)
    yield (
        f"For comparison, the forecast halves in {halved} of the {len(shoves) * takes} ordinary shoves, and "
        f"he falls in {sum(shove['falls'] for shove in shoves)} of them."
    )


def _press(results: Table) -> Iterator[str]:
    if not (names := names_of(results, TECHNIQUE)):
        return
    layer, segments = main_layer(results), [results["segments"][name] for name in names]
    yield (
        f"A press lights {extent(lit_means(layer, names, 'first_tick'))} of {layer['width']} neurons on its "
        f"first tick, before the body has moved, and {extent(lit_means(layer, names, 'peak'))} at the peak."
    )
    changed = extent(segment["inputs_changed_at_event"]["mean"] for segment in segments)
    yield (
        f"On the first tick, {changed} of the "
        f"{results['inputs']} inputs differ from the unpressed stance: the button, and with it the "
        "technique’s clock, its target and the coming reference motion."
    )
    for key, outcome in (("survive_takes", "Survive mode came on"), ("falls", "He fell")):
        cases = [f"{label(s['name'])} ({s[key]} of {results['takes']})" for s in segments if s[key]]
        yield f"{outcome} in {listed(cases) if cases else 'none of the techniques'}."


def _fingerprints(results: Table) -> Iterator[str]:
    layer, techniques = main_layer(results), names_of(results, TECHNIQUE)
    grid, shared, core = layer["similarity"], layer["shared"], layer["core"]
    pairs = ranked_pairs(grid, techniques if len(techniques) > 2 else grid["names"])
    (most, alike), (least, unlike) = (
        (listed(map(label, pair)), f"cosine {cell(grid, *pair):z.2f}, sharing {cell(shared, *pair):.0f}")
        for pair in (pairs[0], pairs[-1])
    )
    yield (
        f"The closest {'techniques' if len(techniques) > 2 else 'fingerprints'} are {most} ({alike} of their "
        f"top {shared['top']} neurons); the furthest apart are {least} ({unlike})."
    )
    shoves = names_of(results, SHOVE)
    means = [f"{mean_cosine(grid, shoves, shoves):.2f} among the shoves"]
    for family in dict.fromkeys(results["segments"][name]["family"] for name in techniques):
        if len(kin := names_of(results, TECHNIQUE, family)) > 1:
            means.append(f"{mean_cosine(grid, kin, kin):.2f} within the {family} family")
    if techniques:
        means.append(f"{mean_cosine(grid, shoves, techniques):.2f} between a shove and a technique")
    yield f"The mean cosine is {listed(means)}."
    if len(techniques) > 1:
        yield (
            f"The core is the neurons that are in the top {core['top']} of at least {percent(core['share'])} "
            "of the techniques: "
            f"{counted(len(core['neurons']), 'neuron')} ({extent(core['count']['takes'])} in single takes)."
        )
    counts: dict[str, list[float]] = {}
    for pair in ranked_pairs(grid, grid["names"]):
        counts.setdefault("positive" if cell(grid, *pair) >= 0 else "negative", []).append(
            cell(shared, *pair)
        )
    spans = (f"{extent(among)} where the cosine is {sign}" for sign, among in counts.items())
    yield f"Of their top {shared['top']} neurons, two moves share {listed(spans)}."


def mean_cosine(grid: Table, firsts: list[str], seconds: list[str]) -> float:
    cosines = [cell(grid, first, second) for first in firsts for second in seconds if first != second]
    return sum(cosines) / len(cosines)


def _force(results: Table) -> Iterator[str]:
    if not (names := names_of(results, TECHNIQUE)):
        return

    def leaders(among: list[str]) -> str:
        joints = (results["segments"][name]["hardest_joints"][0]["joint"] for name in among)
        tally = Counter(joint.removeprefix("left ").removeprefix("right ") for joint in joints)
        return listed(f"the {joint} in {count}" for joint, count in tally.most_common())

    if len(names) > 1:
        yield f"Across {len(names)} techniques, the hardest-working joint is {leaders(names)}."
    for title, families in (("punches", ("punch",)), ("knees and kicks", ("knee", "kick"))):
        if 1 < len(among := names_of(results, TECHNIQUE, *families)) < len(names):
            yield f"Among the {len(among)} {title} it is {leaders(among)}."
    name = max(names, key=lambda name: results["segments"][name]["hardest_joints"][0]["share"]["mean"])
    joint = results["segments"][name]["hardest_joints"][0]
    whose = "a servo’s" if results["muscles"] else "its"
    yield (
        f"The heaviest demand is the {label(name)}’s, on the {joint['joint']}: "
        f"{percent(joint['share']['mean'])} of {whose} maximum over a second, with a mean torque of "
        f"{joint['nm']:.0f} N·m."
    )


def _muscles(results: Table) -> Iterator[str]:
    if not (count := len(results["muscles"])):
        return
    stance = results["segments"][names_of(results, STANCE)[0]]
    most = (
        f"{muscle_label(muscle['muscle'])} ({percent(muscle['activation']['mean'])})"
        for muscle in stance["hardest_muscles"]
    )
    yield (
        f"In the stance his {count} muscles average {percent(sum(stance['muscle_mean_activation']), count)} "
        f"activation, led by {listed(most)}."
    )
    for kind in (SHOVE, TECHNIQUE):
        if names := names_of(results, kind):
            counts = extent(results["segments"][name]["muscles_at_limit"]["mean"] for name in names)
            yield f"A {kind} takes {counts} of them to 95 % or more."


def _layers(results: Table) -> Iterator[str]:
    shares = (f"{average_peak(layer)} of {layer_label(name)}" for name, layer in results["layers"].items())
    yield f"At its peak, the average move lights {listed(shares)}."


def _silencing(results: Table) -> Iterator[str]:
    if not (study := results.get("silencing")):
        return
    pooled, width = study["pooled"], main_layer(results)["width"]
    baseline, floor = pooled["baseline"], pooled["floor"]
    move = "technique" if names_of(results, TECHNIQUE) else "shove"
    controls = {"other": f"another {move}’s", "random": "as many random ones"}
    controls = {key: title for key, title in controls.items() if pooled[key][0]["trials"]}
    # Holding a whole layer is the floor, whichever neurons were meant.
    counts = [count for count in study["counts"] if count < width]

    def rates(*scores: Table) -> str:
        return listed(percent(score["successes"], score["trials"]) for score in scores)

    if counts:
        # Top neurons disturb the layer more than random ones do, so another move's are the fairer control.
        key, title = next(iter(controls.items()))
        own, control = pooled["own"][: len(counts)], pooled[key][: len(counts)]
        clear = [str(count) for count, *pair in zip(counts, own, control, strict=True) if _differ(*pair)]
        verdict = (
            f"clear {'only ' * (len(clear) < len(counts))}at {listed(clear)}" if clear else "never clear"
        )
        yield (
            f"With no neuron held at rest, {rates(baseline)} of trials succeed. That becomes {rates(*own)} "
            f"with a {move}’s own top {listed(map(str, counts))} held, against {rates(*control)} "
            f"with {title}. The difference between the two is {verdict}."
        )
    yield (
        f"With the whole layer held, which leaves the reference motion and a fixed correction, "
        f"{_outcome(floor)}. With none held, {_outcome(baseline)}."
    )
    for index, count in enumerate(counts):
        own = pooled["own"][index]
        verdicts = (
            f"{_verdict(own, pooled[key][index])} {title} ({rates(pooled[key][index])})"
            for key, title in controls.items()
        )
        yield f"Without a {move}’s own top {count}, {rates(own)} of trials succeed: {listed(verdicts)}."


def _outcome(score: Table) -> str:
    falls = f"falls in {score['falls']} of {score['trials']} trials"
    if not score["strikes"]:
        return f"he {falls}"
    return (
        f"he hits with {score['hits']} of {score['strikes']} strikes (median miss {score['miss_cm']:.1f} cm, "
        f"at {score['speed_m_s']:.1f} m/s) and {falls}"
    )


def _differ(*scores: Table) -> bool:
    table = [[score["successes"], score["trials"] - score["successes"]] for score in scores]
    return fisher_exact(table).pvalue < SIGNIFICANT_P  # pyright: ignore[reportAttributeAccessIssue]


def _verdict(own: Table, control: Table) -> str:
    if not _differ(own, control):
        return "not clearly different from losing"
    worse = own["successes"] / own["trials"] < control["successes"] / control["trials"]
    return f"clearly {'worse' if worse else 'better'} than losing"
