"""The tool with which a backend puts a file under its reply, as the operator can by hand."""

from dataclasses import replace

from pydantic import Field

from oz_jupyter.core.prompt import Brief
from oz_jupyter.core.record import Record
from oz_jupyter.core.tools import Tool

ATTACH_TOOL = "attach_file"


class AttachFile(Record):
    """Put a file under your reply, for the user to open or save. Give its `text`, or its `path`."""

    name: str = Field(min_length=1, max_length=200, description="The name that the user sees, such as results.csv.")
    text: str = Field("", description="The whole content, for a text file.")
    path: str = Field("", description="A file in your working directory, if you have one, relative to that.")


def with_attach_tool(brief: Brief) -> Brief:
    """Return a brief with the tool, unless the study has one of that name."""
    if any(tool.name == ATTACH_TOOL for tool in brief.tools):
        return brief
    schema = AttachFile.model_json_schema()
    tool = Tool(name=ATTACH_TOOL, description=schema.pop("description"), parameters=schema, read_only=False)
    return replace(brief, tools=(*brief.tools, tool))
