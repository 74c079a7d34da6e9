"""A bout on the page, in a real browser the size of a phone."""

import pytest
from playwright.sync_api import expect

from nakmuay.export.page import page_files
from support.browsing import (
    PHONE,
    SWITCHABLE_DRAWING,
    TWO_FRAMES,
    on_screen,
    open_page,
    step,
    step_until,
    throw,
)

pytestmark = pytest.mark.slow

MARKUP = "<img src=x>"


@pytest.fixture(scope="module")
def files(built_app, page_policy, page_tactics):
    return page_files(page_policy, tactics={"novice": page_tactics, "mine": page_tactics})


@pytest.fixture(scope="module")
def opened(browser, serving, files):
    marked = files["manifest.json"].replace(b'"label":"mine"', f'"label":"{MARKUP}"'.encode())
    with serving(files | {"manifest.json": marked}) as server:
        yield open_page(browser, server.url, SWITCHABLE_DRAWING)


@pytest.fixture
def page(page):
    page.get_by_role("button", name="Spar").tap()
    page.evaluate(
        "Object.defineProperty(window, 'bout', { configurable: true, get: () => nakmuay.game.match.bout }), 0"
    )
    return page


def _choose(page, menu, label):
    page.get_by_role("combobox", name=menu).select_option(label=label)


def test_the_easy_opponent_waits_for_the_first_move_and_t_leaves(page):
    expect(page.locator("#blue-corner option:checked")).to_have_text("Novice (easy)")
    step(page, 30)
    expect(page.locator("#mode")).to_have_text("Ready")
    assert page.evaluate("[bout.referee.clock, bout.blue.mode]") == [0, "stance"]
    red, blue = (on_screen(page, "head", fighter)[0] for fighter in (0, 1))
    assert 0 < red < blue < PHONE["width"]

    throw(page, "Teep")
    step(page, 51)
    expect(page.locator("#mode")).to_have_text("Fight")
    expect(page.locator("#bout-clock")).to_have_text("0:59")
    page.keyboard.press("t")
    assert step(page, 1) == ["stance"] and page.evaluate("nakmuay.view.figures.length") == 1
    expect(page.locator("#scoreboard")).to_be_hidden()


def test_the_player_only_sidesteps_and_still_faces_his_opponent(page):
    page.evaluate("bout.contest.deciders[1] = null")
    page.keyboard.down("a")
    step(page, 200)
    page.keyboard.up("a")
    facing, bearing = page.evaluate("""() => {
      const [x, y] = bout.blue.position.map((value, axis) => value - bout.red.position[axis]);
      return [bout.red.controller.senses.facing, Math.atan2(y, x)];
    }""")
    assert bearing < -0.45 and facing == pytest.approx(bearing, abs=0.3)


def test_few_strikes_wait_and_a_defence_takes_their_place(page):
    for _ in range(8):
        page.keyboard.press("2")
    assert page.evaluate("[bout.red.technique, bout.red.queue]") == ["cross", ["cross"] * 3]
    page.keyboard.press("8")
    assert page.evaluate("bout.red.queue") == ["cover"]


def test_two_others_are_watched_and_a_blow_is_marked_and_scored(page):
    _choose(page, "Red corner", "Pressure")
    _choose(page, "Blue corner", MARKUP)
    assert page.locator("img").count() == 0
    expect(page.locator("#picker")).to_be_hidden()
    page.keyboard.press("1")
    assert page.evaluate("[bout.red.mode, nakmuay.fighter.mode]") == ["stance", "stance"]

    step_until(page, "bout.contest.fighting ? bout.blows.length : game.reset()", 3000)
    blow, points = page.evaluate("[bout.blows.at(-1), bout.score.rounds[0].points]")
    expect(page.locator("#bout-news")).to_contain_text(
        f"{'hit' if blow['clean'] else 'blocked by'} the {blow['where']}"
    )
    assert float(page.locator(f"#{blow['who']}-points").text_content()) == pytest.approx(
        points[blow["who"]], abs=0.051
    )
    marks = page.evaluate(f"""(nakmuay.view.redraw(), {TWO_FRAMES}).then(() =>
      nakmuay.view.blows.group.children.flatMap((mark) => (mark.visible ? [[...mark.position]] : [])))""")
    assert marks[-1] == pytest.approx(blow["position"])


def test_a_count_holds_the_player_off_and_ends_in_a_result_and_a_rematch(page):
    throw(page, "Jab")
    page.evaluate("bout.blue.shove(1500, 90)")
    step_until(page, "bout.referee.count > 1", 200)
    expect(page.locator("#mode")).to_have_text("Blue down: 1")
    page.keyboard.down("w")
    throw(page, "Cross")
    step(page, 5)
    page.keyboard.up("w")
    assert page.evaluate("[bout.red.queue, bout.red.controller.state.stick[0] <= 0]") == [[], True]

    page.evaluate("bout.referee.flooredTicks.blue = 499")
    step(page, 1)
    expect(page.locator("#bout-news")).to_have_text("You win by a count of ten.")
    page.get_by_role("button", name="Rematch").tap()
    expect(page.locator("#mode")).to_have_text("Ready")
    assert page.evaluate("[bout.over, bout.blue.mode]") == [False, "stance"]


def test_the_brain_panel_follows_either_and_shows_the_coming_choice(page):
    page.keyboard.press("n")
    throw(page, "Jab")
    step(page, 20)
    walks_in, forecast = page.evaluate("""() => {
      const [tactics, sight] = [bout.contest.deciders[1], bout.blue.side.sight()];
      return [tactics.chances(sight)[1], tactics.forecast(sight)];
    }""")
    expect(page.locator("#choices li", has_text="Step in")).to_contain_text(f"{100 * walks_in:.0f} %")
    expect(page.locator("#expected")).to_contain_text(f"{abs(forecast):.2f}")

    recorded = "nakmuay.brain.history.moments.at(-1).forecast"
    assert page.evaluate(f"{recorded} === bout.blue.forecast")
    page.get_by_role("radio", name="Red").tap()
    step(page, 1)
    assert page.evaluate(f"{recorded} === bout.red.forecast")
    expect(page.locator("#decider")).to_have_text("You decide for him")
    page.keyboard.press("n")


def test_a_damaged_tactics_file_is_refused(browser, serving, files):
    url = "tactics/novice.safetensors"
    with serving(files | {url: files[url][:-9]}) as server:
        page = open_page(browser, server.url, SWITCHABLE_DRAWING).page
        expect(page.get_by_role("alert")).to_contain_text("The tactics file is damaged")
        page.close()
