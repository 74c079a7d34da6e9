"""Input as people really give it is taken, and the absurd is refused briefly."""

import dataclasses
import io
import sys

import pytest

from nakmuay import Fighter, InputError
from nakmuay.cli.main import COMMANDS, main
from nakmuay.files import decode
from nakmuay.motion.technique import load_technique, require_button_name, technique_path
from nakmuay.policy.file import save_policy
from nakmuay.policy.policy import FIRST_BUTTON

JAB = technique_path("jab").read_text(encoding="utf-8")


def jab_with(path, old, new, encoding="utf-8", newline="\n"):
    assert old in JAB
    path.write_text(JAB.replace(old, new), encoding, newline=newline)
    return load_technique(path)


@pytest.mark.parametrize("name", ["ถีบ", "หมัดตรง", "เข่า ลอย", "直拳", "fouetté"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_name_in_any_script_is_taken(tmp_path, name, encoding):
    assert jab_with(tmp_path / f"{name}.toml", '"jab"', f'"{name}"', encoding, "\r\n").name == name
    require_button_name(name)


def test_a_windows_code_page_is_read(tmp_path):
    assert jab_with(tmp_path / "a.toml", '"jab"', '"fouetté" # 45°', "cp1252").name == "fouetté"


@pytest.mark.parametrize(
    "text", ["", "a", "# é\n" * 30, "# ½ ² µ\n" * 30, "\u200b\xa0", "ÃÂ©", "coding: cp1252 é"]
)
def test_utf_8_is_never_taken_for_anything_else(tmp_path, text):
    assert decode(text.encode(), tmp_path) == text


def test_a_family_is_the_same_in_any_case(tmp_path):
    assert jab_with(tmp_path / "a.toml", '"punch"', '"Punch "') == load_technique("jab")


@pytest.mark.parametrize("name", ["", " a", "-a", "a/b", "a.b", "a,b", "a\n", "a" * 65, "CON", "aux", "Lpt1"])
def test_a_name_that_would_not_work_everywhere_is_refused(name):
    with pytest.raises(InputError, match="name"):
        require_button_name(name)


def test_a_thai_button_is_exported_and_printed_in_a_code_page(student, tmp_path, monkeypatch):
    clips = list(student.clips)
    jab = clips[FIRST_BUTTON]
    clips[FIRST_BUTTON] = dataclasses.replace(jab, info=dataclasses.replace(jab.info, name="ถีบ"))
    save_policy(dataclasses.replace(student, clips=tuple(clips)), tmp_path / "policy.safetensors")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252", write_through=True)
    )
    assert main(["export", "bvh", "--policy", ".", "--do", "ถีบ", "--out", "é ถีบ.bvh"]) == 0
    assert printed.getvalue().decode("cp1252").startswith(r"Wrote é \u0e16\u0e35\u0e1a.bvh")


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("option", [["--seed", "9" * 400], ["--seed=-" + "9" * 400]], ids=["apart", "joined"])
def test_a_huge_number_is_refused_by_every_command(command, name, option):
    result = command(name, *option)
    assert (result.status, result.err) == (
        1,
        "nakmuay: The number after --seed is too large: it has 400 digits.\n",
    )


@pytest.mark.parametrize("digits", [400, 5000])
def test_a_huge_number_is_refused_briefly_in_python_and_in_a_file(stance, tmp_path, digits):
    with pytest.raises(InputError, match=f"^seed is too large: it is a number of about {digits} digits.$"):
        Fighter(stance, seed=3 * 10 ** (digits - 1))
    with pytest.raises(InputError, match="digits") as refusal:
        jab_with(tmp_path / "a.toml", "format = 1", "format = " + "9" * digits)
    assert len(str(refusal.value)) < len(str(tmp_path)) + 200
