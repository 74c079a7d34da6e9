"""The page in a real browser. Software WebGL is slow, so one page is shared, paused and stepped by hand."""

import dataclasses
import io
import math

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from nakmuay.body.ropes import HALF_WIDTH_M
from nakmuay.export.page import page_files
from nakmuay.learn.assemble import with_clips
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import FIRST_BUTTON
from support.browsing import (
    PHONE,
    SWITCHABLE_DRAWING,
    TWO_FRAMES,
    control_state,
    on_screen,
    open_page,
    start_afresh,
    step,
    step_until,
    throw,
    touch,
)

MARKUP = "<img src=x>"


@pytest.fixture(scope="module")
def site(serving, built_app, page_policy):
    """The page under sub-paths: with a button named in markup, and with old, plain and cut-off policies."""
    last = page_policy.clips[-1]
    marked = dataclasses.replace(last, info=dataclasses.replace(last.info, name=MARKUP, family=MARKUP))
    files = page_files(with_clips(page_policy, [*page_policy.clips, marked]))
    folders = {
        "gym/ring": files,
        "first": page_files(load_policy("first-student")),
        "plain": page_files(with_clips(page_policy, page_policy.clips[:FIRST_BUTTON])),
        "broken": files | {"policy.safetensors": files["policy.safetensors"][:-9]},
    }
    served = {f"{folder}/{name}": data for folder, table in folders.items() for name, data in table.items()}
    with serving(served) as server:
        yield server.url


@pytest.fixture(scope="module")
def opened(browser, site):
    return open_page(browser, f"{site}gym/ring/", f"window.drawing = true; {SWITCHABLE_DRAWING}")


def test_it_loads_from_its_own_folder_alone(opened, page, site):
    assert [url for url in opened.requests if not url.startswith(f"{site}gym/ring/")] == []
    expect(page.get_by_role("status")).to_have_text("Stance")


def test_he_is_drawn_large_and_clear_of_the_controls_on_a_phone(page):
    page.evaluate(f"window.drawing = true; nakmuay.view.redraw(); {TWO_FRAMES}")
    picture = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)
    x, y = map(round, on_screen(page, "left_thigh"))
    red, green, _ = picture[y + 10, x]
    assert red > 60 and red > 2 * green, "his shorts are not where his thigh is"

    head, foot = on_screen(page, "head"), on_screen(page, "right_toes")
    assert foot[1] - head[1] > 0.35 * PHONE["height"]
    for point in (head, foot):
        assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", point) == "view"
    for control in page.locator("#hud button:visible, #stick").all():
        box = control.bounding_box()
        assert 0 <= box["x"] <= PHONE["width"] - box["width"] and box["height"] >= 40


