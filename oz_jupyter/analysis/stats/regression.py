"""A regression that allows for each participant's repeated measures."""

import re
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from formulaic import Formula, ModelMatrix, model_matrix
from formulaic.errors import FormulaicError
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from scipy import stats

from oz_jupyter.analysis.stats.mixed import Estimates, fit_mixed
from oz_jupyter.analysis.stats.results_table import Findings
from oz_jupyter.analysis.stats.samples import Samples, at_limit, numbers, texts
from oz_jupyter.core.errors import OzError

_EXAMPLE = 'model("time_s ~ condition + task + position")'
_FEWEST = 4
_MOST_TERMS = 200
_MOST_CELLS = 64
_ASSUMES = {
    "linear regression": "Each participant has one row. The residuals are roughly normal. Errors are robust (HC3).",
    "mixed model": "The residuals and the random effects are roughly normal. The fit is by REML, with Satterthwaite's "
    "degrees of freedom.",
    "logistic regression": "Participants are independent, and their own rows need not be. Estimates are log odds for "
    "the population, with bias-reduced errors that are clustered by participant (Mancl and DeRouen).",
}


def variables(formula: object) -> tuple[str, str, list[str]]:
    """Return a formula with no term for the participant, the column that it explains, and its other columns."""
    if not isinstance(formula, str) or formula.count("~") != 1:
        raise OzError(f"A formula has a measure, a ~ and the terms, as in {_EXAMPLE}.")
    formula = re.sub(r"\+\s*\(\s*1\s*\|\s*participant\s*\)", "", formula)
    if "|" in formula:
        raise OzError("Leave random effects out of the formula. Oz adds those for the participant by itself.")
    try:
        measure, terms = (sorted(map(str, Formula(side).required_variables)) for side in formula.split("~"))
    except (FormulaicError, SyntaxError) as error:
        raise OzError(f"The formula cannot be read: {_first_line(error)} Write it as in {_EXAMPLE}.") from None
    if len(measure) != 1 or "participant" in terms:
        raise OzError(f"Put one measure before the ~, and leave participant out, as in {_EXAMPLE}.")
    return formula, measure[0], terms


def model(samples: Samples, formula: str) -> pd.DataFrame:
    """Return a row for each coefficient."""
    formula, measure, terms = variables(formula)
    rows = samples.rows(measure, terms)
    complete = rows[list(dict.fromkeys(["participant", measure, *terms]))].notna().all(axis=1)
    who, used = texts(rows, "participant"), rows[complete]
    lacking = (~complete).groupby(who.to_numpy()).agg(["sum", "size"])
    reasons = {
        str(person): "no value" if gaps == size else f"{gaps} of {size} rows"
        for person, gaps, size in lacking[lacking["sum"] > 0].itertuples()
    }
    dropped, people = samples.dropped(reasons, who), pd.factorize(who[complete])[0]
    if (count := len(set(people))) < _FEWEST:
        raise OzError(f"A model needs {_FEWEST} participants with every value, and has {count}. Left out: {dropped}.")
    data = pd.DataFrame({measure: numbers(used, measure), **{name: _term(samples, used, name) for name in terms}})
    y, x = _matrices(formula, data)
    method, estimates, more = _fit(y, x, people, data)
    references = ", ".join(
        f"{name} = {data[name].cat.categories[0]}" for name in terms if data[name].dtype == "category"
    )
    more += f" Levels are compared with {references}." if references else ""
    more += (
        " A term that is in an interaction is its effect where the others in it are at their first level, or 0."
        * any(len(term.factors) > 1 for term in x.model_spec.terms)
    )
    values, errors, df = estimates
    margin = stats.t.ppf(0.975, df) * errors
    table: dict[str, object] = {
        "measure": formula.partition("~")[0].strip(),
        "term": list(x.columns),
        "estimate": values,
    }
    table |= {"ci_low": values - margin, "ci_high": values + margin, "se": errors, "statistic": values / errors}
    table |= {"df": df.astype(float), "p": 2 * stats.t.sf(np.abs(values / errors), df), "test": method, "n": count}
    assumes = _ASSUMES[method] + more + at_limit(used, measure)
    return Findings(table | {"rows": len(used), "assumes": assumes, "dropped": dropped})


def _term(samples: Samples, rows: pd.DataFrame, name: str) -> object:
    """Return a column as numbers, or as categories whose first is the one that the others are compared with."""
    column = rows[name].infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.remove_unused_categories()
    elif is_numeric_dtype(column) and not is_bool_dtype(column):
        return rows[name].astype("int64") if pd.api.types.is_integer_dtype(column) else numbers(rows, name)
    else:
        values = texts(rows, name)
        categories = pd.Series(pd.Categorical(values, samples.levels(name, values)), rows.index)
    if not 1 < (count := len(categories.cat.categories)) <= _MOST_TERMS:
        raise OzError(
            f"{name} has {'only one value' if count < 2 else 'too many values'}. Leave it out of the formula."
        )
    return categories


