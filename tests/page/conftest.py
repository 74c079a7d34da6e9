import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from nakmuay.export.page import APP, page_files
from nakmuay.export.server import PageServer
from nakmuay.learn.assemble import with_clips
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique
from nakmuay.policy.file import load_policy, save_policy
from nakmuay.policy.network import Network
from nakmuay.sparring.sight import IN, STAY
from nakmuay.sparring.tactics import Repertoire, Tactics
from support.browsing import SWITCHABLE_DRAWING, open_page, start_afresh

WEB = Path(__file__).parents[2] / "web"
_FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)


def _require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def node():
    _require(shutil.which("node") and (WEB / "node_modules").is_dir(), "Needs Node 20, and `npm ci` in web/.")


@pytest.fixture(scope="session")
def built_app():
    _require((APP / "index.html").is_file(), "Needs the page: run `npm ci` and `npm run build` in web/.")


@pytest.fixture(scope="session")
def browser_path():
    chosen = os.environ.get("NAKMUAY_BROWSER")
    path = next(filter(None, map(shutil.which, [chosen] if chosen else _BROWSERS)), None)
    _require(path, "Needs Chromium or Chrome: install one, or give its path in NAKMUAY_BROWSER.")
    return path


@pytest.fixture(scope="module")
def browser(browser_path, built_app):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path, args=_FLAGS)


@pytest.fixture(scope="session")
def page_policy(tmp_path_factory):
    """The shipped policy, or the one in NAKMUAY_TEST_POLICY. If it has no buttons, it is lent some."""
    policy = load_policy(os.environ.get("NAKMUAY_TEST_POLICY"))
    if policy.buttons:
        return policy
    lent = [solve(load_technique(name)).clip() for name in ("jab", "lead_uppercut", "cover")]
    path = tmp_path_factory.mktemp("policy") / "policy.safetensors"
    save_policy(with_clips(policy, [*policy.clips, *lent]), path)
    return load_policy(path)


@pytest.fixture(scope="session")
def page_tactics(page_policy):
    """A tiny untrained tactician. Every input counts, and he leans to walking in, so that blows land."""
    known, random = Repertoire.of(page_policy), np.random.default_rng(0)

    def network(outputs):
        shapes = (known.input_size, 16), (16, outputs)
        return Network(
            tuple((random.normal(0, 0.2, shape), np.zeros(shape[1], np.float32)) for shape in shapes)
        ).at_half_precision()

    actor = network(len(known.actions))
    actor.layers[-1][1][[STAY, IN]] = 3.5, 4.5
    return Tactics(known, actor, network(1))


@pytest.fixture(scope="session")
def serving():
    """`with serving(files) as server:` runs a server on a free port."""

    @contextmanager
    def serve(files):
        with PageServer(files, 0) as server:
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()

    return serve


@pytest.fixture(scope="module")
def opened(browser, serving, page_policy):
    with serving(page_files(page_policy)) as server:
        yield open_page(browser, server.url, SWITCHABLE_DRAWING)


@pytest.fixture
def page(opened):
    """One page is shared by a module's tests, since it takes seconds to open."""
    start_afresh(opened.page)
    yield opened.page
    assert opened.errors == []
