"""Views of a window's memory."""

from .._native import Win, buffer, view_of_window
from ._extending import extends


@extends(Win)
class _Win(Win):
    def tomemory(self) -> buffer:
        """Views this process's part of the window. The view stays valid after ``Free``."""
        return view_of_window(self, *self.attrs[:2])

    def Shared_query(self, rank: int) -> tuple[buffer, int]:
        """Views a rank's part of the window, if it is in reach, and gives its unit."""
        size, disp_unit, address = self._shared_query(rank)
        return view_of_window(self, address, size), disp_unit
