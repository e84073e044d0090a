"""Every frame's declaration: those that need several features, and then each feature's own."""

from typing import Any

from oz_jupyter.analysis.frames.columns.blocks import BLOCKS, SCALES
from oz_jupyter.analysis.frames.columns.cells import CELLS
from oz_jupyter.analysis.frames.columns.events import CODE_EVENTS, EVENTS, SPANS
from oz_jupyter.analysis.frames.columns.project import FILE_CHANGES, FILE_LINES, RUNS
from oz_jupyter.analysis.frames.columns.sessions import SESSIONS
from oz_jupyter.analysis.frames.columns.tool_calls import TOOL_CALLS
from oz_jupyter.analysis.frames.columns.turns import DRAFTS, TURNS
from oz_jupyter.core.columns import FrameTable
from oz_jupyter.features.registry import FEATURES

TABLES: tuple[FrameTable[Any], ...] = (
    *(TURNS, DRAFTS, TOOL_CALLS, CODE_EVENTS, CELLS, FILE_CHANGES, FILE_LINES, RUNS, BLOCKS, SESSIONS, EVENTS),
    *(table for feature in FEATURES for table in feature.tables),
)
DERIVED = tuple(table for table in (*TABLES, SCALES, SPANS) if table.rows)
"""Those whose rows are kept in each session's folder. The last two only help to make others."""
