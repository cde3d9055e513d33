"""Uploads go through Xet unless the user turns it off. These use its real client."""

import huggingface_hub
import pytest
from pandas.testing import assert_frame_equal

import minesweep
from minesweep.dataset.hub import retries, xet
from stand_in_hub import REPO, Fault

pytestmark = pytest.mark.usefixtures("no_figures")


def count(hub, start):
    return sum(request.startswith(start) for request in hub.requests)


def assert_published(hub, run):
    assert len(hub.repositories[REPO].history) == 2
    for table in ("games", "game_results"):
        assert_frame_equal(minesweep.load(f"hf://datasets/{REPO}", table), minesweep.load(run, table))


def test_tables_go_through_xet(hub, publish, small):
    assert publish()[0] == 0
    assert count(hub, "POST /storage/v1/xorbs")
    assert not count(hub, "PUT /uploads")
    assert_published(hub, small)


def test_they_go_through_lfs_where_xet_is_off_or_missing(hub, publish, monkeypatch):
    hub.faults = [Fault("xet-write-token", 404)]
    assert publish()[0] == 0
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    hub.repositories.clear()
    assert publish()[0] == 0
    assert not count(hub, "POST /storage")


@pytest.mark.parametrize("step", ["/v1/xorbs", "/v1/shards"])
def test_a_stall_is_shown_and_then_ended(hub, publish, small, monkeypatch, step):
    monkeypatch.setattr(retries, "SILENCE_SECONDS", 2)
    monkeypatch.setattr(xet, "PROGRESS_SECONDS", 0.2)
    hub.faults = [Fault(step, "stall", times=100)]
    status, _, err = publish()
    assert status == 0
    assert "Uploaded " in err
    assert "through Xet (no answer in time)" in err
    assert_published(hub, small)


@pytest.mark.parametrize("answer", [429, 503, 401, "drop"])
def test_storage_that_fails_is_not_asked_again(hub, publish, small, answer):
    hub.faults = [
        Fault("/v1/xorbs", answer, times=100, headers={"Retry-After": "42"}),
        Fault("/commit/", 500),
    ]
    status, out, err = publish()
    assert (status, count(hub, "POST /storage/v1/xorbs")) == (0, 1)
    assert answer == "drop" or f"through Xet (HTTP {answer})" in err
    assert hub.url not in out + err
    assert_published(hub, small)


def test_the_wait_for_a_storage_token_is_kept(hub, publish, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    hub.faults = [Fault("xet-write-token", 429, headers={"Retry-After": "42"})]
    assert (publish()[0], waits) == (0, [42])
    assert not count(hub, "PUT /uploads")


@pytest.mark.parametrize(("answer", "words"), [(401, "refused the token"), (403, "may write there")])
def test_a_refused_token_is_called_that(hub, publish, answer, words):
    hub.faults = [Fault("xet-write-token", answer)]
    status, _, err = publish()
    assert status == 2
    assert words in err
