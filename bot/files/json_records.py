"""The shape of other tools' JSON, checked so that a reader meets only the types that it expects."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Record(BaseModel):
    """Unknown fields are ignored, and null is as good as absent."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


class Named(Record):
    name: str = ""
