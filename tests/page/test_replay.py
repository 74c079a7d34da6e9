"""The report's replay, opened from disk in a real browser."""

import dataclasses

import pytest
from playwright.sync_api import expect

from nakmuay.brain.analysis.analyse import analyse
from nakmuay.brain.recording import LEAD_TICKS, load_recording
from nakmuay.brain.report.folder import INDEX, report_files, with_findings
from support.browsing import PATIENCE_MS, SWITCHABLE_DRAWING
from support.reports import RELEASED_RECORDING

ODD_NAME = "</script><b>$\\x{$ {{data}}"
NO_WEBGL = """const get = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return kind === "2d" ? get.call(this, kind) : null;
};"""


@pytest.fixture(scope="module")
def report(built_app, tmp_path_factory):
    recording = load_recording(RELEASED_RECORDING)
    *others, last = recording.segments
    odd = dataclasses.replace(last, event=dataclasses.replace(last.event, name=ODD_NAME))
    recording = dataclasses.replace(recording, segments=(*others, odd))
    results, path = with_findings(analyse(recording, "actor_2")), tmp_path_factory.mktemp("report") / INDEX
    path.write_bytes(report_files(recording, results)[INDEX])
    return path, results


@pytest.fixture
def open_report(browser, report):
    page, trouble = browser.new_page(viewport={"width": 320, "height": 568}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url == report[0].as_uri() or trouble.append(request.url))

    def open_with(script):
        page.add_init_script(script)
        page.goto(report[0].as_uri())
        page.locator("#clock:not(:empty)").wait_for()
        return page

    yield open_with
    page.close()
    assert trouble == []


def test_it_scrubs_counts_as_the_results_do_and_plays(open_report, report):
    page = open_report(SWITCHABLE_DRAWING)
    page.locator("#segment").select_option(label=ODD_NAME)
    page.locator("#time").fill(str(LEAD_TICKS + 8))
    expect(page.locator("#clock")).to_have_text("+0.16 s")
    expect(page.locator("#mode")).to_have_text("Mode: technique")
    for name, layer in report[1]["layers"].items():
        page.locator("#layer").select_option(label=name.replace("_", " layer "))
        lit = layer["lit"][ODD_NAME]["early"]["takes"][0]
        expect(page.locator("#raster-now")).to_have_text(f"Lit {lit} of {layer['width']}")
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    page.get_by_role("link", name="Watch it in the replay").click()
    expect(page.locator("#segment option:checked")).to_contain_text("knockdown")
    expect(page.locator("#mode")).to_have_text("Mode: down", timeout=PATIENCE_MS)


def test_without_webgl_the_charts_still_work(open_report):
    page = open_report(NO_WEBGL)
    expect(page.locator("#mode")).to_contain_text("needs WebGL 2")
    page.get_by_role("slider", name="Joints").press("End")
    expect(page.locator("#joints-now")).to_contain_text("Right toes")
