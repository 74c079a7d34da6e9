"""Every muscle's plain name. The report, its charts, its film and the page all take them from here."""

from nakmuay.body.skeleton import SIDES

_LEG_MUSCLES = {
    "abd": "hip abductors", "add": "hip adductors",
    "addbrev": "adductor brevis", "addlong": "adductor longus",
    "addmag_dist": "distal adductor magnus", "addmag_isch": "ischial adductor magnus",
    "addmag_mid": "middle adductor magnus", "addmag_prox": "proximal adductor magnus",
    "bflh": "biceps femoris long head", "bfsh": "biceps femoris short head",
    "bifemsh": "biceps femoris short head",
    "edl": "extensor digitorum longus", "ehl": "extensor hallucis longus",
    "fdl": "flexor digitorum longus", "fhl": "flexor hallucis longus",
    "gaslat": "lateral gastrocnemius", "gasmed": "medial gastrocnemius", "gastroc": "gastrocnemius",
    "glmax1": "upper gluteus maximus", "glmax2": "middle gluteus maximus", "glmax3": "lower gluteus maximus",
    "glmed1": "anterior gluteus medius", "glmed2": "middle gluteus medius",
    "glmed3": "posterior gluteus medius",
    "glmin1": "anterior gluteus minimus", "glmin2": "middle gluteus minimus",
    "glmin3": "posterior gluteus minimus",
    "glutmax": "gluteus maximus", "grac": "gracilis", "hamstrings": "hamstrings",
    "iliacus": "iliacus", "iliopsoas": "iliopsoas",
    "perbrev": "peroneus brevis", "perlong": "peroneus longus", "piri": "piriformis", "psoas": "psoas",
    "recfem": "rectus femoris", "rectfem": "rectus femoris", "sart": "sartorius",
    "semimem": "semimembranosus", "semiten": "semitendinosus", "soleus": "soleus",
    "tfl": "tensor fasciae latae", "tibant": "tibialis anterior", "tibpost": "tibialis posterior",
    "vasint": "vastus intermedius", "vaslat": "vastus lateralis", "vasmed": "vastus medialis",
    "vasti": "vasti",
}  # fmt: skip

# A pair is no real muscle, so each of the two is named for what it does: `_plus` first, then `_minus`.
_BENDS, _TURNS = ("flexor", "extensor"), ("leftward rotator", "rightward rotator")
_ACTIONS = {
    "lean": _BENDS, "nod": _BENDS, "flex": _BENDS, "elbow": _BENDS, "knee": _BENDS,
    "toes": ("extensor", "flexor"), "ankle_flex": ("dorsiflexor", "plantar flexor"),
    "side": ("rightward bender", "leftward bender"), "twist": _TURNS, "turn": _TURNS,
    "forward": ("protractor", "retractor"), "raise": ("elevator", "depressor"),
    "abduct": ("abductor", "adductor"), "roll": ("evertor", "invertor"),
    "inward": ("internal rotator", "external rotator"), "outward": ("external rotator", "internal rotator"),
    "pronate": ("pronator", "supinator"), "deviate": ("radial deviator", "ulnar deviator"),
}  # fmt: skip
_PLACES = {
    "lumbar": "lower back", "ribs": "mid back", "chest": "upper back", "girdle": "shoulder girdle",
    "toes": "toe",
}  # fmt: skip


def muscle_label(name: str) -> str:
    """`left_recfem` is the left rectus femoris, and `left_elbow_minus` the left elbow extensor."""
    side, _, rest = name.partition("_")
    if side in SIDES:
        return f"{side} {_LEG_MUSCLES.get(rest) or muscle_label(rest)}"
    hinge, _, pull = name.rpartition("_")
    place, _, motion = hinge.partition("_")
    plus, minus = _ACTIONS.get(hinge) or _ACTIONS[motion]
    return f"{_PLACES.get(place, place)} {plus if pull == 'plus' else minus}"
