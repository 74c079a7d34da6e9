"""The report of a released recording. Its sentences, captions, tables and charts must agree, as printed."""

import html
import itertools
import json
import re
from collections import Counter

import numpy as np
import pytest

from nakmuay.brain.analysis import silence
from nakmuay.brain.analysis.analyse import analyse
from nakmuay.brain.recording import load_recording
from nakmuay.brain.report import charts, document, replay, style
from nakmuay.brain.report.folder import with_findings
from nakmuay.control.strike import StrikeResult
from support.reports import RELEASED_RECORDING

SHOVES = ["shove front", "shove behind", "shove left", "shove right"]
TECHNIQUES = ["jab", "cross", "teep"]
SUCCESS_CHANCES = {"baseline": 0.97, "own": 0.3, "other": 0.6, "random": 0.85, "floor": 0.1}


def made_up_study(width):
    """Hits and falls are drawn apart, so that no rate of successes is also a rate of hits."""
    random, study, outcomes = np.random.default_rng(0), silence.Study("full", 30, 10), []
    for move in range(3):
        for throw in silence.plan_throws(study, [np.arange(width)] * 3, width, move, 0):
            hit, stood = random.random(2) < SUCCESS_CHANCES[throw.condition] ** 0.5
            strike = StrikeResult("", bool(hit), random.uniform(0, 0.2), random.uniform(3, 8), 5, 0)
            outcomes.append(silence.Outcome(throw, not stood, strike))
    return silence.tabulate(outcomes, TECHNIQUES, width, study)


def plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def numbers(text):
    return [float(number) for number in re.findall(r"(?<![\w.])-?\d*\.?\d+", text)]


class Report:
    """What a reader sees."""

    def __init__(self, recording, results):
        with style.chart_style(()):
            self.figures = charts.chart_figures(recording, results)
        self.markup = document.report_html(recording, results, dict.fromkeys(self.figures, b""))
        self.text = plain(self.markup[self.markup.index("<article>") : self.markup.index("</article>")])

    def said(self, pattern):
        """The numbers in the groups of `pattern`."""
        return numbers(" ".join(re.search(pattern, self.text).groups()))

    def table(self, name):
        """Row -> column -> text."""
        markup = re.search(f'(?s)<table id="{name}-table".*?</table>', self.markup)[0]
        rows = [re.findall(r"(?s)<t[hd]\b[^>]*>(.*?)</t[hd]>", row) for row in markup.split("<tr>")[1:]]
        header, *body = ([plain(cell) for cell in row] for row in rows)
        return {row[0]: dict(zip(header[1:], row[1:], strict=True)) for row in body}

    def column(self, name, rows, column):
        """Each cell's first number."""
        return [numbers(self.table(name)[row][column])[0] for row in rows]

    def grid(self, name):
        """(row, column) -> the number in a chart's cell."""
        axes = self.figures[name].axes[0]
        sides = (
            [label.get_text() for label in side] for side in (axes.get_yticklabels(), axes.get_xticklabels())
        )
        return dict(
            zip(itertools.product(*sides), (float(text.get_text()) for text in axes.texts), strict=True)
        )


@pytest.fixture(scope="module")
def recording():
    return load_recording(RELEASED_RECORDING)


@pytest.fixture(scope="module")
def results(recording):
    return with_findings(analyse(recording, "actor_2") | {"silencing": made_up_study(96)})


@pytest.fixture(scope="module")
def report(recording, results):
    return Report(recording, results)


def ends(values):
    return sorted({min(values), max(values)})


def test_a_released_recording_opens_whole(recording):
    with np.load(RELEASED_RECORDING) as file:
        segments = json.loads(str(file["about"]))["segments"]
        assert [vars(segment.event) for segment in recording.segments] == segments
        for index, name in (key.split(".") for key in file if key != "about" and "joint_share" not in key):
            segment = recording.segments[int(index)]
            assert np.array_equal((vars(segment) | segment.neurons)[name], file[f"{index}.{name}"])


