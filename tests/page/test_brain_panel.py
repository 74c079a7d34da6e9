"""The glow and the brain panel, in a real browser the size of a phone."""

import itertools

import pytest
from playwright.sync_api import expect

from nakmuay.export.page import page_files
from nakmuay.learn.assemble import with_clips
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import FIRST_BUTTON
from support.browsing import (
    PHONE,
    SWITCHABLE_DRAWING,
    TWO_FRAMES,
    on_screen,
    open_page,
    start_afresh,
    step,
    step_until,
    touch,
)

pytestmark = pytest.mark.slow

_HELD = """Object.fromEntries([...nakmuay.fighter.held].map(
  ([layer, levels]) => [layer, [...levels.keys()].filter((i) => !Number.isNaN(levels[i]))]))"""
# From one phase of the rhythm, so that two throws differ only by what is silenced.
_THROW = """() => {
  const { game, fighter } = nakmuay;
  fighter.arena.stand([0]);
  game.throwTechnique();
  nakmuay.step(50);
  return game.presses.card.strike;
}"""
_RED_AT_EDGE = """(share) => {
  const raster = document.getElementById("raster");
  const pixel = raster.getContext("2d").getImageData(raster.width - 3, share * raster.height, 1, 1);
  const [red, , blue] = pixel.data;
  return red > 200 && blue < 150;
}"""
# Every line of text in the panel, as far as its own box shows it.
_LABELS = """(panel) => {
  const walker = document.createTreeWalker(panel, NodeFilter.SHOW_TEXT), range = new Range(), labels = [];
  for (let text; (text = walker.nextNode()); ) {
    if (!text.data.trim() || !text.parentElement.checkVisibility()) continue;
    range.selectNode(text);
    const { left, top, right, bottom } = range.getBoundingClientRect();
    const shownTo = text.parentElement.getBoundingClientRect().right;
    // A font's box is taller than its letters.
    const spare = (bottom - top) / 8;
    labels.push([text.data.trim(), left, top + spare, Math.min(right, shownTo), bottom - spare]);
  }
  return labels;
}"""


@pytest.fixture(scope="module")
def site(serving, built_app, page_policy):
    plain = with_clips(page_policy, page_policy.clips[:FIRST_BUTTON])
    files = page_files(page_policy) | {f"plain/{name}": data for name, data in page_files(plain).items()}
    muscular = page_files(load_policy(body="myoleg80"))
    files |= {f"muscles/{name}": data for name, data in muscular.items()}
    with serving(files) as server:
        yield server.url


@pytest.fixture(scope="module")
def opened(browser, site):
    opened = open_page(browser, site, SWITCHABLE_DRAWING)
    assert opened.page.evaluate("!nakmuay.brain && !nakmuay.view.glowing"), "both switches start off"
    opened.page.get_by_role("button", name="Brain panel").tap()
    return opened


@pytest.fixture
def page(opened, page_policy):
    start_afresh(opened.page)
    opened.page.get_by_role("radio", name=f"Layer {len(page_policy.actor.hidden_sizes)}").tap()
    opened.page.get_by_role("radio", name="Neurons").tap()
    opened.page.locator("#presets button:enabled").first.wait_for()
    opened.page.keyboard.press("r")
    yield opened.page
    assert opened.errors == []


def _held(page):
    return {int(layer): set(neurons) for layer, neurons in page.evaluate(_HELD).items()}


def _silence(page, which):
    page.get_by_role("button", name=f"Silence {which}", exact=True).tap()


def test_silencing_changes_a_strike_and_restoring_brings_it_back(page):
    before = page.evaluate(_THROW)
    _silence(page, "top 40")
    layer, top = page.evaluate("[nakmuay.brain.layer, nakmuay.brain.answer.ranked.slice(0, 40)]")
    assert _held(page) == {layer: set(top)}
    expect(page.locator("#silenced-count")).to_have_text("40 silenced")

    after = page.evaluate(_THROW)
    assert abs(after["miss"] - before["miss"]) + abs(after["speed"] - before["speed"]) > 1e-3
    expect(page.locator("#readout-miss")).to_have_text(f"{100 * after['miss']:.1f}")
    now, rest = page.evaluate("[[...nakmuay.fighter.neurons.at(-1)], [...nakmuay.brain.rest.mean]]")
    assert {i for i in range(len(now)) if now[i] == rest[i]} >= set(top)

    page.get_by_role("button", name="Restore").tap()
    assert _held(page) == {}
    assert page.evaluate(_THROW) == before


