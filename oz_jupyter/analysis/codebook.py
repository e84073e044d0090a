"""What every column means, as a frame."""

import pandas as pd

from oz_jupyter.analysis.frames.columns.blocks import scales_of, score_columns
from oz_jupyter.analysis.frames.dataframe import DTYPES, TEXT
from oz_jupyter.analysis.frames.factor_columns import in_frame
from oz_jupyter.analysis.frames.tables import TABLES
from oz_jupyter.features.procedure.design.study import StudyDesign
from oz_jupyter.files.manual import without_links


def codebook(design: StudyDesign) -> pd.DataFrame:
    """Return a row for each column of each frame, with the design's own factors and scales."""
    rows = [
        (table.name, column.name, str(DTYPES[column.kind]), without_links(column.meaning))
        for table in TABLES
        for column in table.columns
    ]
    for table in TABLES:
        for column, factor in in_frame(design, [column.name for column in table.columns]).items():
            meaning = f"The level of the factor {factor.name}, {factor.varied} participants: {', '.join(factor.levels)}"
            rows.append((table.name, column, str(TEXT), meaning))
    scales = {scale.name: (form, scale) for form in design.forms.values() for scale in form.scales}
    for column, (name, when) in score_columns(scales_of(design)).items():
        form, scale = scales[name]
        reverse = f", with {', '.join(scale.reverse)} reversed" if scale.reverse else ""
        asked = f"after the {when}" if when in ("block", "day") else f"once, {when} all the blocks"
        meaning = f"The {scale.by} of {', '.join(scale.items)}{reverse}, in the form {form.name}. Asked {asked}"
        rows.append(("blocks", column, "float64", f"{meaning}. {form.credit}" if form.credit else meaning))
    return pd.DataFrame(rows, columns=["frame", "column", "dtype", "meaning"], dtype=TEXT)
