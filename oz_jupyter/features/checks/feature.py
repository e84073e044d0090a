"""How checks join the core."""

from oz_jupyter.core.feature import Feature
from oz_jupyter.features.checks.settings import CheckSettings


class ChecksFeature(Feature):
    settings = CheckSettings
    service = "oz_jupyter.features.checks.service:ChecksService"
