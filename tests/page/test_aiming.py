"""A tap in the air, the bag that stays, and the pad round, in a real browser."""

import pytest
from playwright.sync_api import expect

from support.browsing import control_state, step, step_until, throw

pytestmark = pytest.mark.slow

_ON_SCREEN = """(point) => {
  const { view } = nakmuay;
  return view.project(view.orbit.focus.clone().fromArray(point)).toArray();
}"""
_BAG = "Array.from(nakmuay.fighter.world.field('mocap_pos').slice(0, 3))"
_CALL_JUDGED = "game.round.call.every(({ hit }) => hit !== undefined)"


def _tap_the_air(page, *point):
    where = page.evaluate(_ON_SCREEN, point)
    page.touchscreen.tap(*where)
    page.evaluate("nakmuay.step(0)")
    return where


def _call(page):
    return [
        name.capitalize().replace("_", " ")
        for name in page.evaluate("nakmuay.game.round.call.map((pad) => pad.technique)")
    ]


def test_a_strike_goes_to_the_point_that_was_tapped_until_a_height_is_picked(page):
    tapped = _tap_the_air(page, 1.0, 0, 1.25)
    expect(page.locator("#note")).to_contain_text("Aimed")
    expect(page.get_by_role("radio", name="Middle")).not_to_be_checked()
    at = page.evaluate("nakmuay.game.choice.at")
    assert page.evaluate(_ON_SCREEN, at) == pytest.approx(tapped, abs=1.5)

    throw(page, "Jab")
    step_until(page, "game.presses.card.strike", 150)
    assert control_state(page, "target") == at
    page.get_by_role("radio", name="Middle").tap()
    assert page.evaluate("nakmuay.game.choice.at") is None


def test_a_point_out_of_reach_says_so(page):
    _tap_the_air(page, 0.7, 0, 1.85)
    expect(page.locator("#note")).to_have_text("Out of reach: the jab lands 1.15 to 1.65 m high")
    assert page.evaluate("nakmuay.game.choice.at") is None

    _tap_the_air(page, 0.9, 0, 0.55)
    expect(page.locator("#note")).to_have_text("Out of reach for the jab: try the low kick")
    throw(page, "Jab")
    assert step(page, 1) == ["stance"]
    expect(page.locator("#readout-verdict")).to_have_text("Out of reach")
    throw(page, "Low kick")
    assert step(page, 1) == ["technique"]


def test_the_bag_stays_where_it_hangs_until_the_air_is_chosen(page):
    page.get_by_role("radio", name="Bag").tap()
    hung = page.evaluate(_BAG)
    assert 0.6 < hung[0] < 1.2
    throw(page, "Jab", "Body cross", "Rear elbow")
    step_until(page, "game.presses.card.strike", 300)
    assert page.evaluate(_BAG) == hung and page.evaluate("nakmuay.game.presses.earlier[0].strike.impulse") > 0
    page.get_by_role("radio", name="Air").tap()
    step(page, 60)
    assert page.evaluate(_BAG)[2] < 0


@pytest.mark.parametrize(
    ("limits", "wrong", "points_a_pad"),
    [({"radius": 9, "speed": 0}, False, 2), ({"radius": 9, "speed": 0}, True, 1), ({"speed": 30}, False, 0)],
)
def test_a_pad_scores_as_the_scorer_judges_it(page, limits, wrong, points_a_pad):
    """With limits that every strike meets, or that none can."""
    page.get_by_role("radio", name="Pads").tap()
    call = _call(page)
    page.evaluate(
        """(limits) => {
          const strikes = nakmuay.fighter.techniques.flatMap(({ strike }) => strike ?? []);
          const usual = structuredClone(strikes);
          for (const strike of strikes) Object.assign(strike, limits);
          window.restoreLimits = () => strikes.forEach((strike, i) => Object.assign(strike, usual[i]));
        }""",
        limits,
    )
    throw(page, *["Pull counter"] * wrong, *call)
    step_until(page, _CALL_JUDGED, 390)
    page.evaluate("restoreLimits()")
    assert control_state(page, "target") == page.evaluate("nakmuay.game.round.call.at(-1).at")
    expect(page.locator("#round-score")).to_have_text(f"Score {points_a_pad * len(call)}")
    expect(page.locator("#call span")).to_have_text(
        [f"{name} {'✓' if points_a_pad else '✗'}" for name in call]
    )


def test_the_round_starts_with_the_first_strike_and_moves_its_pads_and_ends(page):
    page.keyboard.press("f")
    step(page, 60)
    expect(page.locator("#round-clock")).to_have_text("60 s")
    expect(page.locator(".technique.called")).to_have_attribute("aria-label", _call(page)[0])
    first = page.evaluate("nakmuay.game.round.call[0].at")
    throw(page, *_call(page))
    step_until(page, "game.round.next", 800)
    assert page.evaluate("nakmuay.game.round.call[0].at") != pytest.approx(first, abs=0.02)

    page.evaluate("nakmuay.game.round.ticks = 2990")
    step(page, 20)
    hits, judged = page.evaluate("[nakmuay.game.round.hits, nakmuay.game.round.judged]")
    expect(page.locator("#round-news")).to_have_text(f"Time. He hit {hits} of {judged} pads.")
    assert judged >= 2 and page.evaluate("nakmuay.game.round.shown") == []
    page.get_by_role("button", name="Again").tap()
    step(page, 1)
    expect(page.locator("#round-score")).to_have_text("Score 0")


def test_near_the_ropes_the_pads_lead_him_back(page):
    beyond_usual_m = """(x) => {
      const { game, fighter } = nakmuay, beyond = [];
      fighter.world.qpos[0] += x;
      nakmuay.step(1);
      for (let draws = 0; draws < 20; draws++) {
        game.choose({ surface: "pads" });
        for (const { technique, at } of game.round.call)
          beyond.push(at[0] - fighter.controller.nextTarget(fighter.clipOf(technique), 0)[0]);
      }
      return beyond.reduce((sum, metres) => sum + metres) / beyond.length;
    }"""
    assert page.evaluate(beyond_usual_m, 0) > 0.03
    assert page.evaluate(beyond_usual_m, 1.5) < -0.05
