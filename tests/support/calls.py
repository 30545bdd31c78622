"""Short ways to write synthetic envelopes."""

from thinktab.demo.replies import Call, envelope

NOON = "2026-10-05T12:00:00Z"
ROUTES = {
    "openai": ("openai", "chat_completions", "gpt-5"),
    "responses": ("openai", "responses", "gpt-5"),
    "anthropic": ("anthropic", "messages", "claude-sonnet-4-6"),
    "gemini": ("google", "generate_content", "gemini-2.5-flash"),
    "bedrock": ("bedrock", "converse", "us.anthropic.claude-sonnet-4-6"),
    "xai": ("xai", "chat_completions", "grok-4"),
}
COUNTS = ("cache_read", "cache_write", "is_cut_off", "text")


def call(call_id, route="openai", input=100, visible=240, reasoning=1760, model=None, **labels):
    """A call with these true counts, as the route's provider would report it."""
    vendor, surface, usual_model = ROUTES[route]
    counts = {name: labels.pop(name) for name in COUNTS if name in labels}
    truth = Call(call_id, model or usual_model, input, visible, reasoning, **counts)
    return envelope(labels.pop("vendor", vendor), surface, truth, **({"occurred_at": NOON} | labels))


def chat(call_id, prompt, completion, reasoning=None, total=None, vendor="openai", model="gpt-5", usage=(), **labels):
    """A chat completion with exactly these reported counts, whether or not they make sense."""
    counts = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}
    counts["completion_tokens_details"] = None if reasoning is None else {"reasoning_tokens": reasoning}
    reply = {"id": f"chatcmpl-{call_id}", "model": model, "usage": counts | dict(usage)}
    line = {"call_id": call_id, "vendor": vendor, "surface": "chat_completions", "occurred_at": NOON}
    return line | labels | {"response": reply}


def with_usage(line, **usage):
    reply = line["response"]
    reply["usageMetadata" if "usageMetadata" in reply else "usage"].update(usage)
    return line


def random_calls(rng, count, prefix="r"):
    """Pairs of true counts and envelope, over every route."""
    for number in range(count):
        route = rng.choice(list(ROUTES))
        size = rng.randint(1, 300_000)
        truth = {
            "input": size,
            "visible": rng.choice([0, 1, rng.randint(1, 5000)]),
            "reasoning": rng.choice([None, 0, rng.randint(1, 30_000)]),
            "cache_read": rng.choice([0, rng.randint(0, size)]),
        }
        labels = {
            "task_class": rng.choice(["draft", "review", "triage", None]),
            "effort": rng.choice(["low", "high", None]),
            "occurred_at": f"2026-{rng.randint(9, 11):02}-{rng.randint(1, 28):02}T{rng.randint(0, 23):02}:30:00Z",
            "trace_id": rng.choice([None, f"trace-{rng.randrange(20)}"]),
            "streamed": rng.random() < 0.3,
        }
        yield truth | {"route": route}, call(f"{prefix}{number}", route, **truth, **labels)
