"""Calls to `nova mcp serve` on Django, as the SDK's client sees them, against `grep -r`."""

import asyncio
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from runpy import run_path

import psutil
from mcp import Client, StdioServerParameters

from benchmarks._project import NOVA, project
from benchmarks.context import TASKS

FILES = [
    *(f"django/db/models/{name}.py" for name in ("query", "base", "expressions", "sql/query")),
    *(f"django/{name}.py" for name in ("forms/fields", "http/request", "urls/resolvers")),
]
RARE = ["def get_or_create", "class Paginator", "def is_valid_path", "class QueryDict"]
RARE += [r"def _?check_ordering\(", "class ManyToManyDescriptor", "no such text anywhere"]
COMMON = ["select_related", "get_queryset", "ValidationError", "timezone.now", "HttpResponse"]
# Each is asked once, so that no call is a repeat.
CALLS = {
    "A read": [("read_files", {"files": [path]}) for path in FILES],
    "A search with few matches": [("search", {"patterns": [each]}) for each in RARE],
    "A search with hundreds": [("search", {"patterns": [each]}) for each in COMMON],
}


async def measure(root: Path) -> None:
    arguments = [*NOVA[1:], "mcp", "serve", "--project", str(root)]
    env = {"NOVA_HOME": os.environ["NOVA_HOME"]}
    async with Client(StdioServerParameters(command=NOVA[0], args=arguments, env=env)) as client:
        server = psutil.Process().children()[-1]

        async def timed(name: str, given: dict[str, list[str]]) -> tuple[float, float]:
            start, used = time.perf_counter(), sum(server.cpu_times()[:2])
            if (result := await client.call_tool(name, given)).is_error:
                raise SystemExit(f"{name} failed: {result.content}")
            return time.perf_counter() - start, sum(server.cpu_times()[:2]) - used

        cold, _ = await timed("search", {"patterns": ["def get_object_or_404"]})
        print(f"The first search: {cold:.2f} s")
        await timed("read_files", {"files": ["django/shortcuts.py"]})
        grep = min(grep_seconds(root) for _ in range(3))
        for label, calls in CALLS.items():
            seconds, cpu = zip(*[await timed(*each) for each in calls], strict=True)
            median = statistics.median(seconds)
            print(
                f"{label}: median {median:.3f} s (target 0.2), slowest {max(seconds):.3f} s,"
                f" {statistics.median(cpu):.2f} s of CPU; ratio to grep {median / grep:.1f}"
            )
        print(f"grep -r: {grep:.3f} s. The server holds {server.memory_info().rss / 2**20:.0f} MB")


def grep_seconds(root: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["grep", "-r", RARE[0], "."], cwd=root, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    if not TASKS.is_dir() or not shutil.which("grep"):
        print("This benchmark needs grep, and the tasks in ../shared.")
        return
    django = run_path(str(TASKS / "score.py"))["release"]("django==4.1")
    with project() as root:
        shutil.copytree(django, root, dirs_exist_ok=True)
        asyncio.run(measure(root))


if __name__ == "__main__":
    main()
