"""The script with which R loads an export of every frame."""

from oz_jupyter.analysis.frames.factor_columns import factor_columns
from oz_jupyter.features.procedure.design.study import StudyDesign

_SCRIPT = r"""# Loads this folder's tables into a list, `study`, with the types that codebook.csv gives.
#   source("FOLDER/load.R", chdir = TRUE)
#   summary(study$blocks)

study <- local({
  # These become factors, with the design's levels first.
  factors <- list(FACTORS)

  read <- function(file) {
    table <- read.csv(file, colClasses = "character", na.strings = "", encoding = "UTF-8", header = FALSE)
    names(table) <- gsub('\ufeff|"', "", unlist(table[1, ]))
    data.frame(table[-1, , drop = FALSE], row.names = NULL, check.names = FALSE)
  }
  convert <- function(values, name, dtype) {
    if (grepl("^int", dtype, ignore.case = TRUE)) return(as.integer(values))
    if (grepl("^float", dtype)) return(as.numeric(values))
    if (grepl("^bool", dtype)) return(as.logical(values))
    if (grepl("^datetime", dtype)) return(as.POSIXct(values, "UTC", format = "%Y-%m-%dT%H:%M:%OS"))
    # Takes off the mark that keeps a spreadsheet from reading text as a formula.
    values <- sub("^'(?='*([\t\r]|\\s*[-=+@]))", "", values, perl = TRUE)
    if (name %in% names(factors)) factor(values, union(intersect(factors[[name]], values), sort(values))) else values
  }
  codebook <- read("codebook.csv")
  frames <- setdiff(sub("\\.csv$", "", list.files(pattern = "\\.csv$")), "codebook")
  c(list(codebook = codebook), sapply(intersect(codebook$frame, frames), simplify = FALSE, function(frame) {
    table <- read(paste0(frame, ".csv"))
    own <- codebook[codebook$frame == frame, ]
    table[] <- Map(convert, table, names(table), own$dtype[match(names(table), own$column)])
    table
  }))
})
"""


def r_script(design: StudyDesign) -> str:
    """Return the script, with this design's factors."""
    procedure = design.procedure
    levels = {"participant": (), "condition": (*procedure.within, *procedure.between), "group": procedure.between}
    levels |= {"task": procedure.tasks, **{name: factor.levels for name, factor in factor_columns(design).items()}}
    listed = (f"    `{name}` = c({', '.join(map(_quoted, own))})" for name, own in levels.items())
    return _SCRIPT.replace("FACTORS", "\n" + ",\n".join(listed) + "\n  ")


def _quoted(text: str) -> str:
    plain = (sign if " " <= sign <= "~" and sign not in '"\\' else f"\\U{ord(sign):08x}" for sign in text)
    return f'"{"".join(plain)}"'
