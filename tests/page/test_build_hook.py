"""The build hook where there is no Node."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("hatchling", reason="The build hook's tests need hatchling.")
HOOK = runpy.run_path(str(Path(__file__).parents[2] / "hatch_build.py"))


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Runs the hook in an empty project, and returns its warnings."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(HOOK["SKIP"], raising=False)

    def run(version):
        warnings = []
        app = SimpleNamespace(display_warning=warnings.append)
        HOOK["PageBuild"](str(tmp_path), {}, None, None, str(tmp_path), "wheel", app).initialize(version, {})
        return warnings

    return run


def test_a_wheel_is_refused_in_one_line(build):
    with pytest.raises(SystemExit, match=r"\A[^\n]*needs Node 20[^\n]*\Z"):
        build("standard")


def test_an_editable_install_goes_on_with_a_warning(build):
    (warning,) = build("editable")
    assert "needs Node 20" in warning


def test_an_sdist_brings_its_own_page(build, tmp_path):
    for name in HOOK["BUILT"]:
        path = tmp_path / "src/nakmuay/assets" / name
        path.parent.mkdir(parents=True)
        path.touch()
    (tmp_path / "PKG-INFO").touch()
    assert build("standard") == []
