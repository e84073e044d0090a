"""A study's summaries and tests. SciPy and statsmodels are slow to load, so imports are late."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from oz_jupyter.analysis.frames.factor_columns import factor_columns
from oz_jupyter.analysis.frames.study_frames import Frames
from oz_jupyter.core.errors import OzError
from oz_jupyter.features.procedure.inclusion import Include, Inclusion
from oz_jupyter.log.reading import LogReader
from oz_jupyter.progress import progress


class Statistics(Frames):
    """A study's frames, with the summaries and tests of them."""

    def __init__(self, source: LogReader) -> None:
        super().__init__(source)
        self._results: tuple[int, dict[str, pd.DataFrame]] = (0, {})

    def measures(self, by: str | None = "condition", *, include: Include = ()) -> pd.DataFrame:
        """Return summary figures, such as waits and success rates, each with the number that it is based on.

        Args:
            by: What to split by: "condition", "group", "task", "participant", "session", "block", a factor or None.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.measures(by="task")
        """
        from oz_jupyter.analysis.stats.measures import measures

        named = sorted(Inclusion.of(include).named)

        def make() -> pd.DataFrame:
            turns, drafts, blocks = (frame(include=named) for frame in (self.turns, self.drafts, self.blocks))
            return measures(turns, drafts, blocks, by, factor_columns(self._design()))

        return self._remembered(make, "measures", by, named)

    @progress("Testing")
    def compare(
        self,
        measures: str | Iterable[str],
        data: pd.DataFrame | None = None,
        *,
        by: str = "condition",
        test: str = "t",
        include: Include = (),
    ) -> pd.DataFrame:
        """Test each pair of conditions, and return a row for each measure and pair.

        The tests use each participant's mean, and are paired where the design is. Holm's correction covers the table.

        Args:
            measures: One or more numeric columns of `blocks()` or `turns()`, or of `data`.
            data: Your own table, with the columns participant and condition.
            by: The column that holds what is compared. In a mixed design, "group" compares the `between` conditions.
            test: "t" for t tests, or "rank" for Wilcoxon and Mann-Whitney tests.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.compare("latency_s")
        """
        from oz_jupyter.analysis.stats.compare import compare

        names = list(measures) if isinstance(measures, Iterable) and not isinstance(measures, str) else measures
        named = sorted(Inclusion.of(include).named)
        make = partial(compare, self, names, data, by, test, named)
        return self._remembered(make, "compare", names, by, test, named) if data is None else make()

    @progress("Testing")
    def anova(
        self,
        measure: str,
        data: pd.DataFrame | None = None,
        *,
        factors: str | Iterable[str] | None = None,
        test: str = "f",
        include: Include = (),
    ) -> pd.DataFrame:
        """Test the design's main effects and interactions, and return a row for each.

        The ANOVA is repeated-measures, between or mixed, as the design is.

        Args:
            measure: A numeric column of `blocks()` or `turns()`, or of `data`.
            data: Your own table, with the column participant. Whether a factor is within is read from it.
            factors: The columns to test. By default they are the design's factors, or else its conditions.
            test: "f", or "rank" for Friedman's test, Kruskal and Wallis's, or the aligned rank transform.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.anova("latency_s")
        """
        from oz_jupyter.analysis.stats.anova import anova
        from oz_jupyter.analysis.stats.samples import Samples

        if not isinstance(measure, str):
            raise OzError('Name one column to test, as in anova("time_s").')
        return anova(Samples(self, [measure], data, include), measure, factors, test)

    @progress("Testing")
    def model(self, formula: str, data: pd.DataFrame | None = None, *, include: Include = ()) -> pd.DataFrame:
        """Fit a regression that allows for each participant's repeated measures, and return a row for each term.

        It is a mixed model, or for a measure of 0 and 1 a logistic regression with errors clustered by participant.

        Args:
            formula: Such as "time_s ~ condition + task", in the columns of `blocks()` or `turns()`, or of `data`.
            data: Your own table, with the column participant.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.model("log(latency_s) ~ condition")
        """
        from oz_jupyter.analysis.stats.regression import model, variables
        from oz_jupyter.analysis.stats.samples import Samples

        return model(Samples(self, [variables(formula)[1]], data, include), formula)

    @progress("Testing")
    def time_to_success(
        self, data: pd.DataFrame | None = None, *, by: str = "condition", include: Include = ()
    ) -> pd.DataFrame:
        """Compare how soon tasks were solved, with time-outs as censored, and return a row for each pair of conditions.

        Args:
            data: Your own table, with the columns participant, condition, time_s and timed_out, and perhaps success.
            by: The column that holds what is compared, such as a factor.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.time_to_success()
        """
        from oz_jupyter.analysis.stats.samples import Samples
        from oz_jupyter.analysis.stats.survival import time_to_success

        return time_to_success(Samples(self, ["time_s"], data, include), by)

    @progress("Testing")
    def order_effects(
        self, measures: str | Iterable[str], data: pd.DataFrame | None = None, *, include: Include = ()
    ) -> pd.DataFrame:
        """Test whether a block's position mattered, or the condition that came first. Returns a row for each.

        Args:
            measures: One or more numeric columns of `blocks()`, or of `data`.
            data: Your own table, with the columns participant, condition and position.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.order_effects("time_s")
        """
        from oz_jupyter.analysis.stats.order import order_effects
        from oz_jupyter.analysis.stats.samples import Samples, names_of

        names = names_of(measures, 'order_effects("time_s")')
        return order_effects(Samples(self, names, data, include), names)

    @progress("Testing")
    def consistency(self, *, include: Include = ()) -> pd.DataFrame:
        """Return Cronbach's alpha for each scale of the forms, in each condition.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.consistency()
        """
        from oz_jupyter.analysis.stats.consistency import consistency
        from oz_jupyter.analysis.stats.samples import Samples

        return consistency(Samples(self, [], None, include), self.answers(include=include))

    @progress("Testing")
    def detectability(self, *, include: Include = ()) -> pd.DataFrame:
        """Test whether a reply's wait or length shows that it was written by hand, reviewed or automatic.

        Args:
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.detectability()
        """
        from oz_jupyter.analysis.stats.detectability import detectability

        return detectability(self.turns(include=include))

    @progress("Testing")
    def readiness(self, threshold: float = 0.8, *, include: Include = ()) -> pd.DataFrame:
        """Return a row for each kind of request, with how often its drafts were good enough to send unedited.

        Args:
            threshold: The share of unedited drafts that the lower 95% bound must reach, for the kind to be ready.
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.readiness(threshold=0.9)
        """
        from oz_jupyter.analysis.stats.readiness import readiness

        return readiness(self.turns(include=include), self.drafts(include=include), threshold)

    @progress("Testing")
    def agreement(self, level: str = "nominal", *, include: Include = ()) -> pd.DataFrame:
        """Return Cohen's kappa for each pair of coders and Krippendorff's alpha for all, for each scheme of labels.

        Args:
            level: The labels' level of measurement: "nominal", "ordinal", "interval" or "ratio".
            include: What to add to the rows that count, such as "pilot" or ["withdrawn", "excluded"].

        Example:
            study.agreement()
        """
        from oz_jupyter.analysis.stats.agreement import agreement

        return agreement(self.labels(include=include), level)

    def _remembered(self, make: Callable[[], pd.DataFrame], *question: object) -> pd.DataFrame:
        """Return a copy of the last answer to this question, if nothing has been logged since."""
        with self._derived.now() as derived:
            if self._results[0] != derived.study.position:
                self._results = (derived.study.position, {})
            answers, key = self._results[1], repr(question)
            if key not in answers:
                answers[key] = make()
            return type(answers[key])(answers[key].copy())  # A copy alone is a plain DataFrame.
