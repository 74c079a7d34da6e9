"""Throwing techniques in a real browser, by touch and by key, and what the card says about them."""

import itertools

import pytest
from playwright.sync_api import expect

from support.browsing import centre, control_state, step, step_until, technique_button, throw, touch

pytestmark = pytest.mark.slow


def _card(page):
    page.evaluate("nakmuay.step(0)")
    return tuple(page.locator(f"#readout-{part}").text_content() for part in ("name", "verdict", "reason"))


def _thrown(page):
    return page.evaluate(
        "nakmuay.fighter.controller.library.info(nakmuay.fighter.controller.state.clip).name"
    )


def test_every_technique_is_within_two_taps_and_the_two_keys_that_it_shows(page, page_policy):
    for name in page_policy.buttons:
        button = technique_button(page, name.capitalize().replace("_", " "))
        keys = button.locator("kbd").text_content().split()
        assert 1 <= len(keys) <= 2
        page.touchscreen.tap(*centre(button))
        assert (_thrown(page), page.evaluate("nakmuay.fighter.queue")) == (name, [])
        page.evaluate("nakmuay.game.reset()")
        for key in keys:
            page.keyboard.press(key.lower())
        assert _thrown(page) == name
        page.evaluate("nakmuay.game.reset()")


def test_a_letter_counts_for_one_number_unless_it_is_held(page):
    for key in "k11":
        page.keyboard.press(key)
    page.keyboard.down("k")
    for key in "11":
        page.keyboard.press(key)
    page.keyboard.up("k")
    kick = _thrown(page)
    assert page.evaluate("nakmuay.fighter.queue") == ["jab", kick, kick]


@pytest.mark.parametrize("by", ["finger", "key"])
def test_a_defence_stays_up_while_it_is_held(page, by):
    button = technique_button(page, "Cover")
    letter, number = button.locator("kbd").text_content().lower().split()
    if by == "finger":
        touch(page, "Start", centre(button))
    else:
        page.keyboard.press(letter)
        page.keyboard.down(number)
    step(page, 90)
    assert _thrown(page) == "cover" and _card(page) == ("Cover", "Held", "")
    if by == "finger":
        touch(page, "End")
    else:
        page.keyboard.up(number)
    step(page, 50)
    assert not control_state(page, "inTechnique") and _card(page) == ("Cover", "Done", "")


def test_the_card_keeps_each_verdict_of_a_quick_combination(page):
    """The cross is made impossible, so that its verdict cannot be mistaken for a neighbour's."""
    throw(page, "Jab", "Cross", "Jab")
    page.evaluate("""() => {
      const { strike } = nakmuay.fighter.techniques.find(({ name }) => name === "cross");
      const usual = { ...strike };
      strike.speed = 30;
      nakmuay.step(70);
      Object.assign(strike, usual);
    }""")
    expect(page.locator("#earlier span")).to_have_text(["Jab ✓", "Cross ✗"])
    assert _card(page)[0] == "Jab"
    assert page.evaluate("nakmuay.game.presses.card.strike") == page.evaluate("nakmuay.fighter.lastStrike")
    step(page, 150)
    throw(page, "Cross")
    assert _card(page)[0] == "Cross" and page.locator("#earlier span").count() == 0


def test_a_strike_on_the_bag_is_read_out(page):
    page.get_by_role("radio", name="Bag").tap()
    throw(page, "Jab")
    assert step(page, 30)[0] == "technique"
    strike = page.evaluate("nakmuay.game.presses.card.strike")
    assert strike["impulse"] > 0
    expect(page.locator("#readout-speed")).to_have_text(f"{strike['speed']:.1f}")


