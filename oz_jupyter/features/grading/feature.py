"""How grading joins the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.features.grading.messages import Grade
from oz_jupyter.features.grading.state import folds


class GradingFeature(Feature):
    folds = folds
    service = "oz_jupyter.features.grading.service.grader:Grader"
    requests = (Grade,)


FEATURE = GradingFeature()