def test_every_silencing_rate_in_the_text_is_in_the_table_and_on_the_chart(report):
    def rates(*rows):
        return report.column("silencing", rows, "Successes")

    own, other = rates("own top 10", "own top 40"), rates("another’s top 10", "another’s top 40")
    headline = r"(\S+) % of trials succeed\. That becomes (.*?) with a .*? against (.*?) with another"
    assert report.said(headline) == [*rates("none"), *own, *other]
    for count in (10, 40):
        sentence = rf"own top {count}, (\S+) .*?another.*?\((.*?)\).*?random.*?\((.*?)\)"
        assert report.said(sentence) == rates(f"own top {count}", f"another’s top {count}", f"random {count}")

    bars = report.figures["silencing"].axes[0]
    rows = [f"{kind} {count}" for kind in ("own top", "another’s top", "random") for count in (10, 40, 96)]
    assert [float(label.get_text()) for label in bars.texts] == rates(*rows, "none", "all")
    assert [bar.get_height() for bar in bars.patches] == pytest.approx(rates(*rows, "none", "all"), abs=0.5)
    columns = {"Hits, %": "Hits", "Falls, %": "Falls", "Miss, cm": "Miss, cm", "Speed, m/s": "Speed, m/s"}
    for axes in report.figures["silencing"].axes[1:]:
        title = axes.get_title("left")
        drawn = [y for line in axes.lines[:3] for y in line.get_ydata()]
        drawn += [line.get_ydata()[0] for line in axes.lines[3:]]
        tabled = report.column("silencing", [*rows, "none", "all"], columns.pop(title))
        assert drawn == pytest.approx(tabled, abs=0.51 if "%" in title else 0.051)
    assert not columns


def test_the_silencing_counts_add_up(report):
    pooled, moves = report.table("silencing"), report.table("moves")
    for row, words in (("all", "the whole layer held"), ("none", "none held")):
        hits, falls, miss, speed = (numbers(cell) for cell in list(pooled[row].values())[1:])
        said = report.said(rf"With {words},.*?hits with (.*?) trials")
        assert said == [*hits[1:], *miss, *speed, *falls[1:]]
    for row, cells in pooled.items():
        summed = np.sum([numbers(move[row.capitalize()]) for move in moves.values()], axis=0)
        assert summed.tolist() == numbers(cells["Successes"])[1:]
    trials = sum(numbers(cells["Successes"])[2] for cells in pooled.values())
    assert f"The {trials:,.0f} trials begin" in report.text


def test_what_is_said_of_fingerprints_is_in_the_two_grids(report):
    cosines, shared = report.grid("similarity"), report.grid("shared")
    pairs = [pair for pair in cosines if pair[0] != pair[1]]
    red, blue = ([shared[pair] for pair in pairs if sign * cosines[pair] > 0] for sign in (1, -1))
    caption = r"two moves share (\S+) where the cosine is positive and (\S+) where the cosine is negative"
    assert report.said(caption) == [*ends(red), *ends(blue)]
    warm, cold = (style.SIGNED(share) for share in (0.75, 0.25))
    assert "Red to orange is a positive cosine" in report.text and warm[0] > warm[2] and cold[2] > cold[0]

    for words, pick in (("closest techniques are", max), ("furthest apart are", min)):
        pair = pick(itertools.combinations(TECHNIQUES, 2), key=cosines.get)
        said = report.said(rf"{words} {pair[0]} and {pair[1]} \(cosine (\S+), sharing (\d+)")
        assert said == [cosines[pair], shared[pair]]
    for words, among in (
        ("among the shoves", itertools.combinations(SHOVES, 2)),
        ("between a shove", itertools.product(SHOVES, TECHNIQUES)),
    ):
        assert report.said(rf"(\S+) {words}") == pytest.approx(
            [np.mean([*map(cosines.get, among)])], abs=0.01
        )
    sides = report.table("shoves")
    overlaps = {(a, b): numbers(sides[a][b])[0] for a, b in itertools.permutations(sides, 2)}
    assert overlaps == {(a, b): shared[f"shove {a}", f"shove {b}"] for a, b in overlaps}
    assert report.said(r"share the most \((\d+)\).*?the fewest \((\d+)\)")[::-1] == ends(overlaps.values())