def test_each_button_replaces_the_last_in_any_layer(page, page_policy):
    _silence(page, "top 10")
    top = _held(page)
    _silence(page, "random 10")
    assert _held(page) != top and [len(neurons) for neurons in _held(page).values()] == [10]
    page.get_by_role("radio", name="Layer 1").tap()
    _silence(page, "all")
    assert _held(page) == {1: set(range(page_policy.actor.hidden_sizes[0]))}


def test_drags_by_finger_and_mouse_add_rows_and_mark_them(page):
    box, rows = page.locator("#raster").bounding_box(), page.evaluate("nakmuay.brain.rows")

    def at(share):
        return box["x"] + box["width"] / 2, box["y"] + share * box["height"]

    def held_shares():
        (neurons,) = _held(page).values()
        return [row / len(rows) for row, neuron in enumerate(rows) if neuron in neurons]

    touch(page, "Start", at(0.5))
    touch(page, "Move", at(0.25))
    expect(page.locator("#silenced-count")).to_contain_text("selected")
    assert _held(page) == {}
    touch(page, "End")
    assert (min(held_shares()), max(held_shares())) == pytest.approx((0.25, 0.5), abs=0.03)

    page.mouse.move(*at(0.75))
    page.mouse.down()
    page.mouse.move(*at(1.3))
    page.mouse.up()
    page.evaluate(TWO_FRAMES)
    assert len(held_shares()) / len(rows) == pytest.approx(0.5, abs=0.05)
    assert [page.evaluate(_RED_AT_EDGE, share) for share in (0.1, 0.4, 0.6, 0.9)] == [False, True] * 2


def test_each_of_ten_silenced_rows_is_marked(page):
    _silence(page, "random 10")
    rows, (neurons,) = page.evaluate("nakmuay.brain.rows"), _held(page).values()
    assert all(page.evaluate(_RED_AT_EDGE, (rows.index(neuron) + 0.5) / len(rows)) for neuron in neurons)


def test_a_row_is_named_by_mouse_finger_and_keyboard(page):
    step(page, 2)
    page.get_by_role("radio", name="Joints").tap()
    joints, reading = page.get_by_role("slider", name="Joints"), page.locator("#joints-now")
    height = joints.bounding_box()["height"]
    joints.hover(position={"x": 150, "y": 14.5 / 21 * height})
    expect(reading).to_contain_text("Left knee")
    page.mouse.move(0, 0)
    expect(reading).to_contain_text("Highest")

    joints.tap(position={"x": 150, "y": 13.5 / 21 * height})
    expect(reading).to_contain_text("Left hip")
    page.get_by_role("button", name="Row above").tap()
    expect(reading).to_contain_text("Right wrist")
    page.get_by_role("button", name="Name no row").tap()
    expect(reading).to_contain_text("Highest")

    joints.press("Home")
    page.keyboard.down("ArrowDown")
    expect(joints).to_have_attribute("aria-valuetext", "Mid back")
    assert set(step(page, 5)) == {"stance"}, "the arrow does not also make him walk"
    page.keyboard.up("ArrowDown")


def test_a_tap_on_the_raster_only_names_a_neuron_and_enter_silences_it(page):
    step(page, 2)
    raster, last = page.get_by_role("slider", name="Neurons"), page.evaluate("nakmuay.brain.rows.at(-1)")
    raster.tap()
    expect(page.locator("#raster-now")).to_contain_text("response")
    assert _held(page) == {}
    raster.press("End")
    raster.press("Enter")
    expect(page.locator("#raster-now")).to_have_text(f"Neuron {last} silenced")
    assert list(_held(page).values()) == [{last}]
    page.get_by_role("button", name="Name no row").tap()


