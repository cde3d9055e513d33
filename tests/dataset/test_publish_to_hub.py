import huggingface_hub
import pytest

import minesweep
from minesweep.dataset.hub import retries
from stand_in_hub import REPO, TOKEN, Fault, Repository, StandInHub


def test_unchanged_data_makes_no_commit_but_can_be_tagged(hub, publish):
    publish()
    status, out, _ = publish("--tag", "v1")
    repository = hub.repositories[REPO]
    assert (status, len(repository.history), repository.tags) == (0, 2, {"v1": repository.head})
    assert "unchanged" in out
    assert publish("--tag", "v1")[0] == 0


def test_a_tag_is_not_moved_and_nothing_is_published_without_it(hub, publish):
    publish("--tag", "v1")
    repository = hub.repositories[REPO]
    tagged = repository.head
    status, _, err = publish("--tag", "v1", "--license", "mit")
    assert (status, repository.head) == (2, tagged)
    assert "never moved" in err
    # Nor may the tag pass for the newer data, once that is published.
    assert publish("--license", "mit")[0] == 0
    assert publish("--tag", "v1", "--license", "mit")[0] == 2
    assert repository.tags == {"v1": tagged}


def test_a_tag_on_an_earlier_commit_of_the_same_data_is_pointed_out(hub, publish):
    publish("--tag", "v1")
    repository = hub.repositories[REPO]
    repository.commit(repository.files | {"NOTES.md": b"hello"})
    status, out, _ = publish("--tag", "v1")
    assert status == 0
    assert "stays on the earlier commit" in out


def test_a_tag_taken_meanwhile_is_a_failure(hub, publish):
    repository = hub.repositories[REPO] = Repository()
    first = repository.head
    hub.faults = [Fault("/tag/", None, meanwhile=lambda: repository.tags.update(v1=first))]
    status, _, err = publish("--tag", "v1")
    assert (status, repository.tags) == (1, {"v1": first})
    assert "taken meanwhile" in err


def test_a_commit_that_comes_between_is_kept(hub, publish):
    repository = hub.repositories[REPO] = Repository()
    hub.faults = [Fault("/commit/", None, meanwhile=lambda: repository.commit({"NOTES.md": b"hello"}))]
    assert publish()[0] == 0
    assert {"NOTES.md", "minesweep.json"} <= set(repository.files)


@pytest.mark.parametrize("step", ["GET /api/datasets/lab/mines$", "/commit/"])
def test_a_request_with_no_answer_times_out_and_is_repeated(hub, publish, monkeypatch, step):
    monkeypatch.setattr(retries, "SILENCE_SECONDS", 0.5)
    hub.faults = [Fault(step, "stall", performed=True)]
    status, _, err = publish()
    assert (status, len(hub.repositories[REPO].history)) == (0, 2)
    assert "no answer in time" in err


def test_an_upload_that_stays_stalled_ends(hub, publish, monkeypatch):
    monkeypatch.setattr(retries, "SILENCE_SECONDS", 1)
    monkeypatch.setattr(retries, "ATTEMPTS", 1)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.faults = [Fault("PUT /uploads", "stall", times=1000)]
    status, _, err = publish()
    assert (status, len(hub.repositories[REPO].history)) == (1, 1)
    assert "no answer in time" in err


