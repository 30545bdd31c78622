"""Chat completions, legacy completions and embeddings, from OpenAI and the vendors that copy it."""

from typing import Any

from msgspec import Raw, Struct, json

from thinktab.loaders.replies.content import (
    ABSENT,
    block_types,
    count_blocks,
    decode_each,
    json_object,
    member,
    objects,
)
from thinktab.loaders.rows import UsageRecord
from thinktab.loaders.values import instant

THINKING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
OTHER_FIELDS = frozenset([*THINKING_FIELDS, "extra_content", "tool_calls", "function_call", "audio"])


class Completion(Struct, gc=False):
    id: Any = None
    model: Any = None
    created: Any = None
    service_tier: Any = None
    choices: Any = None
    x_groq: Any = None
    usage: Raw = ABSENT


decode = json.Decoder(Completion).decode


def read_reply(body: Raw) -> UsageRecord:
    reply = decode(body)
    kinds: list[Any] = []
    finish_reason = _add_choices(reply, "message", kinds)
    return UsageRecord(
        dialect="openai_chat",
        usage_json=_usage(reply),
        provider_id=reply.id,
        model=reply.model,
        occurred_at=instant(reply.created),
        service_tier=reply.service_tier,
        finish_reason=finish_reason,
        content_blocks=count_blocks(kinds) if reply.choices is not None else None,
    )


def read_stream(events: list[Raw]) -> UsageRecord:
    record = UsageRecord(dialect="openai_chat")
    kinds: list[Any] = []
    created = None
    for chunk in decode_each(decode, events):
        # Usage is a snapshot and not always in the last chunk; Azure's first chunk has an empty id and model.
        record.usage_json = _usage(chunk) or record.usage_json
        record.provider_id = record.provider_id or chunk.id
        record.model = chunk.model or record.model
        record.service_tier = chunk.service_tier or record.service_tier
        record.finish_reason = _add_choices(chunk, "delta", kinds) or record.finish_reason
        created = created or chunk.created
        # Usage sent with no choices is the closing chunk; usage beside unfinished choices is a running count.
        record.is_floor = record.finish_reason is None and (bool(chunk.choices) or record.usage_json is None)
    record.is_final = not record.is_floor
    record.occurred_at = instant(created)
    record.content_blocks = count_blocks({kind for kind in kinds if type(kind) is str})
    return record


def _usage(reply: Completion) -> bytes | None:
    if (usage := json_object(reply.usage)) or reply.x_groq is None:
        return usage
    groq_usage = member(reply.x_groq, "usage")
    return json.encode(groq_usage) if type(groq_usage) is dict else None


def _add_choices(reply: Completion, part: str, kinds: list[Any]) -> Any:
    """Note the kinds of content in each choice, and return the finish reason."""
    finish_reason = None
    for choice in objects(reply.choices):
        finish_reason = choice.get("finish_reason") or finish_reason
        message = choice.get(part)
        if type(message) is not dict:
            message = {"content": choice.get("text")}
        content = message.get("content")
        if type(content) is not str:
            kinds += block_types(content)
        elif "<think>" in content[:100]:
            kinds += ["thinking", "text"] if content.partition("</think>")[2].strip() else ["thinking"]
        elif content:
            kinds.append("text")
        if not OTHER_FIELDS.isdisjoint(message):
            kinds += _other_kinds(message)
    return finish_reason


def _other_kinds(message: dict[str, Any]) -> list[str]:
    thought = any(map(message.get, THINKING_FIELDS)) or member(message, "extra_content", "google", "thought_signature")
    calls = len(objects(message.get("tool_calls"))) + bool(message.get("function_call"))
    return ["thinking"] * bool(thought) + ["tool_call"] * calls + ["audio"] * bool(message.get("audio"))