def test_counts_of_lit_neurons_and_falls_agree(report):
    def lit(rows, column):
        return report.column("lit", rows, column)

    layer = report.table("layers")["actor layer 2"]
    for pattern, rows, column, summarised in (
        (r"shove lights (\S+) of", SHOVES, "At 0.16 s", "Shove, at 0.16 s"),
        (r"The peak is (\S+) neurons", SHOVES, "Peak", "Shove, peak"),
        (r"A press lights (\S+) of", TECHNIQUES, "First tick", "Press, first tick"),
        (r"and (\S+) at the peak", TECHNIQUES, "Peak", "Press, peak"),
    ):
        assert report.said(pattern) == ends(lit(rows, column)) == numbers(layer[summarised])
    for line in report.figures["lit"].axes[0].lines:
        tabled = lit(report.table("lit"), line.get_label().capitalize())
        assert line.get_xdata() == pytest.approx(tabled, abs=0.5)
    assert report.said(r"(\d+) % of actor layer 2") == numbers(layer["Average peak"])
    assert report.said(r"techniques: (\d+) neuron") == numbers(layer["Core"])
    assert report.said(r"On the first tick, (\S+) of") == ends(lit(TECHNIQUES, "Inputs changed"))
    assert report.said(r"he stays up in (\d+) of") == [8 - sum(lit(SHOVES, "Falls"))]
    assert report.said(r"Survive mode came on in (\d+) of") == [sum(lit(SHOVES, "Survive mode"))]
    assert report.said(r"forecast halves in (\d+) of") == [sum(lit(SHOVES, "Forecast halves"))]
    assert report.said(r"He falls in (\d+) of") == lit(["knockdown"], "Falls")


def test_the_knockdowns_times_are_those_on_its_chart(report):
    halves, floor = (axes.get_title("right") for axes in report.figures["knockdown"].axes)
    assert f"his forecast {halves}" in report.text
    assert report.said(r"hits the floor after (\S+) s") == numbers(floor)


def test_what_is_said_of_joints_is_in_the_table_and_the_grid(report):
    grid, leaders = report.grid("joints"), Counter()
    for technique, cells in report.table("force").items():
        hardest = [re.match(r"(\D+) (\d+)", cell).groups() for cell in cells.values()]
        greatest = sorted(share for (row, _), share in grid.items() if row == technique)[:-4:-1]
        assert [float(share) for _, share in hardest] == [grid[technique, j] for j, _ in hardest] == greatest
        leaders[re.sub("left |right ", "", hardest[0][0])] += 1
    assert all(f"the {joint} in {count}" in report.text for joint, count in leaders.items())
    heaviest = max(numbers(cells["Hardest"]) for cells in report.table("force").values())
    assert report.said(r"heaviest demand.*?: (.*?) N·m") == heaviest
    standing = re.search(r"leans hardest on the (.*?)\. ", report.text)[1]
    for joint, share in re.findall(r"(?:^|, | and )([a-z ]+) \((\d+) %\)", standing):
        assert grid["stance", joint] == float(share)
    limits = report.column("shoves", report.table("shoves"), "Joints at 95 %")
    assert report.said(r"a shove takes (\S+) joints") == ends(limits)


def test_the_tally_against_the_post_is_its_tables(report):
    verdicts = [row["Agree?"] for row in report.table("post").values()]
    assert report.said(r"original post on (\d+) of (\d+)") == [verdicts.count("yes"), len(verdicts)]


def test_without_a_built_page_the_report_says_that_it_has_no_replay(
    recording, results, tmp_path, monkeypatch
):
    monkeypatch.setattr(replay, "BUILT", tmp_path)
    page = document.report_html(recording, results, dict.fromkeys(charts.CHARTS, b""))
    assert "has no replay" in page and "<script" not in page and "#replay" not in page.partition("<body>")[2]
