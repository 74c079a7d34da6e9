# Warp is optional, and the type checker must give one verdict whether or not it is installed.
from typing import Any

def __getattr__(name: str) -> Any: ...
