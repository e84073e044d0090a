"""A linear mixed model by REML, with Satterthwaite's degrees of freedom, as R's lmerTest gives them.

statsmodels' own has only z tests, which reject far too often with a dozen participants.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize
from statsmodels.tools.numdiff import approx_fprime, approx_hess3

from oz_jupyter.core.errors import OzError

_NIL = 1e-3
"""A random effect this small, in units of the residual's deviation, is taken to be none."""


class Estimates(NamedTuple):
    """A regression's coefficients, with the standard error and the degrees of freedom of each."""

    values: np.ndarray
    errors: np.ndarray
    df: np.ndarray


def fit_mixed(y: np.ndarray, x: np.ndarray, people: np.ndarray, cells: Sequence[np.ndarray]) -> Estimates:
    """Fit a random intercept for each person, and for each person in each level of each of `cells`. All are codes."""
    # Scaled, so that one set of tolerances suits seconds and shares alike.
    y_scale, x_scale = y.std(), np.sqrt(np.square(x).mean(axis=0))
    model = _Reml(y / y_scale, x / x_scale, people, [np.zeros_like(people), *cells])
    count = len(cells) + 1
    # In variances, whose slope at 0 is not nil, so that the search can leave the boundary.
    found = optimize.minimize(
        lambda ratios: model.solve(np.sqrt(np.expm1(ratios)), None)[0],
        np.full(count, 0.5),
        method="L-BFGS-B",
        jac="3-point",
        bounds=[(0, 20)] * count,
        options={"ftol": 1e-13, "gtol": 1e-6},
    )
    slope = np.where(found.x > _NIL**2, np.abs(found.jac), -found.jac)
    if not np.isfinite(found.fun) or slope.max() > 1e-2 or found.x.max() > 19:
        raise OzError("The fit did not converge. The measure may hardly vary within a participant. Try fewer terms.")
    spreads = np.sqrt(np.expm1(found.x))
    _, values, variances, sigma = model.solve(spreads, None)
    free = spreads > _NIL

    def solve(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, float]:
        tried = np.zeros(count)
        tried[free] = parameters[:-1]
        return model.solve(tried, parameters[-1])

    best = np.append(spreads[free], sigma)
    covariance = 2 * np.linalg.pinv(approx_hess3(best, lambda at: solve(at)[0], 1e-3 * np.maximum(best, 1e-2)))
    gradient = approx_fprime(best, lambda at: solve(at)[2], 1e-5, centered=True).reshape(len(values), -1)
    df = 2 * np.square(variances) / np.einsum("ij,jk,ik->i", gradient, covariance, gradient)
    return Estimates(values * y_scale / x_scale, np.sqrt(variances) * y_scale / x_scale, df)


class _Reml:
    """Keeps only each person's sums of products, so a fit takes no longer with more rows."""

    def __init__(self, y: np.ndarray, x: np.ndarray, people: np.ndarray, effects: Sequence[np.ndarray]) -> None:
        z = np.hstack([np.eye(codes.max() + 1)[codes] for codes in effects])
        data, self._widths = np.column_stack([x, y]), [codes.max() + 1 for codes in effects]
        own = [people == person for person in range(people.max() + 1)]
        self._zz = np.array([z[rows].T @ z[rows] for rows in own])
        self._zd = np.array([z[rows].T @ data[rows] for rows in own])
        self._dd, self._df = data.T @ data, len(y) - x.shape[1]

    def solve(self, spreads: np.ndarray, sigma: float | None) -> tuple[float, np.ndarray, np.ndarray, float]:
        """Return the deviance, the coefficients, their variances, and `sigma`, which with None is the best one."""
        scale = np.repeat(spreads, self._widths)[:, None]
        inner, cross = np.eye(len(scale)) + scale * self._zz * scale.T, scale * self._zd
        products = self._dd - np.einsum("gij,gik->jk", cross, np.linalg.solve(inner, cross))
        inverse = np.linalg.inv(products[:-1, :-1])
        values = inverse @ products[:-1, -1]
        squares = max(float(products[-1, -1] - products[:-1, -1] @ values), 1e-300)
        variance = squares / self._df if sigma is None else sigma**2
        volume = np.linalg.slogdet(inner)[1].sum() - np.linalg.slogdet(inverse)[1]
        deviance = volume + self._df * np.log(variance) + squares / variance
        return float(deviance), values, variance * np.diag(inverse), variance**0.5
