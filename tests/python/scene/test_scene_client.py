"""Whatever a server does, no answer is lost, counted twice, or invented."""

import collections
import io
import signal
import socket
import threading
import time
from email.utils import formatdate

import pytest
from chat_mock import HANG_UP, Http, completion, read_rows, right, write_picture
from PIL import Image

import firesight as fs
from firesight import scene

KEY = "sk-test-0123456789abcdef"
SOON = (("Retry-After", "0.01"),)


def replies_in(run):
    return [row for row in read_rows(run / "replies.jsonl") if "text" in row]


def test_the_request_is_the_published_one(serve, questions, tmp_path):
    path, server = questions(1, 1), serve(right)
    exif = Image.Exif()
    exif.update({274: 6, 271: "camera maker"})
    Image.new("RGB", (40, 20), "red").save(path.parent / "images/0.jpg", exif=exif)
    scene.evaluate(path, server.model(api_key=KEY), tmp_path / "run")
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
    )
    text = (
        "Answer with the option letter (A, B, C, or D) only from the given choices directly.\n\n"
        "Question: No. 0: what is visible?\nA. Fire\nB. Smoke\nC. Both\nD. Neither\n\nAnswer:"
    )
    content = [
        {"type": "image_url", "image_url": {"url": request.image_url}},
        {"type": "text", "text": text},
    ]
    assert request.body == {
        "model": "mock",
        "max_tokens": 512,
        "messages": [{"role": "user", "content": content}],
    }
    sent = Image.open(io.BytesIO(request.jpeg))
    assert (sent.format, sent.size, dict(sent.getexif())) == ("JPEG", (20, 40), {})


def test_settings_reach_the_request(serve, questions, tmp_path):
    def reply(request):
        if "max_tokens" in request.body:
            message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return Http(400, {"error": {"message": message}})
        return right(request)

    path, server = questions(2, 1), serve(reply)
    write_picture(path.parent / "images/0.jpg", 0, (400, 200))
    settings = {"max_tokens": 9, "temperature": 0, "max_side": 60, "extra": {"seed": 1}}
    model = scene.connect(server.url.removesuffix("v1"), "mock", concurrency=1, **settings)
    assert scene.evaluate(path, model, tmp_path / "run").inputs["image"].overall.correct == 2
    *_, last = server.requests
    assert (len(server.requests), last.path) == (3, "/v1/chat/completions")
    assert last.body.items() >= {"max_completion_tokens": 9, "temperature": 0, "seed": 1}.items()
    assert "Authorization" not in last.headers
    assert Image.open(io.BytesIO(last.jpeg)).size == (60, 30)


def test_64_requests_are_in_flight_at_once(serve, questions, tmp_path):
    together = threading.Barrier(64, timeout=20)
    server = serve(lambda request: (together.wait(), right(request))[1])
    scores = scene.evaluate(
        questions(128), server.model(concurrency=64, retries=0), tmp_path / "run"
    )
    assert scores.inputs["image"].overall.correct == len(server.requests) == 128


def test_passing_faults_lose_no_answer(serve, questions, tmp_path):
    faults = [
        Http(429, "slow down", SOON),
        Http(500),
        Http(502, "<html>Bad Gateway</html>"),
        Http(503),
        Http(408),
        completion(None),
        completion("", "abort"),
        Http(200, "not JSON"),
        Http(200, {"choices": []}),
        Http(200, {"error": {"message": "overloaded"}}),
        HANG_UP,
        "silence",
    ]
    tries = collections.Counter()

    def reply(request):
        tries[request.number] += 1
        if tries[request.number] > 1:
            return right(request)
        if faults[request.number] == "silence":
            time.sleep(1.5)
        return faults[request.number]

    model = serve(reply).model(timeout_seconds=1)
    tally = scene.evaluate(questions(12), model, tmp_path / "run").inputs["image"].overall
    assert (tally.correct, tally.invalid, tally.failed) == (12, 0, 0)
    assert sorted(int(row["id"]) for row in replies_in(tmp_path / "run")) == list(range(12))


def test_retry_after_is_obeyed_in_each_form(serve, questions, tmp_path):
    times = collections.defaultdict(list)

    def reply(request):
        times[request.number].append(time.time())
        if len(times[request.number]) > 1:
            return right(request)
        date = formatdate(time.time() + 1.8, usegmt=True)
        forms = [("Retry-After", "0.8"), ("retry-after-ms", "800"), ("Retry-After", date)]
        return Http(429, "", (forms[request.number],))

    scene.evaluate(questions(3, 1), serve(reply).model(), tmp_path / "run")
    assert all(second - first >= 0.79 for first, second in times.values())


