"""Ask for the optional dependencies."""

from importlib.util import find_spec

from wordshape.errors import UserError


def require(purpose: str, *packages: str) -> None:
    if missing := [package for package in packages if find_spec(package) is None]:
        raise UserError(f"{purpose} needs more packages. Run: pip install {' '.join(missing)}")
