import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from streamer.cli.main import app
from tests.rig.scripted import CRASH, RAISE

SAMPLES = Path(__file__).parents[3] / "samples" / "articles.jsonl"
FIRST, SECOND = SAMPLES.read_text(encoding="utf-8").splitlines(keepends=True)[:2]
NEWSRANK = [sys.executable, "-m", "streamer"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


@pytest.fixture
def rank(tmp_path):
    def rank(content, *flags):
        (tmp_path / "n.jsonl").write_text(content, encoding="utf-8")
        return CliRunner().invoke(app, ["rank", str(tmp_path / "n.jsonl"), *flags])

    return rank


def test_good_records_are_ranked_while_bad_ones_are_reported(rank):
    result = rank(f"{FIRST}{{broken\n{SECOND}", "--top", "3")
    articles = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(article["id"], len(article["entities"])) for article in articles] == [
        ("sample-01", 3),
        ("sample-02", 3),
    ]
    assert "n.jsonl:2: not valid JSON" in result.stderr
    assert "1 of 3 records" in result.stderr
    assert result.exit_code == 1


def test_the_table_shows_the_title_and_its_entities(rank):
    result = rank(FIRST, "--format", "table")
    assert result.exit_code == 0
    assert "Skarvholm Shipping bids" in result.stdout
    assert "Tveitane" in result.stdout


def rank_scripted(folder, *texts):
    lines = "".join(json.dumps({"id": str(id), "text": text}) + "\n" for id, text in enumerate(texts))
    command = [sys.executable, "-m", "tests.rig.scripted", "rank", "-", "--processes", "2"]
    environment = os.environ | {"SCRIPT": str(folder), "NEWSRANK_BATCH_SIZE": "4"}
    return subprocess.run(command, input=lines, env=environment, capture_output=True, text=True)


def test_an_article_that_raises_or_crashes_is_lost_alone_and_the_others_keep_their_order(tmp_path):
    done = rank_scripted(tmp_path, RAISE, CRASH, *["Ada Okafor spoke."] * 60)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [str(id) for id in range(2, 62)]
    assert "input:1: the model raised ValueError" in done.stderr
    assert "input:2: the model's process died" in done.stderr
    assert done.returncode == 1


def test_records_that_the_pool_reads_give_the_same_articles_and_reasons(tmp_path):
    records = [
        {"id": "first", "story": "Ada Okafor spoke."},
        {"id": "second", "story": "<p>Bo Lind left.</p>", "published": "03/04/2026"},
        {"id": "undated", "story": "Bo Lind left.", "published": "never"},
        {"op": "d", "before": {"id": "first"}, "after": None},
        None,
    ]
    deep = f'{{"id": "deep", "story": "Bo Lind left.", "more": {"[" * 700}{"]" * 700}}}'
    flags = ["--field", "text=story", "--date-order", "dmy"]
    done = subprocess.run(
        [sys.executable, "-m", "tests.rig.scripted", "rank", "-", *flags],
        input="\n".join([*map(json.dumps, records), deep]),
        env=os.environ | {"SCRIPT": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    _, second, last = map(json.loads, done.stdout.splitlines())
    assert (second["text"], second["published"][:10], last["id"]) == ("Bo Lind left.", "2026-04-03", "deep")
    assert "input:3: the date 'never'" in done.stderr
    assert "1 deletion" in done.stderr and "1 of 4 records" in done.stderr


def test_a_broken_device_ends_it(tmp_path):
    (tmp_path / "device-error").touch()
    done = rank_scripted(tmp_path, "Ada Okafor spoke.")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "newsrank: The device failed: it fell off the bus\n"


def test_a_live_pipe_is_answered_in_utf8_and_a_closed_one_ends_it_quietly():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen([*NEWSRANK, "rank", "-"], **PIPES, bufsize=0, env=environment) as process:
        process.stdin.write('{"text": "Élise Corriveau spoke in Montréal on Monday."}\n'.encode())
        assert "Élise".encode() in process.stdout.readline()
        process.stdout.close()
        process.stdin.write(FIRST.encode())
        process.wait(120)
        assert b"Error" not in process.stderr.read()


def test_ctrl_c_ends_it_quietly():
    # A shell has its background jobs, and so their children, ignore Ctrl-C. A handler isn't inherited.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*NEWSRANK, "rank", "-"], **PIPES, bufsize=0)
    signal.signal(signal.SIGINT, inherited)
    with process:
        process.stdin.write(b"{broken\n")
        assert b"standard input:1" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_a_mistake_gets_one_line_and_no_traceback(tmp_path):
    config = tmp_path / "mine.toml"
    config.write_text("top = -1")
    result = subprocess.run([*NEWSRANK, "rank", SAMPLES, "--config", config], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.startswith(f"newsrank: top in {config} can't be -1")
    assert result.stderr.count("\n") == 1


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *NEWSRANK[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "rank" in result.stdout
    assert not imported & {"torch", "numpy", "spacy", "faust", "kafka", "elasticsearch", "fastapi", "aiohttp"}
