"""Reading a model's answer. Nothing in it is trusted, its shape included."""

import json
import re
from typing import Any

from quoth.capture.distillation.prompt import INSTRUCTIONS, MAX_ITEMS, SCHEMA
from quoth.model.errors import Invalid

Item = dict[str, Any]
MAX_TEXT = 1000
_MAX_ANSWER = 200_000


def read_answer(text: str) -> Item:
    """The JSON object in an answer, through any fence, preamble or thinking aloud."""
    text = re.sub(r"(?s)^\s*<think>.*?</think>", "", text[:_MAX_ANSWER], count=1)
    if not text.strip():
        raise Invalid("an empty answer")
    start = re.search(r"(?m)^```\w*\s*(?=[\[{])|\A\s*(?=\{|\[\s*[{\]])", text)
    start = start or re.search(r'(?=\{\s*["}])', text)
    if not start:
        raise Invalid("an answer that is not JSON")
    try:
        given = json.JSONDecoder(strict=False).raw_decode(text, start.end())[0]
    except (ValueError, RecursionError):
        raise Invalid("an answer that is cut off or is not valid JSON") from None
    parts = {"memories": given} if isinstance(given, list) else given
    answer = {name.lower(): value for name, value in parts.items()}
    if answer and not answer.keys() & SCHEMA["properties"].keys():
        raise Invalid("JSON with none of the parts that were asked for")
    for name, value in answer.items():
        is_list = SCHEMA["properties"].get(name, {}).get("type") == "array"
        if is_list and value and not isinstance(value, list):
            raise Invalid(f"JSON whose {name} are not a list")
    return answer


def items(answer: Item, name: str) -> list[Item]:
    listed = [{"text": item} if isinstance(item, str) else item for item in answer.get(name) or ()]
    objects = [item for item in listed if isinstance(item, dict)][:MAX_ITEMS]
    return [{key.lower(): value for key, value in item.items()} for item in objects]


def text_of(item: Item, name: str, limit: int = MAX_TEXT) -> str:
    """A field's text. One that is too long is dropped, since cutting it could turn its sense."""
    value = item.get(name)
    text = json.dumps(value) if isinstance(value, int | float) else value
    if not isinstance(text, str) or len(text) > limit:
        return ""
    text = text.encode("utf-8", "replace").decode()  # JSON can spell half a character
    # A small model may hand back the form instead of filling it in.
    return "" if len(text) > 20 and text in INSTRUCTIONS else text.replace("\0", "").strip()
