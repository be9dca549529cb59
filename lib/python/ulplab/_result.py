"""What a command returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from . import _core

_STALE = "<p>There is no plot, because a file has changed or moved since this was measured.</p>"


class Result(dict[str, Any]):
    """A command's JSON. `print` gives the command's text, and a notebook draws its tables and plots.

    Both show the result as it was returned, whatever is done to the dict afterwards.
    """

    def __init__(self, *items: Any, **more: Any) -> None:
        """Takes what a dict does, since libraries build a mapping's copy by calling its type."""
        super().__init__(*items, **more)
        self._text: str | None = None
        self._html: str | None = None
        self._with_plots: Callable[[], Mapping[str, Any]] | None = None

    @classmethod
    def of(
        cls, views: Mapping[str, Any], with_plots: Callable[[], Mapping[str, Any]] | None = None
    ) -> Result:
        """`with_plots` makes the views again. It runs at the first drawing, and must be picklable."""
        result = cls(views["json"])
        result._text, result._html, result._with_plots = views["text"], views["html"], with_plots
        return result

    def __str__(self) -> str:
        return repr(self) if self._text is None else self._text.removesuffix("\n")

    def _repr_html_(self) -> str | None:
        if self._with_plots is not None:
            try:
                again = self._with_plots()
            except _core.Error:
                again = {}
            if again.get("text") != self._text:
                return f"{self._html}{_STALE}"
            self._html, self._with_plots = again["html"], None
        return self._html