def test_the_wait_that_the_hub_asks_for_is_kept(hub, publish, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    hub.faults = [Fault("/commit/", 429, headers={"Retry-After": "42"})]
    assert publish()[0] == 0
    assert waits == [42]


def test_a_lasting_fault_publishes_nothing(hub, publish):
    hub.faults = [Fault("/commit/", 500, times=100)]
    status, _, err = publish("--tag", "v1")
    repository = hub.repositories[REPO]
    assert (status, list(repository.files), repository.tags) == (1, [".gitattributes"], {})
    assert "HTTP 500" in err


@pytest.mark.parametrize(
    ("token", "words"),
    [("", "none was found"), ("hf_wrongToken", "refused"), ("hf_wrong\u2019Token", "a character")],
)
def test_a_bad_token_is_named_but_not_shown(hub, publish, monkeypatch, token, words):
    monkeypatch.setenv("HF_TOKEN", token)
    status, out, err = publish()
    assert (status, hub.repositories) == (2, {})
    assert words in err
    assert "hf_wrong" not in out + err


@pytest.mark.parametrize("name", ["mines", "lab/a/b", "lab/my mines", "lab/", "lab/a..b", "lab/é", TOKEN])
def test_a_bad_repository_id_is_refused_before_any_request(cli, hub, small, name):
    status, _, err = cli("publish", small, "--repo", name)
    assert (status, hub.requests) == (2, [])
    assert "USER/NAME" in err
    assert TOKEN not in err


@pytest.mark.parametrize("tag", ["", "v 1", "a..b", "v1.", "main"])
def test_a_bad_tag_publishes_nothing(hub, publish, tag):
    assert publish("--tag", tag)[0] == 2
    assert not any("/commit/" in request for request in hub.requests)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("cc0", "cc0-1.0"), ("CC BY", "cc-by-4.0"), ("Apache 2", "apache-2.0"), ("odbl-1.0", "odbl")],
)
def test_an_unknown_licence_is_refused_before_any_request(hub, publish, typed, meant):
    status, _, err = publish("--license", typed)
    assert (status, hub.requests) == (2, [])
    assert f"Did you mean {meant}?" in err


def test_another_users_namespace_is_refused(cli, hub, small):
    status, _, err = cli("publish", small, "--repo", "others/mines")
    assert (status, hub.repositories) == (2, {})
    assert "may write there" in err


def test_no_network_is_said_plainly(hub, publish, monkeypatch):
    gone = StandInHub()
    gone.server_close()
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", gone.url)
    status, _, err = publish()
    assert status == 1
    assert "cannot be reached" in err
    status, out, _ = publish("--dry-run")
    assert status == 0
    assert "data/games/train.parquet" in out


def test_private_makes_a_private_repository_and_never_fills_a_public_one(hub, publish):
    assert publish("--private")[0] == 0
    assert hub.repositories[REPO].private
    public = hub.repositories[REPO] = Repository()
    assert (publish("--private")[0], len(public.history)) == (2, 1)


def test_a_dry_run_lists_only_what_would_change(hub, publish):
    assert "data/games/train.parquet" in publish("--dry-run")[1]
    assert hub.repositories == {}
    publish()
    hub.requests.clear()
    out = publish("--dry-run", "--license", "mit")[1]
    assert [line.split()[1] for line in out.splitlines()[:-1]] == ["README.md", "minesweep.json"]
    assert all(request.startswith(("GET", "HEAD")) for request in hub.requests)


def test_a_strangers_file_in_our_place_is_not_replaced(hub, publish):
    repository = hub.repositories[REPO] = Repository()
    theirs = repository.commit({"data/games/train.parquet": b"theirs"})
    assert (publish()[0], repository.head) == (2, theirs)


def test_loading_names_what_the_hub_lacks(hub, publish):
    publish()
    hub.repositories["lab/other"] = Repository()
    for name, revision, words in [
        (REPO, "v9", "no revision 'v9'"),
        ("lab/typo", None, "no dataset lab/typo"),
        ("lab/other", None, "did not publish"),
    ]:
        with pytest.raises(minesweep.InputError, match=words):
            minesweep.load(f"hf://datasets/{name}", "games", revision)


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_gated_repository_says_to_ask_for_access(hub, publish, monkeypatch, token):
    publish()
    hub.repositories[REPO].gated = True
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(minesweep.InputError, match=f"gated. Ask for access at {hub.url}/datasets/{REPO}"):
        minesweep.load(f"hf://datasets/{REPO}", "games")
