from nakmuay.render.fonts import USUAL_FAMILY, family_for


def test_another_font_is_chosen_only_for_letters_that_the_usual_one_lacks():
    assert family_for("fouetté удар") == USUAL_FAMILY
    # Script capital A is in the maths fonts that come with matplotlib. Nothing has the last character.
    assert family_for("\U0001d49c") != USUAL_FAMILY
    assert family_for("\U000dffff") == USUAL_FAMILY
