"""The server, the files that it is given, and `nakmuay play`."""

import dataclasses
import gzip
import http.client
import json
import re
import socket
import subprocess
import sys
import urllib.request

import mujoco
import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.body.scene import BODIES
from nakmuay.cli.main import main
from nakmuay.export import page
from nakmuay.export.server import compress
from nakmuay.export.site import Site
from nakmuay.policy import file as policy_file
from nakmuay.policy.file import encode_policy, load_policy
from nakmuay.policy.policy import Block
from nakmuay.sparring.file import encode_tactics

FILES = {"index.html": b"<p>ring</p>", "assets/physics.wasm": bytes(1000)}


@pytest.fixture(scope="module")
def server(serving):
    with serving(FILES) as running:
        yield running


def _get(server, path, headers=None, method="GET"):
    connection = http.client.HTTPConnection(*server.server_address, timeout=10)
    connection.request(method, path, headers=headers or {})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response.status, response.headers, body


def test_it_serves_the_index_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert _get(server, "/?paused")[::2] == (200, FILES["index.html"])
    assert _get(server, "/", method="HEAD")[::2] == (200, b"")


@pytest.mark.parametrize(
    ("accepted", "zipped"), [("br, gzip", True), ("gzip;q=0.5", True), ("gzip;q=0", False)]
)
def test_it_compresses_only_when_asked(server, accepted, zipped):
    _, headers, body = _get(server, "/assets/physics.wasm", {"Accept-Encoding": accepted})
    assert headers["Content-Type"] == "application/wasm"
    assert ("Content-Encoding" in headers) == zipped
    assert (gzip.decompress(body) if zipped else body) == FILES["assets/physics.wasm"]


def test_an_unchanged_file_is_not_sent_again(server):
    assert _get(server, "/", {"If-None-Match": _get(server, "/")[1]["ETag"]})[::2] == (304, b"")


@pytest.mark.parametrize("path", ["/pyproject.toml", "/assets/", "/../index.html", "/%2e%2e/index.html"])
def test_it_serves_nothing_else(server, path):
    assert _get(server, path)[0] == 404


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:9", 200), ("ring.test", 403), ("localhost.test", 403)]
)
def test_it_answers_only_to_its_own_name(server, host, status):
    assert _get(server, "/", {"Host": host})[0] == status


@pytest.mark.parametrize("body", BODIES)
def test_the_scene_survives_being_written_as_xml(body):
    policy = load_policy(body=body)
    written = mujoco.MjModel.from_xml_string(page.data_files(policy)["scene.xml"].decode())
    model = dataclasses.replace(policy.scene, ropes=True).compile()
    for name in dir(model):
        value = getattr(model, name)
        if isinstance(value, np.ndarray) and value.dtype.kind in "fi":
            np.testing.assert_allclose(getattr(written, name), value, rtol=0, atol=1e-10, err_msg=name)


def test_the_download_is_under_five_megabytes(built_app, page_policy):
    assert sum(len(compress(content)) for content in page.page_files(page_policy).values()) < 5e6


def test_the_page_offers_the_tactics_that_it_is_given_and_the_easiest_first(
    built_app, page_policy, page_tactics
):
    files = page.page_files(page_policy, tactics={"champion": page_tactics, "novice": page_tactics})
    corners = json.loads(files["manifest.json"])["corners"]
    assert [corner["name"] for corner in corners] == ["novice", "pressure", "counter", "kicker", "champion"]
    assert files[corners[0]["url"]] == encode_tactics(page_tactics)


def test_a_policy_stands_in_for_its_own_body_and_comes_first(built_app):
    policy = dataclasses.replace(load_policy(body="myoleg26"), seed=1234)
    site = Site(policy)
    folders = {entry["name"]: entry["folder"] for entry in json.loads(site["manifest.json"])["bodies"]}
    assert tuple(folders) == (*BODIES, "myoleg26-direct") and folders["myoleg26"] == ""
    assert site["policy.safetensors"] == encode_policy(policy)
    assert json.loads(site[f"{folders['servo']}manifest.json"])["body"] == "servo"


def test_a_direct_policy_stands_in_for_the_shipped_direct_one(built_app):
    manifest = json.loads(Site(load_policy("myoleg26-direct"))["manifest.json"])
    folders = {entry["name"]: entry["folder"] for entry in manifest["bodies"]}
    assert (manifest["body"], manifest["picked"]) == ("myoleg26", "myoleg26-direct")
    assert (folders["myoleg26-direct"], folders["myoleg26"]) == ("", "bodies/myoleg26/")


def test_another_body_is_read_only_when_asked_for(built_app, serving, monkeypatch, tmp_path, capsys):
    (tmp_path / "servo.safetensors").write_bytes(encode_policy(load_policy()))
    (tmp_path / "myoleg80.safetensors").write_bytes(b"damaged")
    monkeypatch.setattr(policy_file, "SHIPPED", tmp_path)
    with serving(Site(load_policy())) as running:
        offered = json.loads(_get(running, "/manifest.json")[2])["bodies"]
        assert [entry["name"] for entry in offered] == ["servo", "myoleg80"]
        assert _get(running, "/bodies/myoleg80/manifest.json")[0] == 500
        assert _get(running, "/bodies/myoleg26/manifest.json")[0] == 404
    assert "not a usable policy" in capsys.readouterr().err


def test_a_policy_with_an_unknown_input_is_refused(page_policy):
    with pytest.raises(InputError, match="opponent"):
        page.data_files(dataclasses.replace(page_policy, blocks=(*page_policy.blocks, Block("opponent", 3))))


def test_an_unbuilt_page_says_how_to_build_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(page, "APP", tmp_path)
    assert main(["play", "--no-open", "--port", "0"]) == 1
    assert "Node 20" in capsys.readouterr().err


def test_play_reports_a_bad_port(built_app, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--no-open", "--port", str(taken.getsockname()[1])]) == 1
    assert "in use" in capsys.readouterr().err
    assert main(["play", "--no-open", "--port", "70000"]) == 1
    assert "65535" in capsys.readouterr().err


def test_play_reports_a_bad_policy(page_policy, tmp_path, capsys):
    path = tmp_path / "policy.safetensors"
    assert main(["play", "--no-open", "--policy", str(path)]) == 1
    assert "no policy file" in capsys.readouterr().err
    path.write_bytes(encode_policy(page_policy)[:-100])
    assert main(["play", "--no-open", "--policy", str(path)]) == 1
    assert "cut off" in capsys.readouterr().err


def test_play_prints_a_url_that_works_and_needs_no_jax(built_app, tmp_path):
    without_jax = "import sys; sys.modules['jax'] = None; from nakmuay.cli.main import main; main()"
    command = [sys.executable, "-c", without_jax, "play", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as play:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", play.stdout.readline())[0]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                url, timeout=30
            ) as response:
                assert b"<canvas" in response.read()
        finally:
            play.terminate()