def test_controls_have_names_and_a_policy_cannot_add_markup(page, page_policy):
    assert "- button\n" not in page.locator("#hud").aria_snapshot() + "\n"
    assert page.locator(".technique").count() == len(page_policy.buttons) + 1
    expect(page.locator("#picker")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def _nearest_cube_m(page):
    """From his chest, over the longest flight."""
    paths = page.evaluate("""[...Array(22)].map(() => (nakmuay.step(1), ["cube", "chest"].map((name) => {
      const { world } = nakmuay.fighter, at = 3 * world.id("body", name);
      return Array.from(world.xpos.slice(at, at + 3));
    })))""")
    return min(math.dist(cube, chest) for cube, chest in paths)


def test_the_cube_reaches_his_chest(page):
    page.get_by_role("button", name="Throw a cube").tap()
    assert _nearest_cube_m(page) < 0.5


def test_steps_that_nobody_asked_for_are_shown_as_recovering(page):
    labels = page.evaluate("""[0, 90, 180, 270].flatMap((heading) => {
      nakmuay.fighter.reset(0);
      nakmuay.fighter.throwCube(6, 8, heading, 0.3);
      const { state } = nakmuay.fighter.controller;
      return Array.from({ length: 160 }, () => (nakmuay.step(1), state.stepping && window.mode.textContent));
    })""")
    assert set(labels) == {False, "Recovering"}


def test_a_drag_on_him_shoves_him_that_way_into_survive_mode(page):
    x, y = on_screen(page, "chest")
    touch(page, "Start", (x, y))
    touch(page, "Move", (x + 105, y))
    assert page.evaluate("nakmuay.view.aiming.newtons") > 500
    touch(page, "End")
    assert step(page, 10)[-1] == "survive"
    assert page.evaluate("nakmuay.fighter.world.qvel[0]") > 0.2
    expect(page.locator("#mode")).to_have_css("background-color", "rgb(139, 61, 255)")
    expect(page.locator("#mode")).to_have_text("Recovering")


@pytest.mark.parametrize("towards", [(-1, 0), (1, 0), (0, 1), (0, -1)])
def test_the_longest_drag_floors_him(page, towards):
    x, y = on_screen(page, "chest")
    touch(page, "Start", (x, y))
    touch(page, "Move", (x + 180 * towards[0], y + 180 * towards[1]))
    touch(page, "End")
    assert "down" in step(page, 70)


def test_a_drag_beside_him_moves_only_the_camera(page):
    before = page.evaluate("nakmuay.view.orbit.bearing")
    touch(page, "Start", (20, 300))
    touch(page, "Move", (120, 300))
    touch(page, "End")
    assert page.evaluate("nakmuay.view.orbit.bearing") < before - 0.3
    assert set(step(page, 15)) == {"stance"}


def test_he_gets_up_by_himself_and_is_not_reset(page):
    page.evaluate("nakmuay.game.shove(1500, 0)")
    step_until(page, "fighter.mode === 'rising'", 150)
    expect(page.locator("#mode")).to_have_text("Getting up")
    step_until(page, "fighter.mode === 'stance'", 1000)
    assert page.evaluate("nakmuay.fighter.falls") >= 1, "a reset would have forgotten the fall"


def test_a_world_that_blows_up_is_reset(page):
    page.evaluate("nakmuay.fighter.world.diverged = true")
    assert step(page, 102)[-1] == "stance" and page.evaluate("nakmuay.fighter.falls") == 0


@pytest.mark.slow
def test_the_first_student_has_his_own_bag_and_no_pads_and_is_reset_after_a_fall(browser, site):
    opened = open_page(browser, f"{site}first/", SWITCHABLE_DRAWING)
    page = opened.page
    start_afresh(page)
    expect(page.get_by_role("radio", name="Pads")).to_be_hidden()
    page.get_by_role("radio", name="Bag").tap()
    throw(page, "Jab", "Low kick")
    step_until(page, "game.presses.card.strike", 200)
    cards = page.evaluate("[...nakmuay.game.presses.earlier, nakmuay.game.presses.card]")
    assert [card["verdict"] for card in cards] == ["Hit", "Hit"]
    assert not page.evaluate("nakmuay.fighter.hanging.bagStays")

    page.evaluate("nakmuay.game.shove(3000, 0)")
    modes = step(page, 220)
    assert modes.count("down") == 100 and modes[modes.index("down") + 100] == "stance"
    assert opened.errors == []
    page.close()


@pytest.mark.slow
def test_one_who_tries_in_vain_to_get_up_is_reset(page):
    page.evaluate("void nakmuay.fighter.held.set(1, new Float32Array(512))")
    modes = step(page, 1000)
    fell = modes.index("down")
    assert set(modes[fell : fell + 750]) == {"down", "rising"} and modes[fell + 750] == "stance"
    page.evaluate("nakmuay.game.reset()")


@pytest.mark.slow
def test_one_who_never_regains_his_balance_is_reset(page):
    ticks = page.evaluate("""() => {
      const { game, fighter } = nakmuay;
      game.reset();
      const { state } = fighter.controller;
      for (let tick = 1; tick < 1000; tick++) {
        state.surviveTicks = 5;
        game.tick();
        if (!fighter.controller.state.surviving) return tick;
      }
    }""")
    assert ticks == 751


def test_shoves_made_during_a_pause_do_not_add_up(page):
    speed_after = """([shoves, reset]) => {
      const { game, fighter } = nakmuay;
      game.reset();
      for (let i = 0; i < shoves; i++) game.shove(900, 0);
      if (reset) game.reset();
      fighter.reset(0);
      nakmuay.step(8);
      return fighter.world.qvel[0];
    }"""
    none, one, many, undone = (page.evaluate(speed_after, case) for case in ([0, 0], [1, 0], [40, 0], [1, 1]))
    assert one < none - 0.5
    assert (many, undone) == pytest.approx((one, none), abs=1e-3)


def test_a_second_world_on_the_same_model_does_not_stop_the_cube(page):
    moved_m = page.evaluate("""() => {
      const { world } = nakmuay.fighter, twin = world.twin(), [[x]] = world.bodyState("cube");
      nakmuay.game.throwCube(0);
      const from = world.qpos[x];
      twin.reset();
      twin.forward();
      twin.free();
      nakmuay.step(5);
      return from - world.qpos[x];
    }""")
    assert moved_m > 0.5


def test_the_stick_walks_dashes_and_lets_go(page):
    box = page.locator("#stick").bounding_box()
    x, y, radius = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, box["width"] / 2
    touch(page, "Start", (x + 0.6 * radius, y))
    assert step(page, 3)[-1] == "walk"
    assert control_state(page, "stick")[0] == pytest.approx(0.56, abs=0.05)
    touch(page, "Move", (x + 2 * radius, y))
    expect(page.locator("#stick")).to_have_class("dashing")
    touch(page, "End")
    assert not any(control_state(page, "stick"))


def test_the_keyboard(page):
    for key in "wq":
        page.keyboard.down(key)
    step(page, 1)
    assert control_state(page, "stick")[0] > 0.5 and control_state(page, "turn") == 1
    page.evaluate("window.dispatchEvent(new Event('blur'))")
    step(page, 1)
    assert not any(control_state(page, "stick")) and control_state(page, "turn") == 0

    for key in ("r", "h", "1"):
        page.keyboard.press(key)
    expect(page.get_by_role("radio", name="High", exact=True)).to_be_checked()
    assert step(page, 1) == ["technique"]
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")


def test_he_stops_short_of_the_ropes_and_a_cube_still_reaches_him_there(page):
    page.keyboard.down("w")
    step(page, 300)
    page.keyboard.up("w")
    assert HALF_WIDTH_M - 1 < page.evaluate("nakmuay.fighter.position[0]") < HALF_WIDTH_M - 0.2
    page.evaluate("nakmuay.game.throwCube(0)")
    assert _nearest_cube_m(page) < 0.5


def test_it_runs_until_paused_and_then_draws_nothing(page):
    counts = "[nakmuay.game.ticks, nakmuay.view.framesDrawn]"
    ticks, _ = page.evaluate(counts)
    page.get_by_role("button", name="Pause").tap()
    while page.evaluate(f"{TWO_FRAMES}.then(() => nakmuay.game.ticks)") < ticks + 10:
        expect(page.locator("#splash")).to_be_hidden()
    page.keyboard.press("p")
    settled = page.evaluate(f"{TWO_FRAMES}.then(() => {counts})")
    assert page.evaluate(f"{TWO_FRAMES}.then(() => {counts})") == settled


def test_play_makes_no_webassembly_objects(page):
    # MuJoCo's bindings make each object that needs freeing with Object.create and a `$$` property.
    in_play, control = page.evaluate("""() => {
      const create = Object.create, { game, fighter, view } = nakmuay;
      let made = 0;
      Object.create = (...args) => ((made += Boolean(args[1]?.$$)), create(...args));
      game.choose({ surface: "bag" });
      game.throwCube(1);
      game.shove(100, 2);
      game.throwTechnique();
      nakmuay.step(40);
      view.draw(0);
      game.reset();
      const inPlay = made;
      fighter.world.data.contact.delete();
      Object.create = create;
      return [inPlay, made - inPlay];
    }""")
    assert (in_play, control) == (0, 1)


def test_a_policy_without_buttons_has_no_picker(browser, site):
    opened = open_page(browser, f"{site}plain/", SWITCHABLE_DRAWING)
    opened.page.keyboard.press("Space")
    assert set(step(opened.page, 5)) == {"stance"}
    expect(opened.page.locator("#picker")).to_be_hidden()
    assert opened.errors == []
    opened.page.close()


@pytest.mark.parametrize(
    ("folder", "script", "message"),
    [
        ("plain", "HTMLCanvasElement.prototype.getContext = () => null", "needs WebGL"),
        ("broken", "0", "cut off"),
    ],
)
def test_it_says_why_it_cannot_start(browser, site, folder, script, message):
    page = open_page(browser, f"{site}{folder}/", script).page
    expect(page.get_by_role("alert")).to_contain_text(message)
    page.close()