def test_every_chart_has_its_axes_and_no_labels_overlap_on_any_screen(browser, site):
    page = open_page(browser, f"{site}muscles/", SWITCHABLE_DRAWING).page
    page.keyboard.press("n")
    _silence(page, "top 160")
    step(page, 2)
    panel, keys = (
        page.locator("#brain-panel"),
        {"Muscles": "Activation", "Joints": "Effort", "Neurons": "Response"},
    )
    for width, height in [
        (320, 568),
        (360, 640),
        (568, 320),
        (640, 360),
        (844, 390),
        (1024, 600),
        (1280, 720),
    ]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate(TWO_FRAMES)
        assert page.locator("#silenced-count").evaluate("(count) => count.scrollWidth <= count.clientWidth")
        for tab in page.locator("#charts label:visible").all():
            tab.dispatch_event("click")
            case, box, labels = (
                (width, height, tab.inner_text()),
                panel.bounding_box(),
                panel.evaluate(_LABELS),
            )
            texts = [text for text, *_ in labels]
            assert {"now", "−2 s", "160 silenced"} <= set(texts), case
            assert (f"{keys[case[2]]} 0" if case[2] in keys else "0") in texts, case
            assert any(text.startswith("Silence") for text in texts), case
            for text, left, top, right, bottom in labels:
                assert box["x"] <= left < right <= box["x"] + box["width"], (case, text)
                assert box["y"] <= top < bottom <= box["y"] + box["height"], (case, text)
            for (a, *one), (b, *other) in itertools.combinations(labels, 2):
                shared = (min(one[i + 2], other[i + 2]) - max(one[i], other[i]) for i in (0, 1))
                assert min(shared) <= 0.5, (case, a, b)
    page.close()


def test_closing_the_panel_drops_a_drag_on_the_raster(page):
    box = page.locator("#raster").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    touch(page, "Start", (x, y))
    page.keyboard.press("n")
    touch(page, "Move", (x, y + 20))
    touch(page, "End")
    page.keyboard.press("n")
    assert _held(page) == {}


def test_silencing_and_the_charts_go_on_as_he_gets_up_and_only_a_reset_restores(page):
    _silence(page, "top 10")
    held = _held(page)
    page.evaluate("nakmuay.game.shove(3000, 0)")
    step_until(page, "fighter.mode === 'rising'", 150)
    assert set(step(page, 30)) == {"rising"} and _held(page) == held
    moments = page.evaluate(
        "nakmuay.brain.history.moments.map((m) => [m.mark?.text, m.surviving, m.forecast])"
    )
    marks, surviving, forecasts = zip(*moments, strict=True)
    assert [text for text in marks if text][-1] == "3000 N" and any(surviving) and len(moments) <= 200
    assert len(set(forecasts[-30:])) == 30 and forecasts[-1] == page.evaluate("nakmuay.fighter.forecast")

    page.keyboard.press("n")
    step(page, 2)
    assert page.evaluate("nakmuay.brain.history.moments") == []
    expect(page.locator("#silenced-badge")).to_have_text("10")
    page.keyboard.press("r")
    expect(page.locator("#silenced-badge")).to_be_hidden()
    page.keyboard.press("n")


def test_he_and_the_controls_stay_clear_of_the_panel(page):
    page.get_by_role("radio", name="Layer 1").tap()
    step(page, 1)
    head, foot = on_screen(page, "head"), on_screen(page, "right_toes")
    assert foot[1] - head[1] > 0.22 * PHONE["height"]
    for point in (head, foot):
        assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", point) == "view"
    covered = """(controls) => controls.filter((control) => {
      const { x, y, width, height, right } = control.getBoundingClientRect();
      const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
      return right > innerWidth || !control.contains(onTop);
    }).map((control) => control.outerHTML)"""
    assert page.locator("#hud button:visible, #aim .chip, #stick").evaluate_all(covered) == []


def test_the_glow_has_a_button_and_a_key(page):
    page.get_by_role("button", name="Joint glow", pressed=False).tap()
    assert page.evaluate("nakmuay.view.glowing")
    page.keyboard.press("g")
    assert not page.evaluate("nakmuay.view.glowing")


def test_a_policy_without_buttons_is_measured_on_a_shove(browser, site):
    opened = open_page(browser, f"{site}plain/", SWITCHABLE_DRAWING)
    opened.page.keyboard.press("n")
    _silence(opened.page, "top 10")
    expect(opened.page.locator("#silenced-how")).to_contain_text("Top for a shove")
    assert opened.errors == []
    opened.page.close()