def test_the_card_is_about_the_latest_press(page):
    throw(page, "Jab")
    assert _card(page) == ("Jab", "Under way", "")
    step(page, 120)
    assert _card(page) == ("Jab", "Hit", "")
    expect(page.locator("#readout")).to_contain_text("Speed at target")
    throw(page, "Cover")
    assert _card(page) == ("Cover", "Under way", "")
    expect(page.locator("#readout-figures")).to_be_hidden()

    page.evaluate("nakmuay.game.shove(3000, 0)")
    step_until(page, "fighter.mode === 'down'", 60)
    assert _card(page)[:2] == ("Cover", "Fell")
    throw(page, "Jab")
    step(page, 5)
    assert _card(page) == ("Jab", "Not thrown", "He was down.")


@pytest.mark.parametrize(
    ("asked", "verdict", "reason"),
    [
        ({"speed": 30}, "Too slow", "A hit needs 30.0 m/s."),
        ({"radius": 0}, "Wide", "A hit is within 0 cm."),
        ({"speed": 30, "radius": 0}, "Wide, slow", "Needs ≤0 cm, ≥30.0 m/s."),
    ],
)
def test_the_card_says_why_a_strike_failed(page, asked, verdict, reason):
    throw(page, "Jab")
    page.evaluate(
        """(asked) => {
          const { strike } = nakmuay.game.choice.technique, usual = { ...strike };
          Object.assign(strike, asked);
          nakmuay.step(120);
          Object.assign(strike, usual);
        }""",
        asked,
    )
    assert _card(page) == ("Jab", verdict, reason)


def test_every_press_is_thrown_in_order_and_those_waiting_are_shown(page):
    throw(page, "Jab", "Cross", "Jab", "Lead uppercut")
    assert _card(page)[:2] == ("Lead uppercut", "Waiting")
    expect(page.locator("#queue")).to_have_text("3 to go: Cross, Jab, Lead uppercut")
    labels = page.evaluate("Array.from({length: 260}, () => (nakmuay.step(1), window.mode.textContent))")
    thrown = [label for label, _ in itertools.groupby(labels) if label not in ("Stance", "Recovering")]
    assert [label for label in thrown if label != "Technique"] == ["Jab", "Cross", "Jab", "Lead uppercut"]
    expect(page.locator("#waiting")).to_be_hidden()


def test_waiting_presses_end_with_cancel_or_a_fall(page):
    throw(page, "Jab", "Cross", "Cross")
    page.get_by_role("button", name="Cancel").tap()
    assert page.evaluate("nakmuay.fighter.queue") == []
    assert _card(page) == ("Cross", "Not thrown", "You cancelled it.")

    page.evaluate("for (let i = 0; i < 5; i++) nakmuay.game.throwTechnique(); nakmuay.game.shove(3000, 0)")
    step(page, 60)
    assert page.evaluate("nakmuay.fighter.queue") == []
    assert _card(page) == ("Cross", "Not thrown", "He fell first.")


@pytest.mark.parametrize("key", ["Space", "1", "Enter"])
def test_a_held_key_presses_once(page, key):
    if key == "Enter":
        technique_button(page, "Jab").focus()
    for _ in range(4):
        page.keyboard.down(key)
    page.keyboard.up(key)
    technique_button(page, "Jab").blur()
    assert page.evaluate("[nakmuay.fighter.mode, nakmuay.fighter.queue]") == ["technique", []]


def test_buttons_take_one_tap_while_the_other_thumb_holds_the_stick(page):
    x, y = centre(page.locator("#stick"))
    thumb, kick = (x + 30, y), page.locator('.technique[aria-label="Low kick"]')
    touch(page, "Start", thumb)
    step(page, 3)
    for control in (*(page.get_by_role("radio", name=name, exact=True) for name in ("High", "Kick")), kick):
        touch(page, "Start", thumb, centre(control))
        touch(page, "End", centre(control), first_finger=1)
    chosen = page.evaluate("[nakmuay.fighter.queue, nakmuay.game.choice.height]")
    still_held = page.evaluate("nakmuay.step(1), window.stick.style.getPropertyValue('--right')")
    touch(page, "End")
    assert chosen == [["low_kick"], "high"] and float(still_held) > 0.3
