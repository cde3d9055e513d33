"""`solver=chat` against a stand-in server on loopback, which can be told to fail."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import minesweep
from minesweep.players.chat import server as client
from minesweep.players.own import pool
from runs import contents, game_rows

pytestmark = pytest.mark.usefixtures("in_tmp", "no_figures", "no_report")

KEY = "sk-stand-in-0123456789"
REPLIES = Path(__file__).parents[1] / "data/chat"
CASES = json.loads((REPLIES / "expected.json").read_text())
RIGHT = "<think>r0c0?</think><answer>CELL</answer>"


def says(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return {"choices": [{"finish_reason": finish_reason, "message": message}]}


def fails(status, message="upstream went away", **fields):
    return {"status": status, "error": {"message": message, **fields}}


class Model(BaseHTTPRequestHandler):
    """Replies as `server.script` says, where CELL is the first hidden cell and OTHER the last."""

    def do_POST(self):
        server, asked = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        rows = [line.split()[1:] for line in re.findall(r"(?m)^r\d.*", asked["messages"][0]["content"])]
        hidden = [f"r{r}c{c}" for r, row in enumerate(rows) for c, shown in enumerate(row) if shown == "H"]
        planned = None
        if len(rows) > 1:  # and so not the question that only asks for the model's name
            with server.lock:
                server.asked.append(asked)
                server.headers, server.path, number = self.headers, self.path, len(server.asked)
                planned = server.script(number, asked["messages"])
                server.answered += not planned
            server.meet(number)
        usage = {"prompt_tokens": 100, "completion_tokens": 7}
        body = {"model": server.model, "usage": usage, **(planned or says(RIGHT))}
        self.send_response(body.pop("status", 200))
        self.send_header("Retry-After", str(server.retry_after))
        self.end_headers()
        text = body.get("raw") or json.dumps(body)
        self.wfile.write(text.replace("CELL", hidden[0]).replace("OTHER", hidden[-1]).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(model="tiny"):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.lock, server.asked, server.answered, server.retry_after = threading.Lock(), [], 0, 0.001
        server.script, server.meet, server.model = lambda number, messages: None, lambda number: None, model
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 64)
    with serving() as server:
        yield server
    pool.close_all()


@pytest.fixture
def play(cli, server):
    chat = "solver=chat", "solver.chat.model=tiny", f"solver.chat.base_url={server.url}"
    return lambda *more: cli(
        "run", "experiment=games", "board=6x5/7", "trials=30", "workers=0", "out=run", *chat, *more
    )


@pytest.fixture
def ask(server):
    """Send one request, with no run around it."""
    question = [{"role": "user", "content": "r0 1 H\nr1 H H"}]
    return lambda url=server.url, timeout=60: client.Server(url, timeout, {}, "tiny", {}).reply(question)


def test_it_plays_with_many_requests_in_flight_and_is_reviewed_and_published(play, server, succeeds):
    together = threading.Barrier(10)
    server.meet = lambda number: number <= 10 and together.wait(60)
    settings = "temperature=0.5", "extra_body={top_k: 5}", "extra_headers={X-Team: blue-team}", "timeout=99"
    settings = [f"solver.chat.{setting}" for setting in settings]
    assert play(*settings)[0] == 0
    assert not together.broken
    wanted = {"model": "tiny", "temperature": 0.5, "top_k": 5}
    assert all(asked == {"messages": asked["messages"], **wanted} for asked in server.asked)
    assert (server.headers["X-Team"], server.headers["Authorization"]) == ("blue-team", f"Bearer {KEY}")
    assert server.path == "/v1/chat/completions"
    (games,) = minesweep.load("run", "games").itertuples()
    moves = game_rows("run")["clicks"].map(len).sum()
    assert (games.errors, games.prompt_tokens, games.completion_tokens) == (0, 100 * moves, 7 * moves)

    succeeds("replay", "run", "--trial", 0, "solver=chat", f"solver.chat.base_url={server.url}", *settings)
    assert json.loads(succeeds("review", "run", "workers=0", "--json"))[0]["regret_low"] > 0
    succeeds("publish", "run", "--to", "dataset")
    succeeds("verify", "dataset")
    assert len(server.asked) == moves
    params = json.loads(minesweep.load("dataset", "games")["solver_params"].item())
    assert params == {"guesses_only": True, **wanted}


@pytest.mark.parametrize("name", CASES)
def test_known_replies_give_the_right_games(cli, server, name):
    reply, case, seen = json.loads((REPLIES / name).read_text()), CASES[name], Counter()

    def script(_, messages):
        seen[messages[0]["content"]] += 1
        is_due = seen[messages[0]["content"]] <= (reply["times"] or 1000)
        return {"choices": [reply["choice"]], "usage": None} if is_due else None

    server.script = script
    command = case["command"][case["command"].index("run") :]
    status, out, err = cli(*(word.replace("{URL}", server.url) for word in command), "out=run")
    rows, (games,) = game_rows("run"), minesweep.load("run", "games").to_dict("records")
    assert (status, games["wins"], games["errors"]) == (0, case["wins"], case["errors"])
    assert rows["trial"][~rows["won"]].tolist() == case["lost_trials"]
    assert ("Raise solver.chat.max_tokens" in out + err) == (name == "cut_reply.json")
    assert {len(asked["messages"]) for asked in server.asked} == {1}
    if not reply["times"]:  # no reply has usage
        was_asked = rows["clicks"].map(len).astype(bool) | rows["error"].notna()
        assert rows["prompt_tokens"].isna().tolist() == was_asked.tolist()
        assert minesweep.load("run", "games")["prompt_tokens"].isna().all()


@pytest.mark.parametrize(
    ("reply", "message", "may_pass"),
    [
        (fails(504), "error 504: upstream went away", True),
        (fails(429, "slow down"), "error 429: slow down", True),
        (fails(200, code=502), "error 502: upstream went away", True),
        ({"choices": [{"error": {"message": "overloaded"}}]}, "an error: overloaded", True),
        ({"status": 502, "raw": "<h1>Bad Gateway</h1>"}, "Bad Gateway", True),
        ({"raw": "<h1>Sign in</h1>"}, "no chat reply, but: <h1>Sign in", True),
        ({"choices": []}, "no chat reply", True),
        (says(None), "empty reply", True),
        (says([{"type": "text", "text": "\n"}]), "empty reply", True),
        (says(RIGHT, "error"), "finish_reason error", True),
        (says(RIGHT, "content_filter"), "finish_reason content_filter", True),
        (fails(429, "Check your plan", code="insufficient_quota"), "Check your plan", False),
        (fails(200, "Add credits", code=402), "Add credits", False),
        (fails(401, f"Bad key {KEY}"), "Bad key <key>", False),
    ],
)
def test_a_failure_is_no_reply_and_is_tried_again_if_it_may_pass(server, ask, reply, message, may_pass):
    server.script = lambda *_: reply
    with pytest.raises(client.ServerError, match=message):
        ask()
    assert len(server.asked) == (client.ATTEMPTS if may_pass else 1)


def test_a_dead_or_slow_server_is_named(server, ask, monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0)
    with serving() as gone:
        pass
    with pytest.raises(client.ServerError, match=f"connection to 127.0.0.1:{gone.server_port} failed"):
        ask(gone.url)
    server.meet, server.handle_error = lambda _: time.sleep(0.5), lambda *_: None
    with pytest.raises(client.ServerError, match=r"Raise solver\.chat\.timeout"):
        ask(timeout=0.02)


@pytest.mark.parametrize("as_date", [False, True])
def test_it_waits_as_long_as_the_server_asks(server, ask, monkeypatch, as_date):
    class Recording(threading.Event):
        def wait(self, seconds):
            waits.append(seconds)

    waits = []
    monkeypatch.setattr(client, "threading", type("threading", (), {"Event": Recording}))
    server.script = lambda number, _: fails(429) if number % 2 else None
    server.retry_after = formatdate(time.time() + 900, usegmt=True) if as_date else 900
    assert ask().text == RIGHT.replace("CELL", "r0c1")
    assert waits == [pytest.approx(900, abs=60)]
    server.retry_after = 86400
    with pytest.raises(client.ServerError, match=r"wait of 24\.0 hours"):
        ask()


def test_failures_in_one_game_lose_none_and_a_server_on_another_port_goes_on(play, server):
    def script(number, messages):
        if number == 35:
            doomed.append(messages)
        return fails(504, f"no answer for {KEY}") if messages in doomed else None

    server.script, doomed = script, []
    failed, out, err = play()
    assert (failed, "unfinished" in err, "504: no answer for <key>" in err) == (1, True, True)
    assert KEY not in out + err
    with serving() as moved:
        assert play(f"solver.chat.base_url={moved.url}", "solver.chat.model=alias")[0] == 0
    rows, answered = game_rows("run"), server.answered + moved.answered
    assert (len(rows), rows["error"].count(), rows["clicks"].map(len).sum()) == (30, 0, answered)
    assert not any(KEY.encode() in content for content in contents(Path("run")).values())
    assert play(f"solver.chat.base_url={moved.url}")[0] == 0  # a finished run needs no server


def test_the_solver_is_the_model_that_answers(play, server):
    with serving("large") as other:
        addresses = f"solver.chat.base_url={server.url},{other.url}"
        status, _, err = play("trials=3", "solver.chat.model=a,b", addresses)
    assert (status, "large answers for b" in err) == (0, True)
    params = minesweep.load("run", "games")["solver_params"]
    assert sorted(json.loads(text)["model"] for text in params) == ["large", "tiny"]

    server.script = lambda *_: {"model": "swapped", **says(RIGHT)}
    status, _, err = play()
    assert (status, "now answers with the model swapped" in err) == (1, True)
    assert game_rows("run").query("clicks.str.len() > 0")["trial"].max() < 3


def test_a_bad_answer_is_asked_for_once_more_and_is_then_an_error(play, server):
    bad = [says("Hard to say."), says("r0c0"), says(None, reasoning_content=RIGHT)]
    times = Counter()

    def first_is_bad(_, messages):
        times[prompt := messages[0]["content"]] += 1
        return bad[len(times) % 3] if times[prompt] % 2 else None

    server.script = first_is_bad
    assert play("trials=8", "batch=1")[0] == 0
    assert game_rows("run")["error"].count() == 0
    assert len(server.asked) == 2 * game_rows("run")["clicks"].map(len).sum()
    sent_back = {turn["content"] for asked in server.asked for turn in asked["messages"][1:2]}
    assert sent_back == {"Hard to say.", "r0c0"}

    server.script, server.asked = lambda number, _: bad[(number - 1) // 2 % 3], []
    play("trials=8", "batch=1", "out=stubborn")
    kinds = game_rows("stubborn")["error"].dropna().str.partition(":")[0].tolist()
    assert kinds[:3] == ["unreadable answer", "illegal move", "unreadable answer"]
    assert len(server.asked) == 2 * len(kinds)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("api_key=x", "OPENAI_API_KEY"),
        ("model=null", "needs a model"),
        ("base_url=localhost", "give an address"),
        ("timeout=soon", "the seconds"),
        ("extra_body=3", "give a mapping"),
        ("extra_body={model: other}", "only as solver.chat.model"),
        ("stream=true", "whole replies"),
    ],
)
def test_bad_settings_are_refused(play, key, message):
    status, _, err = play(f"solver.chat.{key}")
    assert (status, message in err) == (2, True)
