"""What may leave a run folder: in a dataset, in `report.html` and its figures, or on the pages of `serve`."""

from minesweep.runs.public.view import PublicView, public_view

__all__ = ["PublicView", "public_view"]
