"""What a tool is: a function of a context, whose signature is its schema. No transport here."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from quoth.access.context import Context
from quoth.model.errors import Invalid

Json = dict[str, Any]
Function = Callable[..., Json]


@dataclass(frozen=True)
class Tool:
    function: Function
    returns: Json  # the JSON Schema of its result
    writes: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def takes(self) -> Json:
        """The JSON Schema of its arguments, less what would only cost a model tokens."""
        schema = self._arguments.model_json_schema()
        for field in schema["properties"].values():
            del field["title"]
            if not field.get("default", True):
                del field["default"]
        return {name: schema[name] for name in ("type", "properties", "required") if name in schema}

    def run(self, ctx: Context, arguments: Mapping[str, Any]) -> Json:
        """Check a model's arguments and run. Raises QuothError subclasses."""
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            checked = self._arguments.model_validate(given)
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            names = ", ".join(self.takes["properties"]) or "no arguments"
            raise Invalid(f"{faults}. `{self.name}` takes {names}.") from None
        return self.function(ctx, **dict(checked))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: Json = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        # An id that happens to be all digits may arrive as a number.
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)


def tool(returns: Json, *, writes: bool = False) -> Callable[[Function], Tool]:
    return lambda function: Tool(function, returns, writes)


def shape(**fields: str | Json) -> Json:
    """The schema of an object with at least these fields, each a type's name or a schema."""
    typed = {name: {"type": f} if isinstance(f, str) else f for name, f in fields.items()}
    return {"type": "object", "properties": typed}
