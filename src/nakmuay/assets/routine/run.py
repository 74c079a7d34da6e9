"""Runs the exported routine. It needs only: pip install mujoco numpy onnxruntime"""

import argparse
from pathlib import Path

import mujoco
import numpy as np
import onnxruntime

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shove", type=float, default=0, help="newtons on the chest, for 0.16 s")
parser.add_argument("--heading", type=float, default=0, help="where it comes from: 0 in front, 90 his left")
parser.add_argument("--at", type=int, help="the tick of the shove; by default, the end of the routine")
options, here = parser.parse_args(), Path(__file__).parent

model = mujoco.MjModel.from_xml_string((here / "fighter.xml").read_text("utf-8"))
data = mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, model.key("stance").id)
mujoco.mj_step1(model, data)
policy = onnxruntime.InferenceSession(here / "routine.onnx")
ticks = int(policy.get_modelmeta().custom_metadata_map["ticks"])
at, heading = ticks if options.at is None else options.at, np.radians(options.heading)
force = -options.shove * np.array([np.cos(heading), np.sin(heading), 0])

memory, poses = np.zeros(policy.get_inputs()[-1].shape, np.float32), []
for tick in range(max(ticks, at) + 150):  # 20 ms each, and 3 s more to see that he stays up
    state = {name: getattr(data, name) for name in ("qpos", "qvel", "xpos", "site_xpos", "sensordata")}
    data.ctrl[:], memory = policy.run(None, state | {"tick": np.array(tick), "memory": memory})
    data.body("chest").xfrc_applied[:3] = force * (at <= tick < at + 8)
    mujoco.mj_step(model, data, nstep=10)
    mujoco.mj_step1(model, data)  # Brings positions up to date, and keeps the last step's foot forces.
    poses.append(data.qpos.copy())

lowest = min(pose[2] for pose in poses)
print(f"He {'stayed up' if lowest > 0.55 else 'fell'}: at its lowest, his pelvis was {lowest:.2f} m high.")
