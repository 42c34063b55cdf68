"""The schemas that clients are shown: flat, short, and with nothing in them that is untrue."""

from functools import cache
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from todo_mcp.arguments import CreateWithSteps, Details, Filter, UpdateTodo, Versioned
from todo_mcp.models import Given, Page, Todo
from todo_mcp.repeat import Pattern, Repeat
from todo_mcp.values import Model

Schema = dict[str, Any]

# These work all the same. They serve the bot or a channel's list, or another field or tool does their job.
_UNADVERTISED: dict[type[Model], str] = {
    Filter: "without_priority without_words all_tags has_reminders slipped_from assignee unassigned work_only "
    "source_url with_history",
    Details: "remind_at announces_to assignee assignee_timezone",
    Versioned: "expected_created_at",
    UpdateTodo: "source_url replace_in_title move remind_before must_remind occurrence undoes_completion "
    "expected_status expected_due_date",
    Repeat: "also until_time exceptions paused start start_time keeps_timezone",
    Todo: "remind_at snoozed_until muted creator assignee announces_to source_url created_at updated_at "
    "moved_later_at completions channel",
    Given: "assignee_away assignee_back_at",
    Page: "channels",
}
# No default is among them: a model sends defaults back, and in an update that would wipe the todo.
_KEYWORDS = ("type", "description", "enum", "required", "minimum", "maximum", "minItems", "maxItems", "maxLength")
_NULL = {"type": "null"}
_STEP = {  # it takes all that a todo does, which is not worth saying twice
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("title", "description", "due_date")},
    "required": ["title"],
}


class _Advertised(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        made = super().model_schema(schema)
        hidden = " ".join(names for model, names in _UNADVERTISED.items() if issubclass(schema["cls"], model)).split()
        made["properties"] = {name: each for name, each in made["properties"].items() if name not in hidden}
        made.pop("description", None)  # a docstring is for those who read the code
        if not issubclass(schema["cls"], Pattern):  # a rule is given out with its nulls, and may be sent back
            for name, each in made["properties"].items():
                if not (schema["cls"] is UpdateTodo and name in Todo.model_fields):  # there, null clears
                    _drop_null(each)
        if schema["cls"] is CreateWithSteps:
            made["properties"]["steps"]["items"] = _STEP
        return made

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> Schema:
        return {key: value for key, value in super().dataclass_schema(schema).items() if key != "description"}


def _drop_null(schema: Schema) -> None:
    if "anyOf" in schema:
        schema["anyOf"] = [each for each in schema["anyOf"] if each != _NULL]


def _flat(node: Schema, definitions: Schema) -> Schema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    flat = {key: node[key] for key in _KEYWORDS if key in node}
    if "const" in node:
        flat["enum"] = [node["const"]]
    if "properties" in node:
        flat["properties"] = {name: _flat(each, definitions) for name, each in node["properties"].items()}
    if items := node.get("items") or node.get("prefixItems", [None])[0]:  # every pair here is of one type
        flat["items"] = _flat(items, definitions)
    options = [_flat(each, definitions) for each in node.get("anyOf", ())]
    return _either(options) | flat if options else flat


def _either(options: list[Schema]) -> Schema:
    if all("enum" in each for each in options):
        return {"type": "string", "enum": [value for each in options for value in each["enum"]]}
    return options[0] if len(options) == 1 else {"anyOf": options}


def _whole(model: type[Model], generator: type[GenerateJsonSchema]) -> Schema:
    schema = model.model_json_schema(schema_generator=generator)
    return _flat(schema, schema.get("$defs", {}))


@cache
def accepted(model: type[Model]) -> Schema:
    """With what is not advertised."""
    return _whole(model, GenerateJsonSchema)


def for_input(model: type[Model], *, brief: bool = False) -> Schema:
    """`brief` is for a tool whose fields another tool explains."""
    schema = _whole(model, _Advertised)
    return _outline(schema) if brief else schema


def _outline(node: Schema) -> Schema:
    outline: Schema = {key: node[key] for key in ("type", "enum", "required") if key in node}
    if "properties" in node:
        outline["properties"] = {name: _outline(each) for name, each in node["properties"].items()}
    if "items" in node:
        outline["items"] = _outline(node["items"])
    if "anyOf" in node:
        outline["anyOf"] = [_outline(each) for each in node["anyOf"]]
    return outline


def for_output(model: type[Model], more: Schema) -> Schema:
    """The top level only. It requires and forbids nothing, as strict clients check errors and replays against it."""
    shown, fields = _whole(model, _Advertised)["properties"], _whole(model, GenerateJsonSchema)["properties"]
    return {"type": "object", "properties": {name: _type_of(fields[name]) for name in shown} | more}


def _type_of(node: Schema) -> Schema:
    return {"type": node.get("type") or [each["type"] for each in node["anyOf"]]}
