"""A report as tables, for the terminal and for the docs."""

from collections.abc import Iterable

from nakmuay.measure.battery import Report
from nakmuay.measure.fight_tables import fight_tables
from nakmuay.measure.limits import LOADED_NM
from nakmuay.measure.metabolism import MET_W
from nakmuay.measure.techniques import AimResult, TechniqueResult
from nakmuay.measure.text_table import TextTable, number, spread


def tables(report: Report) -> list[TextTable]:
    made = (
        _balance(report),
        _strikes(report),
        *fight_tables(report),
        _recoveries(report),
        _form(report),
        _footwork(report),
        _exchange(report),
        _stance_energy(report),
        _technique_energy(report),
        _strain(report),
        _limits(report),
        _precision(report),
    )
    return [table for table in made if table.rows]


def _span(values: Iterable[float], digits: int = 1) -> str:
    ordered = [number(value, digits) for value in sorted(values)]
    return ordered[0] if ordered[0] == ordered[-1] else f"{ordered[0]} to {ordered[-1]}"


def _balance(report: Report) -> TextTable:
    rows = []
    if stance := report.stance:
        rows += [
            (f"Quiet stance, {stance.seconds:g} s: falls", f"{stance.falls} of {stance.trials}"),
            ("Creep", f"{stance.creep_cm:.2f} cm"),
            ("Heading drift", f"{stance.heading_drift_deg:.1f}°"),
            ("Tremor", f"{stance.tremor_rad_s:.3f} rad/s"),
            ("The head's rise and fall", f"{stance.head_bob_cm:.1f} cm"),
            ("Rear knee: off the reference, over a rhythm", f"{stance.rear_knee_mean_error_deg:.1f}°"),
            ("Rear knee: off the reference, at any instant", f"{stance.rear_knee_error_deg:.1f}°"),
            ("Rear knee: least distance from its limit", f"{stance.rear_knee_margin_deg:.1f}°"),
        ]
    for shoved in report.shoves or ():
        back = f"{shoved.back_in_stance} of {shoved.trials} (slowest {number(shoved.slowest_return_s)} s)"
        rows += [
            (f"{shoved.newtons:g} N shove: falls", f"{shoved.falls} of {shoved.trials}"),
            (f"{shoved.newtons:g} N shove: in the stance within 3 s", back),
            (
                f"{shoved.newtons:g} N shove: forecast halved, yet he stayed up",
                f"{shoved.false_alarms} of {shoved.trials - shoved.falls}",
            ),
        ]
    if cubes := report.cubes:
        rows.append(("Cubes: falls", f"{cubes.falls} of {cubes.trials}"))
    if forecast := report.forecast:
        foreseen = (
            f"{forecast.foreseen} of {forecast.falls} (median {number(forecast.median_warning_s, 2)} s)"
        )
        rows.append(("Knockdowns: forecast halved 0.5 s or more before", foreseen))
    for label, presses in (("Single punches", report.punches), ("Random presses in a row", report.presses)):
        if presses and presses.presses:
            rows.append((f"{label}: falls", f"{presses.falls} in {presses.presses}"))
    return TextTable("Balance", ("Measure", "Result"), rows)


def _exchange(report: Report) -> TextTable:
    rows, title = [], "Exchange"
    if exchange := report.exchange:
        title += f" ({exchange.seconds:g} s of two scripts)"
        counts = {
            "Strikes thrown": exchange.thrown, "Clean blows": exchange.clean,
            "Blocked blows": exchange.blocked, "Falls": exchange.falls,
        }  # fmt: skip
        rows = [(name, str(n), number(exchange.a_fighter_a_minute(n))) for name, n in counts.items()]
    return TextTable(title, ("Measure", "Both fighters", "A fighter a minute"), rows)


def _hits(aims: Iterable[AimResult]) -> str:
    return " / ".join(f"{100 * aim.hits / aim.trials:.0f}" for aim in aims) or "–"


def _strike_row(name: str, result: TechniqueResult) -> tuple[str, ...]:
    straight = [aim for aim in result.aims if not aim.aim.left_m]
    air, bag = ([aim for aim in straight if aim.aim.on == on] for on in ("air", "bag"))
    return (
        name,
        _span((aim.height_m for aim in air), 2),
        _hits(air),
        _hits(bag),
        _hits(aim for aim in result.aims if aim.aim.left_m),
        _span(aim.miss_cm for aim in air),
        _span(aim.peak_speed_m_s for aim in air),
        _span((aim.impulse_n_s for aim in bag), 0),
    )


def _strikes(report: Report) -> TextTable:
    header = (
        "Strike",
        "Height, m",
        "Air, % hits",
        "Bag, % hits",
        "Moved, % hits",
        "Miss, cm",
        "Peak, m/s",
        "Impulse, N·s",
    )
    rows = [_strike_row(name, result) for name, result in (report.techniques or {}).items() if result.aims]
    return TextTable(
        "Strikes (hits: low / middle / high, or 6 cm left / right; the rest are medians)", header, rows
    )


def _recoveries(report: Report) -> TextTable:
    rows = [
        (
            name,
            str(result.trials),
            str(result.falls),
            str(result.back_in_stance),
            number(result.heading_drift_deg),
        )
        for name, result in (report.techniques or {}).items()
    ]
    return TextTable(
        "After a technique", ("Technique", "Throws", "Falls", "Back in the stance", "Worst drift, °"), rows
    )