def test_a_failed_request_is_not_wrong_and_is_asked_again(serve, questions, cli, tmp_path):
    kinds = {
        0: Http(500, "out of memory", SOON),
        1: Http(403, {"detail": "flagged by moderation"}),
        2: "no idea",
        3: completion(None, "length", reasoning="the answer is D"),
        4: completion("A or", "length"),
        5: completion(None, refusal="I can't help."),
        6: "A",
        7: completion([{"type": "text", "text": "D"}]),
    }
    server = serve(lambda request: kinds.get(request.number) or right(request))
    command = server.command("eval", questions())
    result = cli(*command, "--retries", 2)
    assert (result.status, "2 requests failed" in result.err) == (1, True)
    assert [sum(r.number == n for r in server.requests) for n in (0, 1, 2)] == [3, 1, 1]
    tally = scene.score("run").inputs["image"].overall
    assert tally[2:8] == (5, 1, 2, 2, 2, 0)
    assert (tally.accuracy.value, tally.published) == (0.5, 0.6)
    assert any(row.get("reasoning") == "the answer is D" for row in replies_in(tmp_path / "run"))

    kinds.clear()
    server.requests.clear()
    assert cli(*command).status == 0
    assert sorted(request.number for request in server.requests) == [0, 1]
    assert scene.score("run").inputs["image"].overall[2:8] == (7, 1, 2, 2, 0, 0)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_midway_loses_nothing(how, serve, questions, spawn, tmp_path):
    stuck, release = threading.Barrier(9, timeout=30), threading.Event()

    def reply(request):
        if request.number % 10 >= 5 and not release.is_set():
            stuck.wait()
            release.wait(30)
        return right(request)

    path, server, run = questions(200, 10), serve(reply), tmp_path / "run"
    process = spawn(*server.command("eval", path, run), "--concurrency", 8)
    stuck.wait()
    with pytest.raises(fs.Error, match="another process"):
        scene.evaluate(path, server.model(), run)
    process.send_signal(how)
    assert process.wait(20) == (130 if how == signal.SIGINT else -how)
    release.set()
    with (run / "replies.jsonl").open("a") as log:
        log.write('{"version":1,"id":"5","pro')
    assert scene.score(run).inputs["image"].overall[2:8] == (100, 0, 0, 0, 0, 100)

    server.requests.clear()
    assert scene.evaluate(path, server.model(), run).inputs["image"].overall.correct == 200
    assert len(server.requests) == 100
    assert sorted(int(row["id"]) for row in replies_in(run)) == list(range(200))


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (
            Http(401, {"error": {"message": f"Incorrect API key provided: {KEY}"}}),
            "key was refused",
        ),
        (Http(404, {"message": "The model `mokc` does not exist."}), "`mokc` does not exist"),
        (Http(400, {"error": "model 'mokc' not found"}), "name or the URL is wrong"),
        (Http(429, {"error": {"message": "quota", "code": "insufficient_quota"}}), "no credit"),
        (Http(429, "", (("Retry-After", "3600"),)), "more than two minutes"),
        (Http(500, {"error": {"message": "image input is not supported"}}), "cannot see pictures"),
    ],
)
def test_a_lasting_fault_stops_at_once(refusal, cause, serve, questions, cli, monkeypatch):
    monkeypatch.setenv("FIRESIGHT_API_KEY", KEY)
    server = serve(lambda request: refusal)
    command = ["scene", "eval", questions(200), "--endpoint", server.url, "--out", "run"]
    result = cli(*command, "--model", "mokc", "--concurrency", 4)
    assert (result.status, cause in result.err, KEY in result.err) == (1, True, False)
    assert len(server.requests) <= 4
    server.reply = right
    assert cli(*command, "--model", "mock").status == 0


def test_a_dead_server_stops_the_run(serve, questions, tmp_path):
    path, run = questions(400, 40), tmp_path / "run"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://user:{KEY}@127.0.0.1:{closed.getsockname()[1]}/v1"
        with pytest.raises(fs.Error, match=r"\*\*\*@127.*onnect"):
            scene.evaluate(path, scene.connect(url, "mock", retries=0), run)

    server = serve(lambda request: Http(500, "bad picture") if request.number % 40 < 12 else "A")
    with pytest.raises(fs.Error, match=r"failures in a row.*bad picture"):
        scene.evaluate(path, server.model(retries=0, concurrency=2), run)
    assert len(server.requests) < 100
    # What failed before does not stop the next run, or that could never get past it.
    tally = (
        scene.evaluate(path, server.model(retries=0, concurrency=2), run).inputs["image"].overall
    )
    assert (tally.failed, tally.unasked) == (120, 0)


def test_the_key_reaches_no_file_and_no_other_host(serve, questions, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", KEY + "\n")
    monkeypatch.setenv("OPENAI_API_KEY", "not for this server")

    def echo(request):
        header = request.headers["Authorization"]
        return (
            Http(400, "x" * 380 + header)
            if request.number % 2
            else completion(header, reasoning=header)
        )

    server, elsewhere = serve(echo), serve(right)
    command = server.command("eval", questions())
    results = [cli(*command, "--key-env", "OTHER_KEY"), cli(*command, "--key-env", KEY)]
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    server.reply = lambda request: Http(
        307, "", (("Location", f"{elsewhere.url}/chat/completions"),)
    )
    results.append(cli(*command, "--key-env", "OTHER_KEY"))
    assert [result.status for result in results] == [1, 2, 1]
    assert "redirects are not followed" in results[2].err
    assert elsewhere.requests == []
    written = [path.read_text() for path in (tmp_path / "run").iterdir()]
    assert len(written) == 3
    assert not any(KEY[:9] in text for text in written + [r.out + r.err for r in results])
    # At another server, as the first may still be reading requests of the run that was stopped.
    cli(*elsewhere.command("eval", questions()))
    assert {request.headers["Authorization"] for request in elsewhere.requests} == {None}
    with pytest.raises(fs.UsageError, match="line break"):
        scene.evaluate(questions(), server.model(api_key="a\r\nX-Other: b"), "other")


@pytest.mark.parametrize(
    "settings",
    [
        {"concurrency": 0},
        {"concurrency": 9999},
        {"retries": -1},
        {"timeout_seconds": 0},
        {"colour": 1},
        {"temperature": float("nan")},
        {"extra": {"stream": True}},
        {"max_side": -1},
    ],
)
def test_wrong_settings_are_refused(settings):
    with pytest.raises(fs.UsageError):
        scene.connect("http://127.0.0.1:1", "mock", **settings)
