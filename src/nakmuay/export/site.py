"""The page with every body. Only the first body's files are made in advance."""

from collections.abc import Iterator, Mapping

from nakmuay.export.page import DATA_NAMES, PICKS, body_folder, data_files, page_files, pick_of
from nakmuay.policy.file import load_policy, shipped_file
from nakmuay.policy.policy import Policy


class Site(Mapping[str, bytes]):
    """Relative URL -> content. The page starts with `policy`, and offers the other bodies' shipped ones."""

    def __init__(self, policy: Policy) -> None:
        others = [name for name in PICKS if name != pick_of(policy) and shipped_file(name).is_file()]
        self._made = page_files(policy, others)
        self._body_of = {body_folder(body) + name: body for body in others for name in DATA_NAMES}
        self._names = (*self._made, *self._body_of)

    def __getitem__(self, name: str) -> bytes:
        if name not in self._made:
            body = self._body_of[name]
            files = data_files(load_policy(shipped_file(body)))
            self._made |= {body_folder(body) + own: content for own, content in files.items()}
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