def _form(report: Report) -> TextTable:
    rows = [
        (
            name,
            check.name,
            f"≥ {check.at_least:g}" if check.at_least is not None else f"≤ {check.at_most:g}",
            f"{check.worst:.{0 if abs(check.worst) > 5 else 2}f}{'' if check.passed else ' (fails)'}",
        )
        for name, result in (report.techniques or {}).items()
        for check in result.form
    ]
    return TextTable("Form (metres or degrees)", ("Technique", "Check", "Asked", "Worst throw"), rows)


def _footwork(report: Report) -> TextTable:
    header = (
        "Stick",
        "Falls",
        "Speed, m/s",
        "Off the stick, °",
        "Turned, °",
        "Lift, cm",
        "Slip, cm",
        "Worst slip, cm",
        "To the stance, s",
    )
    rows = [
        (
            name,
            f"{walk.falls} of {walk.trials}",
            number(walk.speed_m_s, 2),
            *map(
                number,
                (
                    walk.off_stick_deg,
                    walk.turned_deg,
                    walk.lift_cm,
                    walk.slip_cm,
                    walk.worst_slip_cm,
                    walk.back_in_stance_s,
                ),
            ),
        )
        for name, walk in (report.footwork or {}).items()
    ]
    return TextTable("Footwork (the worst trial)", header, rows)


def _stance_energy(report: Report) -> TextTable:
    rows = []
    if energy := report.energy:
        stance = energy.stance
        rows = [
            ("Muscle mass", f"{energy.muscle_mass_kg:.1f} kg"),
            ("Falls, left out", f"{stance.falls} of {stance.trials}"),
        ]
        if stance.watts is not None and stance.terms_w:
            rows.append(
                (
                    "Metabolic power",
                    f"{spread(stance.watts, stance.watts_sd)} W ({stance.watts / MET_W:.1f} MET)",
                )
            )
            rows += [(f"Of which {term}", f"{watts:z.0f} W") for term, watts in stance.terms_w.items()]
    return TextTable("Energy in the stance", ("Measure", "Result"), rows)


def _technique_energy(report: Report) -> TextTable:
    header = (
        "Technique",
        "Falls",
        "Lasts, s",
        "Gross, J",
        "Above the stance, J",
        "And in the next second, J",
    )
    rows = [
        (
            name,
            f"{spent.falls} of {spent.trials}",
            number(spent.seconds, 2),
            spread(spent.gross_j, spent.gross_sd_j),
            *(spread(joules, None) for joules in (spent.above_stance_j, spent.recovery_j)),
        )
        for name, spent in (report.energy.techniques if report.energy else {}).items()
    ]
    return TextTable("Energy of a technique (means of those who stayed up)", header, rows)


def _strain(report: Report) -> TextTable:
    header = ("In", "Saturated muscles", "Co-contraction", "Shortest fibre", "Longest fibre")
    moves = [("stance", report.energy.stance), *report.energy.techniques.items()] if report.energy else []
    rows = [
        (
            name,
            number(strain.saturated_muscles),
            number(strain.co_contraction, 2),
            *(f"{each.length:.2f} ({each.muscle})" for each in (strain.shortest_fibre, strain.longest_fibre)),
        )
        for name, strain in ((name, move.strain) for name, move in moves)
    ]
    return TextTable("Strain on the muscles (fibres in optimal lengths)", header, rows)


def _limits(report: Report) -> TextTable:
    header = ("In", "Limit", "Peak, N·m", "Past it, °", "Loaded, % of the time", "Flag")
    moves = [("stance", report.limits.stance), *report.limits.techniques.items()] if report.limits else []
    rows = []
    for name, move in moves:
        loads = [load for load in move.loads if load.peak_nm >= LOADED_NM or load.hyperextended]
        rows += [
            (
                name,
                f"{load.hinge} at {load.limit_deg:g}°",
                number(load.peak_nm, 0),
                number(load.past_deg),
                number(100 * load.loaded_share),
                "hyperextension" if load.hyperextended else "",
            )
            for load in loads
        ]
        if not loads:
            rows.append((name, "he always fell" if move.falls == move.trials else "none", "–", "–", "–", ""))
    return TextTable("Loaded joint limits (the worst of those who stayed up)", header, rows)


def _precision(report: Report) -> TextTable:
    rows = []
    if found := report.precision:
        asked, unit, typical = "target", " rad", found.typical_target_rad
        mean, largest = found.mean_difference_rad, found.largest_difference_rad
        if typical is None:
            asked, unit, typical = "excitation", "", found.typical_excitation
            mean, largest = found.mean_difference_excitation, found.largest_difference_excitation
        rows = [
            ("Moments compared", f"{found.moments:,}"),
            (f"A typical {asked}", f"{typical:.2f}{unit}"),
            ("Mean difference", f"{mean:.6f}{unit}"),
            ("Largest difference", f"{largest:.6f}{unit}"),
        ]
        for trial, count in (("cubes", found.cubes), ("punches", found.punches)):
            if count:
                falls = ", ".join(f"{found.falls[name][trial]} at {name}" for name in found.falls)
                rows.append((f"Falls in the same {count} {trial}", falls))
    return TextTable("Half against full precision", ("Measure", "Result"), rows)
