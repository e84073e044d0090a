"""How grading joins the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.grading.messages import Grade
from oz_jupyter.features.grading.state import folds
from oz_jupyter.features.procedure.state import progress_of


class GradingFeature(Feature):
    folds = folds
    service = "oz_jupyter.features.grading.service.grader:Grader"
    requests = (Grade,)

    def stays_loaded(self, session: SessionState) -> bool:
        """Its tests are still to be run, or could not be and may be tried again."""
        blocks = progress_of(session).blocks if session.status != "withdrawn" else []
        return any(block.code and block.tests.success is None if block.tests else block.gradable for block in blocks)
