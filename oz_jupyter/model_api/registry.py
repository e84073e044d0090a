"""The one list of APIs."""

from oz_jupyter.model_api.api import ApiName, ModelApi
from oz_jupyter.model_api.chat import ChatApi
from oz_jupyter.model_api.messages import MessagesApi
from oz_jupyter.model_api.responses import ResponsesApi

APIS: dict[ApiName, ModelApi] = {api.name: api for api in (ChatApi(), ResponsesApi(), MessagesApi())}
