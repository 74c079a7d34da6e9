"""The results as sentences. Every claim is computed, so that none outlives the policy it was true of."""

from collections import Counter
from collections.abc import Iterator

from scipy.stats import fisher_exact

from nakmuay.brain.analysis.signals import Table
from nakmuay.brain.analysis.words import (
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
    with_spread,
)
from nakmuay.brain.events import SHOVE, STANCE, TECHNIQUE, label
from nakmuay.brain.muscles import muscle_label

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
    warning = "never halves"
    if halves["mean"] is not None:
        warning = f"halves after {with_spread(halves, unit=' ms', scale=1000)}"
    landing = "does not reach the floor while he is watched"
    if floor["mean"] is not None:
        landing = f"hits the floor after {with_spread(floor, '.2f', ' s')}"
    yield f"Knocked down by {down['newtons']:.0f} N, his forecast {warning}, and his head or trunk {landing}."
    weaker = listed(f"{newtons:.0f} N" for newtons in down["tries_n"][:-1])
    raised = f" Weaker pushes ({weaker}) left him standing at least once." if down["tries_n"][:-1] else ""
    yield f"He falls in {down['falls']} of {counted(takes, 'take')}.{raised}"
    shoves = [results["segments"][name] for name in names_of(results, SHOVE)]
    halved = sum(when is not None for shove in shoves for when in shove["forecast_halves_seconds"]["takes"])
    yield (
        f"For comparison, the forecast halves in {halved} of the {len(shoves) * takes} ordinary shoves, of "
        f"which {sum(shove['falls'] for shove in shoves)} end in a fall."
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
        (listed(map(label, pair)), f"cosine {cell(grid, *pair):.2f}, sharing {cell(shared, *pair):.0f}")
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
            f"The core, in the top {core['top']} of at least {percent(core['share'])} of the techniques, is "
            f"{counted(len(core['neurons']), 'neuron')} ({extent(core['count']['takes'])} in single takes)."
        )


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

    yield f"Across {counted(len(names), 'technique')}, the hardest-working joint is {leaders(names)}."
    for title, families in (("punches", ("punch",)), ("knees and kicks", ("knee", "kick"))):
        if 1 < len(among := names_of(results, TECHNIQUE, *families)) < len(names):
            yield f"Among the {len(among)} {title} it is {leaders(among)}."
    name = max(names, key=lambda name: results["segments"][name]["hardest_joints"][0]["share"]["mean"])
    joint = results["segments"][name]["hardest_joints"][0]
    whose = "a servo’s" if results["muscles"] else "its"
    yield (
        f"The heaviest demand is the {label(name)}’s, on the {joint['joint']}: "
        f"{percent(joint['share']['mean'])} of {whose} maximum over a second, or {joint['nm']:.0f} N·m."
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
    names = results["similarity"]["names"]
    shares = (
        f"{percent(sum(lit_means(layer, names, 'peak')) / len(names), layer['width'])} of {layer_label(name)}"
        for name, layer in results["layers"].items()
    )
    yield f"At its peak, the average move lights {listed(shares)}."


def _silencing(results: Table) -> Iterator[str]:
    if not (study := results.get("silencing")):
        return
    pooled, width = study["pooled"], main_layer(results)["width"]
    baseline, floor = pooled["baseline"], pooled["floor"]
    move = "technique" if names_of(results, TECHNIQUE) else "shove"
    success = "avoids both a miss and a fall" if baseline["strikes"] else "stays up"

    def rate(score: Table) -> str:
        return percent(score["successes"], score["trials"])

    # Holding a whole layer is the floor, whichever neurons were meant.
    steps = [(index, count) for index, count in enumerate(study["counts"]) if count < width]
    if steps:
        index, count = steps[-1]
        yield (
            f"With a {move}’s top {count} neurons held at rest, he {success} in {rate(pooled['own'][index])} "
            f"of trials, against {rate(pooled['random'][index])} with {count} random neurons held, "
            f"{rate(baseline)} with none and {rate(floor)} with all {width}."
        )
    yield (
        f"With the whole layer held, which leaves the reference motion and a fixed correction, "
        f"{_outcome(floor)}. With the network free, {_outcome(baseline)}. The difference is what it adds."
    )
    for index, count in steps:
        own = pooled["own"][index]
        verdicts = (
            f"{_verdict(own, pooled[key][index])} {control} ({rate(pooled[key][index])})"
            for key, control in (("random", "as many random ones"), ("other", f"another {move}’s"))
            if pooled[key][index]["trials"]
        )
        yield f"Without its own top {count} a {move} succeeds in {rate(own)} of trials: {listed(verdicts)}."


def _outcome(score: Table) -> str:
    falls = f"falls in {score['falls']} of {score['trials']} trials"
    if not score["strikes"]:
        return f"he {falls}"
    return (
        f"he hits with {score['hits']} of {score['strikes']} strikes (median miss {score['miss_cm']:.1f} cm, "
        f"at {score['speed_m_s']:.1f} m/s) and {falls}"
    )


def _verdict(own: Table, control: Table) -> str:
    table = [[score["successes"], score["trials"] - score["successes"]] for score in (own, control)]
    if fisher_exact(table).pvalue >= SIGNIFICANT_P:  # pyright: ignore[reportAttributeAccessIssue]
        return "not clearly different from losing"
    worse = own["successes"] / own["trials"] < control["successes"] / control["trials"]
    return f"clearly {'worse' if worse else 'better'} than losing"
