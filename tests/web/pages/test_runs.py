"""The Runs screen, and the pages behind a proxy."""

import json
import os
import shutil
import signal
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect

import minesweep
from browsing import looks, message, outage
from minesweep.runs.store.activity import Activity, running
from serving import served

PREFIX = "/user/ada/proxy/8099"


@pytest.fixture(scope="module")
def outputs(tmp_path_factory, desk):
    folder = tmp_path_factory.mktemp("outputs")
    shutil.copytree(desk / "run", folder / "contest")
    return folder


@pytest.fixture(scope="module")
def hosted(outputs):
    """A server of a folder of runs, with a token. `proxied` is its address behind a proxy like a hub's."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            assert self.path.startswith(f"{PREFIX}/")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            upstream = HTTPConnection(urlsplit(server.address).netloc)
            headers = {**self.headers, "Host": "hub.example"}
            try:
                upstream.request(self.command, self.path.removeprefix(PREFIX), body, headers)
                answer = upstream.getresponse()
            except OSError:
                return self.send_error(502)
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())
            return upstream.close()

        do_GET = do_POST = forward  # noqa: N815

    with (
        served(outputs, "--host", "127.0.0.1") as server,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever).start()
        server.proxied = f"http://127.0.0.1:{proxy.server_port}{PREFIX}{urlsplit(server.address).path}"
        yield server
        proxy.shutdown()


def test_from_the_leaderboard_to_a_review_and_a_runs_text_stays_text(phone, desk):
    phone.goto("./")
    expect(phone.locator("h2").first).to_have_text("Leaderboard")
    top = phone.locator("h2").first.bounding_box()["y"]
    expect(phone.locator(".figures img").first).to_have_js_property("complete", True)
    assert phone.locator(".figures img").first.evaluate("image => image.naturalWidth") > 300
    assert phone.locator("h2").first.bounding_box()["y"] == top
    assert phone.evaluate("document.documentElement.scrollWidth") == phone.viewport_size["width"]
    entry = phone.get_by_role("row").filter(has_text="label=<b>bold</b>").first
    entry.get_by_role("link", name="lost games").click()
    expect(phone.locator("main")).to_contain_text("ValueError")
    expect(phone.locator("main")).to_contain_text("<b>bold</b>")
    assert phone.locator("main b, main img").count() == 0
    phone.get_by_role("link", name="trial").first.click()
    expect(phone.locator(".details")).to_contain_text("Luck:")

    phone.goto("./#runs")
    entry.get_by_role("link", name="mistakes").click()
    (example := phone.locator(".mistakes").get_by_role("link").first).wait_for()
    move = example.inner_text().split()[-1]
    example.click()
    expect(message(phone)).to_contain_text(f"Move {move}:")
    assert not (desk / "ran").exists()


def test_every_request_needs_the_token_and_none_needs_a_loopback_name(hosted):
    origin, token, _ = hosted.address.rsplit("/", 2)
    with httpx2.Client(base_url=origin, trust_env=False, headers={"Host": "container.example"}) as client:
        for path in ("/", "/main.js", f"/{token[:-1]}/", f"/{token}x/main.js", "/é/"):
            assert client.get(path).status_code == 403
        assert client.post("/api/status", json={}).status_code == 403
        assert client.post(
            f"/{token}/api/status", json={}, headers={"Origin": "https://hub.example"}
        ).is_success
        assert client.get(f"/a/prefix/{token}/main.js").is_success
        assert client.get(f"/{token}").headers["location"] == f"{token}/"


def test_a_folder_lists_its_runs_and_a_page_follows_one_through_an_outage_and_a_later_run(
    laptop, hosted, outputs, no_report
):
    out = outputs / "by-day" / "map"
    settings = {
        "experiment": "games",
        "board": "15x15/9",
        "solver": "safest",
        "keep_rows": False,
        "workers": 0,
    }
    laptop.goto(hosted.proxied.rstrip("/"))
    expect(laptop.get_by_role("row").filter(has_text="contest")).to_contain_text("finished")
    laptop.route("**/source/figures", lambda route: route.fulfill(json=[]))
    minesweep.run(**settings, seed=list(range(205)), trials=1, out=out)
    laptop.get_by_role("link", name="by-day/map").click()
    expect(laptop.locator("main")).to_contain_text("Rows 1 to 200 of 205")
    assert "Leaderboard" not in laptop.locator("h2").all_inner_texts()
    laptop.get_by_role("button", name="Later rows").first.click()
    expect(laptop.locator("section").first.locator("tbody tr")).to_have_count(5)
    laptop.evaluate("scrollTo(0, 120)")

    with running(out):
        with outage(laptop):
            expect(laptop.get_by_role("alert")).to_contain_text("The server does not answer")
        Activity(progress=["games: 40%"]).write(out)
        expect(laptop.locator(".run-state")).to_have_text("Running.games: 40%")
    minesweep.run(**settings, seed=205, trials=1, out=out)
    Activity(failures=["a point failed: <i>out of memory</i>"]).write(out)
    expect(laptop.locator("main")).to_contain_text("Rows 201 to 206 of 206")
    expect(laptop.locator(".run-state")).to_have_text("a point failed: <i>out of memory</i>")
    assert laptop.evaluate("scrollY") == 120
    laptop.reload()
    expect(laptop.locator("main")).to_contain_text("Rows 201 to 206 of 206")
    assert laptop.evaluate("scrollY") == 120


def test_a_game_goes_on_with_another_server_when_its_own_has_stopped(laptop, hosted, server):
    laptop.goto(f"{hosted.proxied}#play")
    laptop.get_by_label("Mines").fill("60")  # too many for the first click to win
    laptop.keyboard.press("Enter")
    laptop.click("#r0c0")
    view = looks(laptop).split()
    os.killpg(hosted.pid, signal.SIGINT)
    assert hosted.wait(240) == 0
    laptop.click("#r8c8")
    expect(message(laptop)).to_contain_text("Nothing is lost")

    def ask_the_other_server(route):
        body = json.loads(route.request.post_data)
        route.fulfill(
            json=httpx2.post(f"{server.address}api/game/open", json=body, trust_env=False, timeout=240).json()
        )

    laptop.route("**/game/open", ask_the_other_server)
    laptop.click("#r8c8")
    expect(laptop.locator("#r8c8")).not_to_have_attribute("data-look", "hidden")
    assert all(before in ("hidden", after) for before, after in zip(view, looks(laptop).split(), strict=True))
