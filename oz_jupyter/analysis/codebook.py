"""What every column means, as a frame and as the manual's reference page."""

import pandas as pd

from oz_jupyter.analysis.frames.columns.blocks import scales_of, score_columns
from oz_jupyter.analysis.frames.dataframe import DTYPES, TEXT
from oz_jupyter.analysis.frames.tables import TABLES
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.features.procedure.placement import keys

_PREFACE = """# The frames

Made from the columns' declarations by `make reference`. `study.codebook()` gives the
same as a frame, with your study's scales. [The data](data.md) says which rows a frame has.

These keys mean the same wherever they stand. `block` can be missing where a row may belong to none.
"""


def codebook(design: StudyDesign) -> pd.DataFrame:
    """Return a row for each column of each frame, with the design's own scales."""
    rows = [
        (table.name, column.name, str(DTYPES[column.kind]), column.meaning)
        for table in TABLES
        for column in table.columns
    ]
    scales = {scale.name: (form, scale) for form in design.forms.values() for scale in form.scales}
    for column, (name, when) in score_columns(scales_of(design)).items():
        form, scale = scales[name]
        reverse = f", with {', '.join(scale.reverse)} reversed" if scale.reverse else ""
        asked = "after the block" if when == "block" else f"once, {when} all the blocks"
        meaning = f"The {scale.by} of {', '.join(scale.items)}{reverse}, in the form {form.name}. Asked {asked}"
        rows.append(("blocks", column, "float64", f"{meaning}. {form.credit}" if form.credit else meaning))
    return pd.DataFrame(rows, columns=["frame", "column", "dtype", "meaning"], dtype=TEXT)


def reference_page() -> str:
    shared = {(key.name, key.meaning) for key in keys()}
    head = ["| Column | Type | Meaning |", "|---|---|---|"]
    lines = [_PREFACE, *head, *(f"| `{key.name}` | `{DTYPES[key.kind]}` | {key.meaning} |" for key in keys())]
    for table in TABLES:
        named = [f"`{column.name}`" for column in table.columns if (column.name, column.meaning) in shared]
        lines += [
            "",
            f"## `{table.name}()`",
            "",
            f"One row is {table.row}." + (f" Keys: {', '.join(named)}." if named else ""),
        ]
        own = (column for column in table.columns if (column.name, column.meaning) not in shared)
        lines += ["", *head, *(f"| `{column.name}` | `{DTYPES[column.kind]}` | {column.meaning} |" for column in own)]
    return "\n".join(lines) + "\n"
