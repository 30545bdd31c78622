"""The recipes in docs/envelope.md, with the real SDKs talking to a local server."""

import json

from tests.support.docs import code_blocks
from tests.support.server import serving
from thinktab.demo import replies
from thinktab.demo.replies import Call


def provider(request):
    asked = json.loads(request.body)
    truth = Call(f"{request.path} {asked.get('stream')}", asked.get("model", "gemini-2.5-flash"), 100, 240, 1760)
    if "generateContent" in request.path:
        return 200, replies.gemini(truth)
    if request.path.endswith("responses"):
        return 200, replies.openai_responses(truth)
    if not asked.get("stream"):
        return 200, replies.anthropic(truth)
    if request.path.endswith("messages"):
        events = replies.anthropic_stream(replies.anthropic(truth))
        return 200, "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return 200, "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in replies.chat_stream(replies.openai_chat(truth)))


def test_each_recipe_writes_a_line_that_loads_exactly(warehouse, monkeypatch):
    monkeypatch.chdir(warehouse.files)
    with serving(provider) as (url, _):
        for name in ("OPENAI", "ANTHROPIC", "GOOGLE"):
            monkeypatch.setenv(f"{name}_API_KEY", "unused")
        for name in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"):
            monkeypatch.setenv(f"{name}_BASE_URL", url)
        exec("\n".join(code_blocks("envelope.md", "python")), {})  # noqa: S102
    warehouse.append("llm-calls.jsonl", code_blocks("envelope.md", "json")[0])

    warehouse.run()

    sql = "select surface, output_tokens, reasoning_tokens from fact_llm_call order by source_line"
    surfaces = ("responses", "chat_completions", "messages", "messages", "generate_content", "chat_completions")
    assert warehouse.tuples(sql) == [(surface, 2000, 1760) for surface in surfaces]
