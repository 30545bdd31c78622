"""The peer: extract and price each envelope with genai-prices, storing nothing. Prints totals as JSON.

python genai_prices_loop.py FILE...
"""

import json
import sys
from datetime import datetime
from pathlib import Path

from genai_prices import calc_price, extract_usage

PROVIDERS = {"bedrock": "aws", "vertex": "google", "xai": "x-ai"}
FLAVOURS = {"responses": "responses", "chat_completions": "chat"}
ONE_FLAVOUR = ("groq", "mistral")


def final_reply(events):
    """The library reads whole replies, so a stream is folded into one first."""
    if events[0].get("type") != "message_start":
        return events[-1]
    message = events[0]["message"]
    return message | {"usage": message["usage"] | events[-2]["usage"]}


def main(paths):
    lines, seen, input_tokens, output_tokens, cost = 0, set(), 0, 0, 0
    for path in paths:
        with Path(path).open("rb") as file:
            for line in file:
                lines += 1
                call = json.loads(line)
                provider = PROVIDERS.get(call["vendor"], call["vendor"])
                flavour = "default" if provider in ONE_FLAVOUR else FLAVOURS.get(call["surface"], "default")
                reply = call.get("response") or final_reply(call["events"])
                usage = extract_usage(reply, provider_id=provider, api_flavor=flavour).usage
                moment = datetime.fromisoformat(call["occurred_at"])
                price = calc_price(usage, call["model"], provider_id=provider, genai_request_timestamp=moment)
                if call["call_id"] not in seen:
                    seen.add(call["call_id"])
                    input_tokens += usage.input_tokens
                    output_tokens += usage.output_tokens
                    cost += price.total_price
    totals = {"calls": len(seen), "input_tokens": input_tokens, "output_tokens": output_tokens}
    print(json.dumps(totals | {"lines": lines, "cost_usd": float(cost)}))


if __name__ == "__main__":
    main(sys.argv[1:])
