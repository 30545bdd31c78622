"""One call's true counts, written the way each provider would report them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    id: str
    model: str
    input: int
    visible: int
    # None: the provider sends no count, and any thinking is hidden in `visible`.
    reasoning: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    is_cut_off: bool = False
    text: str = "A synthetic answer."

    @property
    def output(self) -> int:
        return self.visible + (self.reasoning or 0)


def openai_chat(call: Call) -> Json:
    usage: Json = {
        "prompt_tokens": call.input,
        "completion_tokens": call.output,
        "total_tokens": call.input + call.output,
        "prompt_tokens_details": {"cached_tokens": call.cache_read, "audio_tokens": 0},
    }
    if call.reasoning is not None:
        usage["completion_tokens_details"] = {
            "reasoning_tokens": call.reasoning,
            "audio_tokens": 0,
            "accepted_prediction_tokens": 0,
            "rejected_prediction_tokens": 0,
        }
    message = {"role": "assistant", "content": call.text if call.visible else ""}
    return {
        "id": f"chatcmpl-{call.id}",
        "object": "chat.completion",
        "model": call.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if call.is_cut_off else "stop"}],
        "usage": usage,
    }


def xai_chat(call: Call) -> Json:
    reply = openai_chat(call)
    reply["usage"]["completion_tokens"] = call.visible
    return reply


def openai_responses(call: Call) -> Json:
    thinking = [{"type": "reasoning", "summary": []}] if call.reasoning else []
    answer = [{"type": "message", "content": [{"type": "output_text", "text": call.text}]}] if call.visible else []
    return {
        "id": f"resp_{call.id}",
        "object": "response",
        "model": call.model,
        "status": "incomplete" if call.is_cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if call.is_cut_off else None,
        "output": [*thinking, *answer],
        "usage": {
            "input_tokens": call.input,
            "input_tokens_details": {"cached_tokens": call.cache_read},
            "output_tokens": call.output,
            "output_tokens_details": {"reasoning_tokens": call.reasoning},
            "total_tokens": call.input + call.output,
        },
    }


def anthropic(call: Call) -> Json:
    usage: Json = {
        "input_tokens": call.input - call.cache_read - call.cache_write,
        "cache_read_input_tokens": call.cache_read,
        "cache_creation_input_tokens": call.cache_write,
        "output_tokens": call.output,
        "service_tier": "standard",
    }
    if call.reasoning is not None:
        usage["output_tokens_details"] = {"thinking_tokens": call.reasoning}
    thinking = [{"type": "thinking", "thinking": call.text}] if call.reasoning else []
    return {
        "id": f"msg_{call.id}",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": [*thinking, *([{"type": "text", "text": call.text}] if call.visible else [])],
        "stop_reason": "max_tokens" if call.is_cut_off else "end_turn",
        "usage": usage,
    }


def gemini(call: Call) -> Json:
    counts = {
        "promptTokenCount": call.input,
        "cachedContentTokenCount": call.cache_read,
        "candidatesTokenCount": call.visible,
        "thoughtsTokenCount": call.reasoning,
        "totalTokenCount": call.input + call.output,
    }
    content = {"role": "model", "parts": [{"text": call.text}] if call.visible else []}
    return {
        "responseId": call.id,
        "modelVersion": call.model,
        "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if call.is_cut_off else "STOP"}],
        "usageMetadata": {name: count for name, count in counts.items() if count},
    }


def converse(call: Call) -> Json:
    thinking = [{"reasoningContent": {"reasoningText": {"text": call.text}}}] if call.reasoning else []
    return {
        "output": {"message": {"role": "assistant", "content": [*thinking, {"text": call.text}]}},
        "stopReason": "max_tokens" if call.is_cut_off else "end_turn",
        "usage": {
            "inputTokens": call.input - call.cache_read - call.cache_write,
            "cacheReadInputTokens": call.cache_read,
            "cacheWriteInputTokens": call.cache_write,
            "outputTokens": call.output,
            "totalTokens": call.input + call.output,
        },
    }


def chat_stream(reply: Json) -> list[Json]:
    head = {"id": reply["id"], "object": "chat.completion.chunk", "model": reply["model"]}
    (choice,) = reply["choices"]
    return [
        head | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        head | {"choices": [], "usage": reply["usage"]},
    ]


def anthropic_stream(reply: Json) -> list[Json]:
    usage = reply["usage"]
    opening = {name: usage[name] for name in usage if name != "output_tokens_details"} | {"output_tokens": 1}
    closing = {name: usage[name] for name in usage if name.startswith("output_tokens")}
    return [
        {"type": "message_start", "message": reply | {"content": [], "stop_reason": None, "usage": opening}},
        *({"type": "content_block_start", "content_block": block} for block in reply["content"]),
        {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": closing},
        {"type": "message_stop"},
    ]


WRITERS: dict[str, Callable[[Call], Json]] = {
    "chat_completions": openai_chat,
    "converse": converse,
    "generate_content": gemini,
    "messages": anthropic,
    "responses": openai_responses,
}
STREAMS = {"chat_completions": chat_stream, "messages": anthropic_stream}


def envelope(vendor: str, surface: str, call: Call, *, streamed: bool = False, **labels: Any) -> Json:
    reply = xai_chat(call) if (vendor, surface) == ("xai", "chat_completions") else WRITERS[surface](call)
    body: Json = {"events": STREAMS[surface](reply)} if streamed and surface in STREAMS else {"response": reply}
    return {"call_id": call.id, "vendor": vendor, "surface": surface, "model": call.model, **labels, **body}
