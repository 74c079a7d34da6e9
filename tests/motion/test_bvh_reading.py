import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from nakmuay.errors import InputError
from nakmuay.motion.mocap import bvh, kinematics
from nakmuay.motion.mocap.bvh import parse_bvh, read_bvh
from nakmuay.motion.mocap.kinematics import joint_orientations, joint_positions
from support.bvh_files import write_humanoid

MOVE = "Xposition Yposition Zposition"
ZXY = "Zrotation Xrotation Yrotation"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def chain(joints, rows, frames=None):
    """A file of one chain. Each joint is (offset, channels); the End Site is at 0 1 0 from the last."""
    lines = ["HIERARCHY"]
    for i, (offset, channels) in enumerate(joints):
        lines += [f"{'JOINT' if i else 'ROOT'} j{i}", "{", f"OFFSET {offset}"]
        lines.append(f"CHANNELS {len(channels.split())} {channels}")
    lines += ["End Site", "{", "OFFSET 0 1 0", *"}" * (len(joints) + 1)]
    lines += ["MOTION", f"Frames: {len(rows) if frames is None else frames}", "Frame Time: 0.04", *rows]
    return "\n".join(lines) + "\n"


def positions(joints, rows):
    return joint_positions(parse_bvh(chain(joints, rows)))


ONE_JOINT = [("0.5 0 0", ZXY)]
ROWS = ["0.0 -7.5 -0.0000004", "1.5 2.5 3.5", "4.0 5.0 6.0"]
PLAIN = chain(ONE_JOINT, ROWS)
FIRST_ROW_LINE = 14


def test_rotations_apply_in_the_order_listed():
    assert positions([("0 0 0", ZXY)], ["90 90 0"])[0, 1] == pytest.approx([0, 0, 1])


def test_each_joint_has_its_own_order():
    found = positions([("0 0 0", ZXY), ("0 1 0", "Xrotation Zrotation Yrotation")], ["90 90 0 90 90 0"])
    assert found[0, 1:] == pytest.approx(np.array([[0, 0, 1], [0, -1, 1]]))


def test_six_channels_below_the_root():
    joints = [("0 0 0", f"{MOVE} {ZXY}"), ("0 1 0", ZXY), ("0 2 0", f"{MOVE} {ZXY}")]
    found = positions(joints, ["1 2 3 0 0 0  0 0 0  0 2.5 0 90 0 0"])
    assert found[0] == pytest.approx(np.array([[1, 2, 3], [1, 3, 3], [1, 5.5, 3], [0, 5.5, 3]]))


@pytest.mark.parametrize(("offset", "row"), [("0 0 0", "3 9 1"), ("3 9 1", "3 9 1"), ("3 9 1", "0 0 0")])
def test_a_translation_counts_once_wherever_it_is_written(offset, row):
    assert positions([(offset, MOVE)], [row])[0, 0] == pytest.approx([3, 9, 1])


def test_yaw_that_wraps_turns_one_degree_a_frame():
    tips = positions([("0 0 0", "Zrotation")], ["178", "179", "-180", "-179"])[:, 1]
    assert np.degrees(np.arccos((tips[1:] * tips[:-1]).sum(axis=1))) == pytest.approx(1)


@pytest.mark.parametrize(
    "name", ["rig:Hips", "thigh.L", "Bip01 L Thigh", "hand_End", "End", "Motion", "Épaule"]
)
def test_whole_names_are_kept(name):
    read = parse_bvh(PLAIN.replace("j0", name))
    assert [joint.name for joint in read.joints] == [name, f"{name}/end"]
    assert read.values.shape == (3, 3)


def test_a_name_cannot_carry_control_codes():
    assert "\x1b" not in parse_bvh(PLAIN.replace("j0", "a\x1b[2J")).joints[0].name


