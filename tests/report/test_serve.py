"""The live page, on a server that these tests start on a free loopback port."""

import http.client
import json
import queue
import socket
import threading

import pytest
import waitress.server

import polscale


@pytest.fixture(scope="module")
def server(study):
    made, create = queue.Queue(), waitress.server.create_server

    def noted(*arguments, **options):
        made.put(created := create(*arguments, **options))
        return created

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(waitress.server, "create_server", noted)
        options = {"source": [study.folder / "a", study.folder / "b"], "port": 0, "jobs": 1}
        thread = threading.Thread(target=polscale.evidence_serve, kwargs=options, daemon=True)
        thread.start()
        running = made.get(timeout=120)
    yield running
    running.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(running._map))
    thread.join(30)


def ask(server, body, method="POST", path="/score", **headers):
    connection = http.client.HTTPConnection(*server.socket.getsockname(), timeout=60)
    body = json.dumps(body) if isinstance(body, dict | list) else body
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_live_scores_are_the_instruments(server, study, odd, visit):
    host, port = server.socket.getsockname()
    assert host == "127.0.0.1"
    scorer = visit(f"http://{host}:{port}/").locator("[data-widget=scorer]")
    assert "is off" not in scorer.inner_text()
    sentences = ["The report data percent.", f"We hope, shame. {odd.long}"]
    for number, sentence in enumerate(sentences):
        scorer.locator("textarea").fill(sentence)
        scorer.locator("textarea").press("Enter")
        scorer.locator(".row").nth(number).wait_for()
    assert scorer.locator(".text").all_inner_texts() == sentences[::-1]
    expected = study.instrument.predict(sentences[::-1], jobs=1)["score"].tolist()
    assert list(map(float, scorer.locator(".score").all_inner_texts())) == pytest.approx(expected, abs=0.011)
    assert expected[0] < 0.5 < expected[1]
    exact = json.loads(ask(server, {"text": sentences[0]})[1])["score"]
    assert exact == study.instrument.predict(sentences[0], jobs=1)["score"][0]


@pytest.mark.parametrize(("free", "kept"), [(0, 0), (10**9, 2)])
def test_members_that_do_not_fit_in_memory_still_count(study, monkeypatch, free, kept):
    from polscale.evidence import resident
    from polscale.evidence.hardware import choose_hardware

    monkeypatch.setattr(resident, "free_memory", lambda: free)
    members, long = (
        resident.Resident(study.instrument.ensemble, choose_hardware("cpu", "auto")),
        "data " * 99,
    )
    scores = members.score(long).columns()
    assert members.n_kept == kept
    assert scores["truncated"][0]
    assert scores.equals(study.instrument.predict(long, device="cpu").drop(columns="text"))


def test_only_the_page_itself_is_answered(server):
    port, sentence = server.socket.getsockname()[1], {"text": "Data."}
    assert ask(server, sentence, Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200
    assert ask(server, None, "GET", "/", Host=f"site.example:{port}")[0] == 400
    assert ask(server, sentence, Host=f"site.example:{port}", Origin=f"http://site.example:{port}")[0] == 400
    for origin in ("http://site.example", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(server, sentence, Origin=origin)[0] == 403
    assert ask(server, sentence, Content_Type="text/plain")[0] == 415
    assert ask(server, None, "GET", "/run.json")[0] == 404


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"text": "a" * 2_001}, 413, "may have 2,000 characters"),
        ({"text": "a" * 40_000}, 413, "exceeds"),
        ({"text": " "}, 400, "is empty"),
        ({"text": 3}, 400, "Send JSON"),
        (["Data."], 400, "Send JSON"),
        ("{", 400, "could not understand"),
    ],
)
def test_a_bad_request_is_explained(server, body, status, message):
    answer = ask(server, body)
    assert answer[0] == status
    assert message in json.loads(answer[1])["error"]


def test_serve_says_what_is_in_its_way(study, shell):
    assert "needs an instrument" in shell("evidence", "serve", study.folder / "regress").output
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = shell("evidence", "serve", study.folder / "b", "--port", taken.getsockname()[1])
    assert run.exit_code == 1
    assert "Choose another with --port" in run.output
