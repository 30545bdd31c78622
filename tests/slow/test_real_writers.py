"""Files written by the real OpenTelemetry, LiteLLM and digline libraries."""

import json
import os
import subprocess
import threading

import pytest
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.samples import MARKER, PROMPT
from tests.support.server import serving
from thinktab import PROJECT_DIR
from thinktab.demo import replies
from thinktab.demo.replies import Call

DIGLINE_RUN = """
from digline.core.run import CaseResult, Run
from digline.core.run import CallTotals, RecordedResponse, RunUsage, SystemConfig, Usage, run_to_json

usage = Usage(input_tokens=100, output_tokens=2000, cache_read_tokens=50, thinking_tokens=1760)
response = RecordedResponse(output="an answer", kind="text", usage=usage)
judge = CallTotals(calls=3, counted=3, tokens=Usage(input_tokens=900, output_tokens=30))
config = SystemConfig(values={"provider": "openai", "model": "gpt-5"})
run = Run(
    "acme", "test", "suite", "hash", "2026-10-25T09:30:00+00:00",
    results=(CaseResult("case", responses=(response,)),),
    target_config=config,
    judge_config=config,
    usage=RunUsage(target=CallTotals(calls=1, counted=1, tokens=usage), judge=judge),
)
print(run_to_json(run))
"""


def write_spans(path):
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(path)))
    tracer = provider.get_tracer("test")
    totals = {"gen_ai.usage.input_tokens": 200, "gen_ai.usage.output_tokens": 2300}
    with tracer.start_as_current_span("agent", attributes=totals), tracer.start_as_current_span("plan"):
        for counts in ({"output_tokens": 2000, "reasoning.output_tokens": 1760}, {"output_tokens": 300}):
            attributes = {f"gen_ai.usage.{name}": count for name, count in (counts | {"input_tokens": 100}).items()}
            attributes |= {"gen_ai.provider.name": "openai", "gen_ai.response.model": "gpt-5", "gen_ai.prompt": MARKER}
            tracer.start_span("chat gpt-5", attributes=attributes).end()
    provider.shutdown()


def litellm_payloads():
    # Without these, it fetches files from GitHub.
    for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"):
        os.environ[f"LITELLM_LOCAL_{name}"] = "True"
    import litellm
    from litellm.integrations.custom_logger import CustomLogger

    payloads, logged = [], threading.Semaphore(0)

    class Logger(CustomLogger):
        def log_success_event(self, kwargs, response_obj, start_time, end_time):
            payloads.append(json.loads(json.dumps(kwargs["standard_logging_object"], default=str)))
            logged.release()

    def provider(request):
        truth = Call(request.path, json.loads(request.body)["model"], 100, 240, 1760, text=MARKER)
        if "messages" not in request.path:
            return 200, replies.openai_chat(truth)
        reply = replies.anthropic(truth)
        del reply["usage"]["output_tokens_details"]
        return 200, reply

    litellm.callbacks, litellm.telemetry = [Logger()], False
    with serving(provider) as (url, _):
        for model in ("openai/gpt-5", "anthropic/claude-sonnet-4-6"):
            litellm.completion(model=model, messages=PROMPT, api_base=url, api_key="unused")
            assert logged.acquire(timeout=30)
    return payloads


@pytest.fixture(scope="module")
def built(shared):
    write_spans(shared.files / "spans")
    shared.write("litellm", litellm_payloads())
    shared.write("digline", subprocess.check_output([PROJECT_DIR / ".tools/digline/bin/python", "-c", DIGLINE_RUN]))
    shared.run()
    return shared


@pytest.mark.parametrize(
    ("source_format", "expected"),
    [
        ("otel", [(100, 300, None, "not_reported"), (100, 2000, 1760, "reported")]),
        ("litellm", [(100, 2000, 1760, "reported"), (100, 2000, None, "untrusted")]),
        ("digline", [(150, 2000, 1760, "reported")]),
    ],
)
def test_the_calls_are_exact(built, source_format, expected):
    columns = "input_tokens, output_tokens, reasoning_tokens, reasoning_status"
    assert (
        built.tuples(f"select {columns} from fact_llm_call where source_format = '{source_format}' order by 2, 3")
        == expected
    )


def test_a_judges_total_counts_without_calls_and_no_text_is_kept(built):
    assert built.tuples("select calls, input_tokens, reasoning_tokens from fact_usage_total") == [(3, 900, None)]
    assert built.places_holding(MARKER) == []