def _matrices(formula: str, data: pd.DataFrame) -> tuple[np.ndarray, ModelMatrix]:
    try:
        with np.errstate(all="ignore"):
            left, x = model_matrix(formula, data, context={}, na_action="ignore")
    except FormulaicError as error:
        raise OzError(f"The formula cannot be worked out: {_first_line(error)}") from None
    if left.shape[1] != 1 or not 0 < x.shape[1] <= _MOST_TERMS:
        raise OzError(f"A formula has one measure and up to {_MOST_TERMS} coefficients, as in {_EXAMPLE}.")
    for name, column in (*left.items(), *x.items()):
        if not np.isfinite(column.to_numpy(float)).all():
            raise OzError(f"{name} is not a number in every row. For example, 0 has no logarithm.")
    matrix = x.to_numpy(float)
    matrix = matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)
    if np.linalg.matrix_rank(matrix) < len(x.columns):
        name = next(name for at, name in enumerate(x.columns, 1) if np.linalg.matrix_rank(matrix[:, :at]) < at)
        raise OzError(
            f"{name} cannot be told apart from the terms before it. A cell is empty, or two terms always go together. "
            "Leave one of them out."
        )
    return left.to_numpy(float)[:, 0], x


def _fit(y: np.ndarray, terms: ModelMatrix, people: np.ndarray, data: pd.DataFrame) -> tuple[str, Estimates, str]:
    """Return the method's name, its estimates, and what more there is to say of it."""
    x, count = terms.to_numpy(float), people.max() + 1
    df = count - int((pd.DataFrame(x).groupby(people).nunique() == 1).all().sum())
    plain = sm.OLS(y, x).fit(cov_type="HC3") if len(y) > x.shape[1] + 1 and df > 1 else None
    if plain is None:
        raise OzError(f"{count} participants with {len(y)} rows are too few for {x.shape[1]} coefficients. Use fewer.")
    if plain.ssr <= 1e-20 * np.square(y).sum():
        raise OzError("The measure does not vary, or the terms give it exactly, so there is nothing to test.")
    if np.isin(y, (0, 1)).all():
        return "logistic regression", _logistic(y, x, people, df), ""
    if len(y) == count:
        if plain.get_influence().hat_matrix_diag.max() > 1 - 1e-8:
            raise OzError("A level or a cell has only one participant, so its error cannot be known. Use fewer terms.")
        return "linear regression", Estimates(plain.params, plain.bse, np.full(x.shape[1], df)), ""
    cells = _repeated_cells(terms, people, data)
    each = "".join(f", and for each participant in each {name}" for name in cells)
    return (
        "mixed model",
        fit_mixed(y, x, people, list(cells.values())),
        f" It has an intercept for each participant{each}.",
    )


def _repeated_cells(x: ModelMatrix, people: np.ndarray, data: pd.DataFrame) -> dict[str, np.ndarray]:
    """Return the cell of each row, for each term in whose cells a person has several rows.

    People differ in how a condition affects them. Left out, that would make each further turn count as a new person.
    """
    found, seen = {}, {people.tobytes()}
    for term, names in x.model_spec.term_variables.items():
        columns = sorted(name for name in map(str, names) if name in data)
        if columns and (cells := data.groupby(columns, observed=True).ngroup().to_numpy()).max() < _MOST_CELLS:
            own = pd.factorize(people * _MOST_CELLS + cells)[0]
            if own.tobytes() not in seen and own.max() < 0.9 * len(own):
                found[str(term)] = cells
            seen.add(own.tobytes())
    return found


def _logistic(y: np.ndarray, x: np.ndarray, people: np.ndarray, df: int) -> Estimates:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # Each is checked for below.
        try:
            fit = sm.GEE(y, x, people, family=sm.families.Binomial()).fit(cov_type="bias_reduced")
        except (ValueError, np.linalg.LinAlgError):
            fit = None
        if fit is None or not fit.converged or np.abs(x @ fit.params).max() > 15 or not (fit.bse > 1e-6).all():
            raise OzError(
                "The fit did not converge. Usually the measure is always 0, or always 1, at some level of a term, or "
                "nobody's value differs between the levels. Use fewer terms, or compare(), whose test is exact."
            )
    return Estimates(np.asarray(fit.params), np.asarray(fit.bse), np.full(x.shape[1], df))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".") + "."
