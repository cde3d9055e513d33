"""Files that once got a wrong grade, and files that must be refused."""

import bz2
import gzip
import io
import json
import lzma
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import minesweep
from minesweep.cli.main import main

ANSWERS = Path(__file__).parents[1] / "data/answers"
CASES = json.loads((ANSWERS / "expected.json").read_text())
RIGHT = gzip.decompress((ANSWERS / "packed.jsonl.gz").read_bytes())
LINE = b'{"position_id": "p2c65371eaf997358", "answer": %s}\n'


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Run each case's setup, and map the case's name to that run."""
    runs = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("minesweep.runs.report.plots", lambda results: [])
        for setup in {tuple(case["setup"]) for case in CASES.values()}:
            patch.chdir(tmp_path_factory.mktemp("answers"))
            assert main(list(setup)) == 0
            runs[setup] = Path("positions").absolute()
    return {name: runs[tuple(case["setup"])] for name, case in CASES.items()}


@pytest.fixture
def source(sources):
    return sources["packed.jsonl.gz"]


@pytest.fixture
def score(cli, sources, source, tmp_path):
    """Score a file of this name and content. Give (positions, answered, right), or the refusal."""

    def call(name, content, *options):
        (tmp_path / name).write_bytes(content)
        positions = sources.get(name, source)
        status, out, err = cli("score", positions, tmp_path / name, "--split", "all", "--json", *options)
        if status:
            assert (status, out) == (2, "")
            return err
        row = json.loads(out)[0]
        return row["positions"], row["answered"], round(row["safest_rate"] * row["positions"])

    return call


@pytest.mark.parametrize("name", CASES)
def test_known_files_get_the_right_grade(score, name):
    content, case, options = (ANSWERS / name).read_bytes(), CASES[name], []
    if name == "rows_plus_column.jsonl":
        assert "probability is a label" in score(name, content)
        options = ["--column", "prediction"]
    assert score(name, content, *options) == (case["positions"], case["answered"], case["right"])


def test_the_labels_are_not_graded_unless_they_are_named(source):
    positions = minesweep.load(source, "positions")
    rounded = positions[["position_id"]].assign(probability=[p.round(2) for p in positions["probability"]])
    for rows in (positions, positions.assign(answer="r0c0"), rounded.assign(response="r0c0")):
        with pytest.raises(minesweep.InputError, match=r"probability is a label.*--column"):
            minesweep.score(positions, rows)
        assert minesweep.score(positions, rows, column="probability")["safest_rate"][0] == 1
    flat = rounded.assign(probability=[p * 0 + 0.2 for p in positions["probability"]], model="flat")
    assert minesweep.score(positions, flat)["answered"][0] == len(positions)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("jsonl.bz2", bz2.compress(RIGHT)),
        ("json.xz", lzma.compress(b"[%s]" % b",".join(RIGHT.splitlines()))),
        ("jsonl.zst", b"".join(pa.compress(line, "zstd", True) for line in RIGHT.splitlines(True))),
        (
            "csv",
            b"Predictions by position id\n" + pd.read_json(io.BytesIO(RIGHT), lines=True).to_csv().encode(),
        ),
        ("CSV.GZ", gzip.compress(pd.read_json(io.BytesIO(RIGHT), lines=True).to_csv().encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_and_titled_files_are_read(score, suffix, content):
    assert score(f"file.{suffix}", content) == (9, 3, 3)


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("xlsx", b"PK\x03\x04\x14\x00" + bytes(50), "workbook"),
        ("txt", RIGHT, "End it in .parquet"),
        ("parquet", RIGHT, "what its suffix says"),
        ("jsonl", gzip.compress(RIGHT), "what its suffix says"),
        ("jsonl.gz", RIGHT, "Not a gzipped file"),
        ("jsonl.zst", pa.compress(RIGHT, "zstd", True)[:-9], "Truncated"),
        ("jsonl", b"Loading the model\n" + RIGHT, "line 1 is not JSON"),
        ("jsonl", b"[INFO] ready\n" + RIGHT, "line 1 is not JSON"),
        ("jsonl", b"\n" + RIGHT + b'{"position_id": "p', "line 5 is not JSON"),
        ("jsonl.gz", gzip.compress(RIGHT)[:-12], "ended before"),
        ("jsonl.gz", gzip.compress(b" " * (2 << 20)), "more than 1 MiB"),
        ("jsonl", LINE % (b"[" * 100_000 + b"]" * 100_000), "line 1 is nested too deeply"),
        ("jsonl", LINE % (b"[" * 500 + b"]" * 500), "one text"),
        ("jsonl", b"".join(b'{"%d": 0}\n' % number for number in range(201)), "201 columns"),
        ("json", pd.read_json(io.BytesIO(RIGHT), lines=True).to_json().encode(), "one JSON object"),
        ("json", json.dumps({"predictions": [{"position_id": "p"}]}, indent=2).encode(), "one JSON object"),
        ("csv", b"position_id" + b"," * 200, "201 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gets_its_cause(score, monkeypatch, suffix, content, message):
    monkeypatch.setattr("minesweep.scoring.prediction_files.MOST_MEBIBYTES", 1)
    assert message in score(f"file.{suffix}", content)


def test_an_endless_file_is_refused(cli, source, tmp_path, monkeypatch):
    monkeypatch.setattr("minesweep.scoring.prediction_files.MOST_MEBIBYTES", 1)
    (tmp_path / "endless.csv").symlink_to("/dev/zero")
    status, _, err = cli("score", source, tmp_path / "endless.csv")
    assert (status, "more than 1 MiB" in err) == (2, True)
