"""Balance analysis for tabletop games. The names in `__all__` are the public interface."""

from simlab._errors import StudyError
from simlab._version import __version__

__all__ = ["StudyError", "__version__"]
