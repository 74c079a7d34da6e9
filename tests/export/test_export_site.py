"""The exported folder in a real browser, from a file server that knows nothing about it."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.browsing import SWITCHABLE_DRAWING, open_page, step


@pytest.fixture
def host(tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_users_site_works_under_a_sub_path(export, own_policy, browser, host, tmp_path):
    path, name = own_policy
    assert export("site", "--policy", path, "--out", tmp_path / "gym" / "my fighter").status == 0
    url = f"{host}/gym/my%20fighter/"
    opened = open_page(browser, url, SWITCHABLE_DRAWING)
    page = opened.page
    assert page.locator("img").count() == 0
    assert name.replace("_", " ") in page.locator(".technique").first.text_content()

    page.evaluate("(name) => void nakmuay.fighter.press(name)", name)
    modes = step(page, 60)
    assert (modes[0], modes[-1]) == ("technique", "stance")

    page.evaluate("() => nakmuay.bodies.pick('myoleg26')")
    assert f"{url}bodies/myoleg26/policy.safetensors" in opened.requests
    assert page.evaluate("nakmuay.bodies.current") == "myoleg26"
    assert [request for request in opened.requests if not request.startswith(url)] == []
    assert opened.errors == []
