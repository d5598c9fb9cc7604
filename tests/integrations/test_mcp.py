"""The server, through the SDK's own client."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sumkit

mcp = pytest.importorskip("mcp")

from sumkit.integrations import cache, tools  # noqa: E402
from sumkit.integrations.mcp import Server  # noqa: E402
from sumkit.integrations.options import ServerOptions  # noqa: E402

QUESTION = "Why did the bearing fail?"
PRIVATE = "The safe opens with the word marzipan."
READERS = {"filter_documents": {}, "summarize_documents": {}, "check_summary": {"summary": "The safe opens."}}
needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")


@pytest.fixture
def folder(tmp_path, report):
    (folder := tmp_path / "served").mkdir()
    (folder / "report.md").write_text(report, encoding="utf-8")
    (tmp_path / "private.txt").write_text(PRIVATE)
    return folder


def serve(*folders, **settings):
    """A function that calls a tool and returns its text, with "ERROR " before a tool error."""
    server = Server(ServerOptions(folders=folders, **settings))

    async def call(tool, arguments):
        async with mcp.Client(server) as client:
            result = await client.call_tool(tool, arguments)
        return "ERROR " * result.is_error + result.content[0].text

    return lambda tool, **arguments: asyncio.run(call(tool, arguments))


def excerpts(reply, unit):
    _, *parts = re.split(rf"^\[{unit} (\d+)\]\s", reply, flags=re.M)
    return [(int(number), text.strip()) for number, text in zip(parts[::2], parts[1::2], strict=True)]


def test_the_command_speaks_only_the_protocol_and_needs_no_torch(folder):
    program = "import sys; sys.modules['torch'] = None; from sumkit.cli import main; main()"
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder.parent / "empty")}
    (folder / "old.txt").write_bytes("Café prices rose à la carte.".encode("cp1252"))
    started = mcp.StdioServerParameters(
        command=sys.executable, args=["-c", program, "mcp"], cwd=folder, env=environment
    )
    stray = []

    async def note(message):
        stray.append(message)

    async def session():
        async with mcp.Client(started, message_handler=note) as client:
            listed = (await client.list_tools()).tools
            calls = [client.call_tool(tool, {"paths": ["."], **more}) for tool, more in READERS.items()]
            return listed, await asyncio.gather(*calls)

    listed, results = asyncio.run(session())
    assert {tool.name for tool in listed} == {"list_documents", *READERS}
    for tool in listed:
        assert tool.annotations.read_only_hint and "Use it" in tool.description
        assert all(argument["description"] for argument in tool.input_schema["properties"].values())
    assert [result.is_error for result in results] == [False] * 3
    assert "File: report.md\n[line " in results[0].content[0].text
    assert stray == []


def test_a_missing_extra_is_named(folder):
    program = "import sys; sys.modules['mcp'] = None; from sumkit.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "mcp"], input="", capture_output=True, text=True)
    assert done.stderr.startswith("Error:") and '".[mcp]"' in done.stderr and done.stdout == ""


@pytest.mark.parametrize("budget", [60, 200, 800])
def test_excerpts_are_verbatim_start_on_their_line_and_fit(folder, report, budget):
    reply = serve(folder)("filter_documents", paths=["report.md"], query=QUESTION, budget=budget)
    assert "sea water had been leaking" in reply
    assert len(reply.partition("\n\n")[2].encode()) / 4 <= budget + 3  # No gap pays for the first citation.
    found = excerpts(reply, "line")
    assert len(found) > 1
    for line, text in found:
        assert report.count("\n", 0, report.index(text)) + 1 == line


def test_every_tool_cites_pages(folder):
    pdf = pytest.importorskip("fpdf").FPDF()
    pdf.set_font("helvetica")
    pages = ["Tea was served at four in the hall.", "The pump ran for 31 hours.", "Nobody came back by boat."]
    for text in pages:
        pdf.add_page()
        pdf.text(20, 100, text)
    pdf.output(folder / "log.pdf")
    call = serve(folder)
    assert excerpts(call("filter_documents", paths="log.pdf"), "page") == list(enumerate(pages, 1))
    assert f"{pages[1]} [page 2]" in call("summarize_documents", paths="log.pdf")
    checked = call(
        "check_summary", paths=".", summary="The pump ran for 31 hours. The pump ran for 913 hours."
    )
    assert "supported [log.pdf, page 2]: The pump ran for 31" in checked
    assert f"913): The pump ran for 913 hours.\n  nearest [log.pdf, page 2]: {pages[1]}" in checked


def test_captions_cite_times(folder):
    (folder / "talk.srt").write_text("1\n00:04:46,000 --> 00:04:49,000\nThe ferry is back.\n")
    assert "[4:46] The ferry is back." in serve(folder)("filter_documents", paths="talk.srt")


def test_a_summary_follows_its_length(folder, report):
    call = serve(folder)
    for length in (50, 150):
        reply = call("summarize_documents", paths="report.md", length=length)
        expected = sumkit.Summarizer("extractive", length=length).summarize(report)
        assert re.sub(r" \[line [^]]*\]", "", reply) == expected.text != reply


def test_keep_takes_phrases_and_not_patterns(folder):
    call = serve(folder)
    assert "milk lorry" in call("filter_documents", paths=".", budget=80, keep=["Milk  lorry", "(", ""])
    assert "milk lorry" not in call("filter_documents", paths=".", budget=80, keep="milk.lorry")


def test_a_file_is_read_once_until_it_changes(folder, monkeypatch):
    read, real = [], cache.read_many
    monkeypatch.setattr(cache, "read_many", lambda paths, *a, **k: read.extend(paths) or real(paths, *a, **k))
    call, note = serve(folder), folder / "note.txt"
    note.write_text("The gate is open.")
    for tool, more in READERS.items():
        call(tool, paths="note.txt", **more)
    assert len(read) == 1
    before = note.stat()
    note.write_text("The gate is shut.")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "is shut" in call("filter_documents", paths="note.txt")
    note.unlink()
    assert call("filter_documents", paths="note.txt").startswith("ERROR")


def test_the_cache_drops_the_oldest_text(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_CHARACTERS", 25)
    documents, paths = cache.DocumentCache(False), [tmp_path / f"{number}.txt" for number in range(3)]
    for path in paths:
        path.write_text(f"Text {path.name}")
    first = list(documents.read(paths))
    again = list(documents.read(paths))
    assert again == first and [new is old for new, old in zip(again, first, strict=True)] == [
        False,
        True,
        True,
    ]


@needs_links
def test_nothing_outside_the_folder_is_read_or_listed(folder):
    private = folder.parent / "private.txt"
    (twin := folder.with_name("served-too")).mkdir()
    (folder / ".keys").mkdir()
    for path in (twin / "a.txt", folder / ".env", folder / ".keys" / "a.txt"):
        path.write_text(PRIVATE)
    links = {
        "link.txt": private,
        "up": folder.parent,
        "loop": "loop",
        "shown.txt": ".env",
        "gone.txt": "none",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    names = [
        *("../private.txt", "..", str(private), str(twin / "a.txt"), "../served-too", "../absent.txt"),
        *(*links, "up/private.txt", "loop/../link.txt", "up/../../private.txt", "-", "pipe.txt"),
        *(".env", ".keys", ".keys/a.txt", "report.md\0", "x" * 5000, private.as_uri()),
    ]
    call = serve(folder)
    for name in names:
        replies = [call(tool, paths=["report.md", name], **more) for tool, more in READERS.items()]
        for reply in (*replies, call("list_documents", folder=name)):
            assert reply.startswith("ERROR") and "is not among the files" in reply, name
    assert call("list_documents") == "report.md (8 kB)"
    assert "marzipan" not in call("filter_documents", paths=".", budget=20_000)
    assert "marzipan" not in call("check_summary", paths=".", summary=str(private))


@pytest.mark.parametrize("argument", ["tokenizer", "model", "scorer", "reranker", "check_model", "output"])
def test_an_agent_cannot_name_anything_to_load_or_write(folder, argument):
    call = serve(folder)
    for tool, more in READERS.items():
        reply = call(tool, paths="report.md", **more, **{argument: str(folder.parent)})
        assert reply.startswith(f"ERROR {tool} has no argument '{argument}'. It takes paths")


@needs_links
def test_links_and_absolute_paths_that_stay_inside_work(folder):
    (door := folder.with_name("door")).symlink_to(folder)
    (folder / "latest.md").symlink_to("report.md")
    (folder / "-").write_text("A file with an odd name.")
    call = serve(door)
    expected = call("filter_documents", paths="report.md")
    for paths in (["latest.md"], [str(door / "report.md")], ["./report.md", str(folder), "latest.md"]):
        assert call("filter_documents", paths=paths) == expected
    assert "odd name" in call("filter_documents", paths="-")


def test_several_folders(folder):
    (other := folder.with_name("other")).mkdir()
    (other / "report.md").write_text("The other report.")
    (other / "only.md").write_text("It is only here.")
    call = serve(folder, other)
    listed = [line.rpartition(" (")[0] for line in call("list_documents", contains="REPORT").splitlines()]
    assert listed == [str(folder / "report.md"), str(other / "report.md")]
    assert "The other report." in call("filter_documents", paths=listed[1])
    assert "only here" in call("filter_documents", paths="only.md")
    assert "ambiguous" in call("filter_documents", paths="report.md")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("filter_documents", {"paths": []}, "at least 1"),
        ("filter_documents", {"paths": "empty.txt"}, "empty.txt is empty"),
        ("filter_documents", {"paths": "broken.pdf"}, "Not read: broken.pdf"),
        ("filter_documents", {"paths": "bare"}, "holds no documents"),
        ("filter_documents", {"paths": "report.md", "budget": "many"}, "integer"),
        ("filter_documents", {"paths": "report.md", "budget": 10**6}, "20000"),
        ("filter_documents", {"paths": "report.md", "budget": 20, "keep": "the"}, "`keep`"),
        ("summarize_documents", {"paths": "report.md", "length": 1}, "equal to 5"),
        ("check_summary", {"paths": "report.md", "summary": " "}, "no sentence"),
    ],
)
def test_a_mistake_is_a_tool_error_that_names_its_cause(folder, tool, arguments, cause):
    (folder / "empty.txt").touch()
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (folder / "bare").mkdir()
    reply = serve(folder)(tool, **arguments)
    assert reply.startswith("ERROR") and cause in reply


def test_an_unreadable_file_is_noted_and_the_rest_is_read(folder):
    (folder / "empty.txt").touch()
    reply = serve(folder)("filter_documents", paths=".", query=QUESTION)
    assert "sea water" in reply and "Note: Not read: empty.txt is empty" in reply


def test_replies_stay_short(folder, monkeypatch):
    monkeypatch.setattr(tools, "MOST_REPLY_CHARACTERS", 2000)
    monkeypatch.setattr(tools, "MOST_FILES", 100)
    (folder / "data.txt").write_text("QUJD" * 5000)
    (folder / "zh.txt").write_text(
        "".join(f"第{n}座桥在星期一关闭了。" for n in range(500)), encoding="utf-8"
    )
    for number in range(tools.MOST_LISTED):
        (folder / f"{number}.txt").write_text("A note.")
    call = serve(folder)
    assert call("list_documents").splitlines()[-1].startswith("3 more.")
    assert "the limit is 100" in call("filter_documents", paths=".")
    assert len(call("summarize_documents", paths="data.txt")) < 2200
    for name in ("zh.txt", "data.txt"):
        assert len(call("filter_documents", paths=name, budget=100).encode()) < 600


def test_the_settings_of_whoever_starts_it_apply(folder):
    call = serve(folder, tokenizer="words", scorer="lead")
    kept = excerpts(call("filter_documents", paths="report.md", budget=60), "line")
    assert kept[0][0] == 1 and 45 < sum(len(text.split()) for _, text in kept) <= 60


def test_a_wrong_folder_is_refused_at_the_start(folder, monkeypatch):
    with pytest.raises(sumkit.SumkitError, match="is not a folder"):
        serve(folder / "report.md")
    monkeypatch.chdir(Path(folder.anchor))
    with pytest.raises(sumkit.SumkitError, match="the whole disk"):
        serve()
