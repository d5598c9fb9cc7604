"""How long an agent waits for `sumkit mcp`, through the SDK's client, on a 50-page PDF. Linux only."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from fpdf import FPDF
from harness import corpus
from mcp import Client, StdioServerParameters

import sumkit

PAGES, CALLS = 50, 20


def write_pdf(path: Path) -> None:
    pdf = FPDF()
    pdf.set_font("helvetica", size=11)
    pdf.add_page()
    for line in "\n".join(corpus("gov_reports/test")["document"]).splitlines():
        pdf.multi_cell(0, 6, line.encode("latin-1", "ignore").decode("latin-1"), new_x="LMARGIN")
        if pdf.pages_count >= PAGES:
            break
    pdf.output(path)


def server_seconds() -> float:
    """The CPU time of this process's one child, over all its threads."""
    (child,) = (
        pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()
    )
    user, system = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


async def measure(folder: str, tool: str, calls: list[dict]) -> str:
    """Each tool gets a new server, whose first call is always a filter. No two calls are the same."""
    command = ["-m", "sumkit", "mcp", folder]
    async with Client(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    ) as client:

        async def timed(name: str, arguments: dict) -> tuple[float, float]:
            cpu, start = server_seconds(), time.perf_counter()
            result = await client.call_tool(name, {"paths": ["report.pdf"], **arguments})
            wall = time.perf_counter() - start
            assert not result.is_error, result.content
            return wall, server_seconds() - cpu

        first, _ = await timed("filter_documents", {})
        walls, cpus = zip(*[await timed(tool, arguments) for arguments in calls], strict=True)
    figures = (first, walls[0], cpus[0], statistics.median(walls), statistics.mean(cpus))
    return " | ".join([tool, *(f"{seconds:.3f}" for seconds in figures)])


with tempfile.TemporaryDirectory() as folder:
    write_pdf(Path(folder, "report.pdf"))
    text = sumkit.read_document(Path(folder, "report.pdf"))
    words = text.split()
    print(f"{len(text.pages)} pages, {len(words):,} words")
    # Every other word of a stretch, so that no query or claim is a copy.
    claims = [
        " ".join(words[start : start + 30 : 2]) + "." for start in range(0, len(words), len(words) // 100)
    ]
    print("tool | first call | second call | its CPU | median call | mean CPU")
    for tool, calls in {
        "filter_documents": [{"query": claim} for claim in claims[:CALLS]],
        "summarize_documents": [{"length": 250 + number} for number in range(CALLS)],
        "check_summary": [{"summary": "\n".join(claims[number::CALLS])} for number in range(CALLS)],
    }.items():
        print(asyncio.run(measure(folder, tool, calls)))
