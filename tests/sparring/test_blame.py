import numpy as np
import pytest

from nakmuay.sparring.blame import blamed


def marked(*decisions):
    return np.isin(np.arange(50), decisions)[:, None]


@pytest.mark.parametrize(
    ("begun", "pressed", "ended", "charged"),
    [
        ((10, 30), (8, 26, 35), (), 26),  # The press at 35 was still waiting.
        ((10,), (8,), (), 40),  # That kick was over long ago.
        ((30,), (26,), (33,), 40),  # It belongs to the episode before.
        ((20,), (), (), 0),  # It was pressed before the batch began.
    ],
)
def test_a_fall_is_charged_to_the_press_of_his_last_kick(begun, pressed, ended, charged):
    moved = blamed(marked(40).astype(int), marked(*begun), marked(*pressed), marked(*ended, 40))
    assert moved.tolist() == marked(charged).tolist()
