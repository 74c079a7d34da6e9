"""The tables of combinations, aim, staying up and getting up."""

from nakmuay.measure.battery import Report
from nakmuay.measure.flow import CLASSIC_SECONDS, Spread, Thrown
from nakmuay.measure.staying_up import GET_UP_SECONDS
from nakmuay.measure.text_table import TextTable, number


def fight_tables(report: Report) -> tuple[TextTable, ...]:
    return _flow(report), _aim(report), _landings(report), _staying_up(report)


def _seconds(spread: Spread | None) -> str:
    return f"{spread.median:.2f} (slowest {spread.worst:.2f})" if spread else "–"


def _thrown_row(name: str, thrown: Thrown) -> tuple[str, ...]:
    counts = (thrown.hits, thrown.strikes), (thrown.all_hit, thrown.trials), (thrown.falls, thrown.trials)
    return name, *(f"{part} of {whole}" for part, whole in counts), _seconds(thrown.seconds)


def _flow(report: Report) -> TextTable:
    rows = []
    if flow := report.flow:
        in_time, trials = f"The same, all within {CLASSIC_SECONDS} s", flow.classic.trials
        rows = [
            ("From a jab's landing to a cross's", "–", "–", "–", _seconds(flow.jab_to_cross_s)),
            _thrown_row("Jab, cross, lead hook and low kick on one bag", flow.classic),
            (in_time, "–", f"{flow.classic_in_time} of {trials}", "–", "–"),
            _thrown_row("The four on a bag hung at random", flow.hung_classic),
            (in_time, "–", f"{flow.hung_classic_in_time} of {trials}", "–", "–"),
            _thrown_row("Three random strikes in the air", flow.triples),
            _thrown_row("A jab while walking in", flow.walking_jab),
        ]
    return TextTable("Combinations", ("Pressed", "Strikes that hit", "All hit", "Falls", "Seconds"), rows)


def _aim(report: Report) -> TextTable:
    rows = [
        (name, f"{thrown.hits} of {thrown.trials}", str(thrown.falls), _seconds(thrown.seconds))
        for name, thrown in (report.aim or {}).items()
    ]
    return TextTable("Aim over the whole reach", ("Strike", "Hits", "Falls", "Seconds to land"), rows)


def _landings(report: Report) -> TextTable:
    rows = [
        (name, number(at.seconds, 2), number(at.ready_s, 2), number(at.speed_m_s), number(at.bend_deg, 0))
        for name, at in (report.landings or {}).items()
    ]
    header = ("Strike", "Lands, s", "Ready, s", "Arrives at, m/s", "Elbow or knee bent, °")
    return TextTable("Landing (medians, at the middle height in the air)", header, rows)


def _staying_up(report: Report) -> TextTable:
    rows = [
        (f"A dash, then {ending}: falls", f"{ended.falls} of {ended.trials}")
        for ending, ended in (report.dashes or {}).items()
    ]
    if play := report.play:
        rows.append(
            ("Free play: falls", f"{play.falls} in {play.minutes:g} minutes ({play.presses} presses)")
        )
    if rising := report.rising:
        rows += [
            (
                f"Knockdowns: in the stance within {GET_UP_SECONDS:g} s",
                f"{rising.in_time} of {rising.knockdowns}",
            ),
            ("Seconds to get up", _seconds(rising.seconds)),
        ]
    return TextTable("Staying up and getting up", ("Measure", "Result"), rows)