SPELLINGS = {
    "lower case": str.lower,
    "upper case": str.upper,
    "End site": lambda text: text.replace("End Site", "End site"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "\n \n\n"),
    "run together": lambda text: text.replace(" -", "-"),
    "exponent": lambda text: text.replace("-0.0000004", "-4.0E-7"),
    "exponent run together": lambda text: text.replace(" -0.0000004", "-4.0E-7"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "BOM": lambda text: "\ufeff" + text,
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 14),
    "CR": lambda text: text.replace("\n", "\r"),
    "decimal commas": lambda text: text.replace(".", ","),
    "commas between": lambda text: text.replace("1.5 2.5 3.5", "1.5, 2.5,3.5"),
    "braces on the line": lambda text: text.replace("\n{\n", " { ").replace("\n}", "}"),
    "comment": lambda text: "# exported\n" + text,
    "Ctrl-Z": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_numbers(tmp_path, spelling):
    path = tmp_path / "take.bvh"
    path.write_bytes(SPELLINGS[spelling](PLAIN).encode())
    read = read_bvh(path)
    assert read.values.tolist() == [[0, -7.5, -4e-7], [1.5, 2.5, 3.5], [4, 5, 6]]
    assert [joint.offset.tolist() for joint in read.joints] == [[0.5, 0, 0], [0, 1, 0]]
    assert (read.frame_seconds, read.warnings) == (0.04, [])


@pytest.mark.parametrize("declared", [0, 2, 4])
def test_a_wrong_frame_count_is_a_warning(declared):
    read = parse_bvh(chain(ONE_JOINT, ROWS, declared))
    assert len(read.values) == 3
    assert read.warnings == [f"The file declares {declared} frames but holds 3; all were read."]


def test_scale_channels_are_ignored_aloud():
    assert not parse_bvh(chain([("0 0 0", "Xscale")], ["1"])).warnings
    assert "scale" in parse_bvh(chain([("0 0 0", "Xscale")], ["2"])).warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("<html>", "line 1: .* starts with HIERARCHY"),
        (PLAIN[: PLAIN.index("End")], "line 5: the file is cut off"),
        (PLAIN[:-5], "line 16: the file is cut off: the row has 2 values"),
        (chain(ONE_JOINT, ROWS, 50), "line 16: the file is cut off after 3 of its 50 frames"),
        (chain(ONE_JOINT, []), "no frames"),
        (PLAIN.replace("2.5", "1e300"), "line 15: .* too large"),
        (PLAIN.replace("2.5", "two"), "line 15: expected a number"),
        (PLAIN.replace("2.5", "2.5 2.5"), "line 15: the row has 4 values, but the skeleton has 3"),
        (PLAIN.replace("0.5 0 0", "nan 0 0"), "line 4: .* NaN"),
        (PLAIN.replace("0.5 0 0", "0.5 0"), "line 5: expected a number, not 'CHANNELS'"),
        (PLAIN.replace("Xrotation", "Wrotation"), "line 5: .* 'Wrotation'"),
        (PLAIN.replace("}\n", "", 1), "line 10: expected .* in 'j0', not 'MOTION'"),
        (PLAIN.replace("Frame Time: 0.04\n", ""), "line 13: expected a line such as 'Frame Time"),
        (chain([("0 0 0", "")], []), "no channels"),
    ],
    ids=lambda value: value if len(value) < 70 else "",
)
def test_a_broken_file_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_bvh(text)


