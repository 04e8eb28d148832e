"""Cold starts and memory of the built functions, beside another version's. See docs/performance.md.

python -m benchmarks.cold_start OPENSEARCH_URL CHECKOUT

Run `make test-build` first, for its tools.
"""

import argparse
import json
import platform
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.lambda_runtime import Invocation, invoke
from benchmarks.scratch_stack import DevProcess, scratch_stack
from mindcairn.local.data_folder import OPERATOR, DataFolder
from mindcairn.local.embedding_model import MODEL

_ROOT = Path(__file__).resolve().parent.parent
_PYTHON = _ROOT / ".tools/python/bin/python3.13"
_STARTS = 15
_QUESTION = "What does Orion use?"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the cold starts of the built functions.")
    parser.add_argument("opensearch", metavar="URL")
    parser.add_argument("checkout", type=Path, help="the version to compare with")
    options = parser.parse_args()
    with scratch_stack(["--opensearch", options.opensearch]) as stack:
        stack.call("default", "write", facts=[{"s": "Orion", "p": "uses", "o": "Redis"}])
        stack.call("default", "remember", content="I run Orion, and I live in Berlin.")
        stack.settle("default")
        stack.call("default", "search", text=_QUESTION)  # It measures the model, once for all.
        ours, theirs = (_starter(stack, root) for root in (_ROOT, options.checkout.resolve()))
        search, context = (_event(stack, "api", tool) for tool in ("search", "context"))
        over_mcp = _event(stack, "mcp", "search")
        cases = {
            "`search`": (partial(ours, "api", search), partial(theirs, "api", search)),
            "`context`": (partial(ours, "api", context), partial(theirs, "api", search)),
            "`search` over MCP": (partial(ours, "mcp", over_mcp), partial(theirs, "mcp", over_mcp)),
        }
        print("| First call | Seconds | Its `search` | Ratio | Peak MB |\n|---|---|---|---|---|")
        for name, pair in cases.items():
            # The two take turns, so that whatever else the machine does slows both.
            own, other = zip(*([start() for start in pair] for _ in range(_STARTS)), strict=True)
            cold, before = (median(each.seconds for each in runs) for runs in (own, other))
            peak = max(each.peak_megabytes for each in own)
            print(f"| {name} | {cold:.2f} | {before:.2f} | {cold / before:.2f} | {peak:.0f} |")


def _event(stack: DevProcess, function: str, tool: str) -> object:
    sample = (_ROOT / f"events/{function}.json").read_text().replace("YOUR_KEY", stack.key)
    event = json.loads(sample.replace("/write", f"/{tool}").replace("recall_semantic", tool))
    return event | {"body": json.dumps({"text": _QUESTION})} if function == "api" else event


def _starter(stack: DevProcess, root: Path) -> Callable[[str, object], Invocation]:
    layer = tempfile.mkdtemp(dir=stack.data.parent)
    _build(root, layer)
    environment = _environment(stack, layer)

    def start(function: str, event: object) -> Invocation:
        done = invoke(_PYTHON, root / "functions" / function, "handler.handle", environment, event)
        if "Redis" not in done.reply["body"] or "degraded" in done.reply["body"]:
            raise RuntimeError(f"{function} answered {done.reply}")
        return done

    return start


def _build(root: Path, layer: str) -> None:
    """As `sam build` does, for this machine's architecture."""
    architecture = platform.machine().replace("aarch64", "arm64")
    settings = [f"ARTIFACTS_DIR={layer}", f"ARCHITECTURE={architecture}", f"RUNTIME={_PYTHON}"]
    subprocess.run(["make", "--silent", *settings], cwd=root / "layers/core", check=True)


def _environment(stack: DevProcess, layer: str) -> dict[str, str]:
    operator = DataFolder(stack.data).read(OPERATOR)
    return {
        **operator["variables"],
        "AWS_ENDPOINT_URL": operator["endpoint"],
        "AWS_ACCESS_KEY_ID": operator["password"],
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MINDCAIRN_EMBEDDING_URL": f"{operator['endpoint']}/v1",
        "MINDCAIRN_EMBEDDING_MODEL": MODEL,
        "MINDCAIRN_EMBEDDING_KEY": operator["password"],
        "PYTHONPATH": f"{layer}/python:{_ROOT}/.tools/runtime",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


if __name__ == "__main__":
    main()
