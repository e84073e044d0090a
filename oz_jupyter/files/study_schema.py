"""The JSON Schema of `study.toml`, for an editor's completion. Oz's own checks go further, and have the last word."""

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from oz_jupyter.features.procedure.design.parsing import StudyFile
from oz_jupyter.features.registry import FEATURES
from oz_jupyter.files.manual import without_links


class ForToml(GenerateJsonSchema):
    """Leaves out what nobody can write: null, the fields that Oz sets, and defaults in their stored form."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        table, hidden = super().model_schema(schema), schema["cls"].set_by_oz
        table["properties"] = {key: shape for key, shape in table["properties"].items() if key not in hidden}
        for shape in table["properties"].values():
            if "description" in shape:  # An editor shows it, where a link to the manual would lead nowhere.
                shape["description"] = without_links(shape["description"])
        table.pop("required", None)  # A table that is still being typed is no mistake.
        return table | {"additionalProperties": False}


def study_schema() -> JsonSchemaValue:
    """Return the schema, with the settings of every feature."""
    model = StudyFile[FEATURES.settings_type]  # type: ignore[name-defined]
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An oz-jupyter study"}
    return model.model_json_schema(schema_generator=ForToml) | header