@pytest.mark.parametrize("word", ["NaN", "-inf", "-1.#IND00", "1.#QNAN", "-nan(ind)"])
def test_a_nan_is_bridged_and_its_place_is_kept(word):
    read = parse_bvh(PLAIN.replace("2.5", word))
    assert read.values[:, 1].tolist() == [-7.5, -1.25, 5]
    assert read.line_numbers[read.missing[1]].tolist() == [FIRST_ROW_LINE + 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.glb", b"glTF\x02\0\0\0", "glTF.*Blender"),
        ("a.bvh", b'{\n  "asset": {"version": "2.0"}}', "glTF.*Blender"),
        ("a.bvh", b"Kaydara FBX Binary  \0\x1a\0", "FBX.*Blender"),
        ("a.bvh", b"; FBX 7.4.0 project file", "FBX.*Blender"),
        ("a.FBX", b"", "FBX.*Blender"),
        ("a.txt", b"#!OML:ASF a.asf\r\n:FULLY-SPECIFIED\r\n:DEGREES\r\n1", "AMC.*asf skeleton"),
        ("a", b"\x02\x50\x29\0", "C3D.*markers"),
        ("a.json", b'\xef\xbb\xbf{"extensionsUsed": ["VRM"], "asset": {}}', "glTF.*Blender"),
        ("a.bvh", b'{"scene": 0, "asset": {}}', "glTF.*Blender"),
        ("a.txt", b"1\nroot 9.1 17 2 0 0 0\n", "AMC.*asf skeleton"),
        ("a.xml", b'<?xml version="1.0"?>\n<COLLADA version="1.4.1">', "COLLADA.*Blender"),
        ("a", b"BLENDER-v405", "Blender scene.*Export"),
        ("a.bvh", b"PK\x03\x04\x14\0", "archive.*Unpack"),
    ],
)
def test_another_format_is_named_with_the_way_to_a_bvh(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_bvh(tmp_path / name)


def test_a_bvh_under_another_formats_suffix_is_read(tmp_path):
    assert read_bvh(write_humanoid(tmp_path / "take.fbx", fps=5)).joints[0].name == "Hips"


def test_a_file_that_cannot_be_opened(tmp_path):
    for path in (tmp_path / "missing.bvh", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_bvh(path)


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.bvh"
    with path.open("wb") as file:
        file.truncate(bvh.MAX_BYTES + 1_000_000)
    with pytest.raises(InputError, match=r"501\.0 MB, and the limit is 500 MB"):
        read_bvh(path)


def test_a_chain_may_be_as_deep_as_the_joint_limit():
    joints = [("0 1 0", "Zrotation")] * bvh.MAX_JOINTS
    assert positions(joints, ["0 " * len(joints)])[0, -1] == pytest.approx([0, len(joints) + 1, 0])
    with pytest.raises(InputError, match="limit of 1,000 joints"):
        parse_bvh(chain(joints + joints[:1], []))


@pytest.mark.parametrize(("declared", "line"), [(51, 12), (1, FIRST_ROW_LINE + 50)])
def test_frames_times_joints_is_limited_whatever_is_declared(monkeypatch, declared, line):
    monkeypatch.setattr(bvh, "MAX_JOINT_FRAMES", 100)
    with pytest.raises(InputError, match=f"line {line}: 51 frames of 2 joints are over the limit"):
        parse_bvh(chain(ONE_JOINT, ROWS * 30, declared))


def test_blocks_join_up(monkeypatch):
    text = chain(ONE_JOINT, [f"{i} {2 * i}-{i}" for i in range(50)])
    whole = joint_positions(parse_bvh(text))
    monkeypatch.setattr(bvh, "_BLOCK_CHARACTERS", 40)
    monkeypatch.setattr(kinematics, "_JOINT_FRAMES_AT_ONCE", 14)
    assert joint_positions(parse_bvh(text)) == pytest.approx(whole)
    with pytest.raises(InputError, match=f"line {FIRST_ROW_LINE + 33}: "):
        parse_bvh(text.replace("33 66", "33 six"))


def triples(limit):
    return st.tuples(*[st.floats(-limit, limit)] * 3)


@seeded
@given(st.lists(st.tuples(triples(50), st.permutations("XYZ"), triples(720)), min_size=1, max_size=6))
def test_any_chain_agrees_with_scipy(links):
    joints = [(" ".join(map(str, at)), " ".join(f"{a}rotation" for a in order)) for at, order, _ in links]
    read = parse_bvh(chain(joints, [" ".join(str(angle) for *_, angles in links for angle in angles)]))
    place, turn = np.zeros(3), Rotation.identity()
    for found, (offset, order, angles) in zip(joint_positions(read)[0, :-1], links, strict=True):
        place = place + turn.apply(offset)
        turn = turn * Rotation.from_euler("".join(order), angles, degrees=True)
        assert found == pytest.approx(place, abs=1e-9)
    assert joint_orientations(read, len(links) - 1)[0] == pytest.approx(turn.as_matrix(), abs=1e-9)


@seeded
@given(triples(1e6), st.sampled_from(["{:.4f}", "{:.6E}", "{:+g}", "{!r}"]), st.booleans(), st.booleans())
def test_any_numbers_survive_any_spelling(numbers, form, glued, commas):
    words = [form.format(number) for number in numbers]
    row = " ".join(words).replace(" -", "-" if glued else " -").replace(".", "," if commas else ".")
    assert parse_bvh(chain(ONE_JOINT, [row])).values[0].tolist() == [float(word) for word in words]


@seeded
@given(st.integers(0, len(PLAIN)), st.integers(0, 12), st.text("{} \n-.,e019#EndSiteJOINT\0", max_size=8))
def test_any_damage_is_read_or_refused(start, removed, inserted):
    try:
        read = parse_bvh(PLAIN[:start] + inserted + PLAIN[start + removed :])
    except InputError as error:
        assert str(error).startswith("line ")
    else:
        assert np.isfinite(joint_positions(read)).all()


def test_no_cut_before_the_last_number_passes_in_silence():
    for end in range(PLAIN.rindex(" ")):
        try:
            assert parse_bvh(PLAIN[:end]).warnings
        except InputError:
            continue
