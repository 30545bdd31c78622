"""The audit's own reading of raw usage objects."""

# By dialect: where reasoning, output and the total are, each with a second place to look.
PATHS = {
    "anthropic": ("output_tokens_details.thinking_tokens", "", "output_tokens", "", ""),
    "bedrock": ("", "", "outputTokens", "outputTokenCount", "totalTokens"),
    "codex": ("reasoning_output_tokens", "", "output_tokens", "", "total_tokens"),
    "cohere": ("tokens.reasoning_tokens", "", "billed_units.output_tokens", "", ""),
    "flat": ("reasoning", "", "output", "", "total"),
    "gemini": ("thoughtstokencount", "", "candidatestokencount", "responsetokencount", "totaltokencount"),
    "gemini_interactions": ("total_thought_tokens", "", "total_output_tokens", "", "total_tokens"),
    "ollama": ("", "", "eval_count", "", ""),
    "openai_chat": (
        "completion_tokens_details.reasoning_tokens",
        "reasoning_tokens",
        "completion_tokens",
        "",
        "total_tokens",
    ),
    "openai_responses": (
        "output_tokens_details.reasoning_tokens",
        "output_token_details.reasoning_tokens",
        "output_tokens",
        "",
        "total_tokens",
    ),
    "xai_grpc": ("reasoningtokens", "", "completiontokens", "", "totaltokens"),
}
# These come in camelCase from the wire and in snake_case from SDKs.
EITHER_CASE = ("gemini", "xai_grpc")


def _texts(engine: str, document: str, paths: tuple[str, ...]) -> str:
    quoted = [f"'$.{path or 'nowhere'}'" for path in paths]
    if engine == "trino":
        return f"array[{', '.join(f'json_extract_scalar({document}, {path})' for path in quoted)}]"
    return f"json_extract_string({document}, [{', '.join(quoted)}])"


def sent_counts(engine: str) -> str:
    """Two lists of texts in the order of PATHS: from the usage object, and from what raw keeps beside it."""
    usage = " ".join(
        f"when '{dialect}' then "
        + _texts(engine, "replace(lower(usage_json), '_', '')" if dialect in EITHER_CASE else "usage_json", paths)
        for dialect, paths in PATHS.items()
    )
    claude_on_bedrock = _texts(engine, "extras_json", ("output_tokens_details.thinking_tokens", "", ""))
    previous = tuple(f"previous_reading.{name}" for name in PATHS["codex"] if name)
    return f"""
        case dialect {usage} end as sent,
        case when extras_json is null then null
            when dialect = 'bedrock' then {claude_on_bedrock}
            when dialect = 'codex' then {_texts(engine, "extras_json", previous)}
        end as beside
    """
