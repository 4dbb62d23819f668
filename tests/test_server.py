import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from toy import unseen_pairs

import wordshape
from wordshape.server import limits
from wordshape.server.app import create_app
from wordshape.server.batching import Batcher, Busy, Job


@contextmanager
def serving(*models):
    command = [sys.executable, "-m", "wordshape", "serve", *models, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield process, client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def toy(toy_folder, tmp_path_factory):
    wordshape.export(toy_folder, folder := tmp_path_factory.mktemp("served") / "toy")
    return folder


@pytest.fixture(scope="module")
def client(toy):
    with serving(toy, "de-en", "en-g2p", "places") as (_, connected):
        yield connected


def test_answers_are_those_of_predict(client, cli, write):
    for model, text, more in [
        ("de-en", "Ich hbae ein nеues Fahrad.\n\nGuten Morgen!", {"nbest": 2}),
        ("en-g2p", "queue\nwordshape", {"beam": 2}),
        ("places", "Moskau\tМосква", {}),
    ]:
        options = [word for key, value in more.items() for word in (f"--{key}", value)]
        printed = cli("predict", model, write("a.txt", text), "--json", *options).out
        answer = client.post(
            "/v1/predict", json={"model": model, "inputs": text.split("\n"), **more}
        )
        assert answer.json() == {"results": list(map(json.loads, printed.splitlines()))}


def test_concurrent_clients_get_their_own_answers(client, toy):
    def ask(text):
        answer = client.post("/v1/predict", json={"model": "toy", "inputs": [text]})
        return answer.json()["results"][0]["output"]

    texts = [source for source, _ in unseen_pairs(64)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, texts)) == wordshape.load(toy).predict(texts)


def test_the_other_routes(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert "/v1/predict" in client.get("/openapi.json").json()["paths"]
    models = client.get("/v1/models").json()["models"]
    assert [(m["name"], m["is_exported"]) for m in models[:2]] == [("toy", True), ("de-en", False)]
    noisy = client.post("/v1/noise", json={"inputs": ["quiet harbour"], "kind": "typo", "rate": 1})
    assert noisy.json()["results"] == [
        {"output": wordshape.noise.corrupt("quiet harbour", "typo", 1)}
    ]
    found = client.post("/v1/explain", json={"model": "en-g2p", "source": "queue"}).json()
    assert found["script"] == str(wordshape.load("en-g2p").explain("queue").script)
    [glyph] = client.post("/v1/glyphs", json={"model": "de-en", "text": "а"}).json()["glyphs"]
    assert (glyph["resembles"], len(glyph["pixels"])) == ("a", 400)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"model": "ar-en-names"}, 404, "toy, de-en"),
        ({"inputs": ["x" * 5001]}, 422, "5000"),
        ({"inputs": ["x"] * 1001}, 422, "1000"),
        ({"inputs": ["x" * 5000] * 50}, 422, "times beam"),
        ({"inputs": ["x" * 5000] * 201}, 413, "bytes"),
        ({"inputs": ["\ud800"]}, 422, "inputs"),
        ({"inputs": "hund"}, 422, "list"),
        ({"beam": 21}, 422, "beam"),
        ({"model": "places"}, 422, "two texts"),
    ],
)
def test_a_request_past_a_limit_is_refused(client, body, status, cause):
    content = json.dumps({"model": "toy", "inputs": ["hund"]} | body)
    answer = client.post(
        "/v1/predict", content=content, headers={"Content-Type": "application/json"}
    )
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


def test_a_body_of_unstated_length_and_a_foreign_name_are_refused(client):
    chunks = (b" " * 100_000 for _ in range(11))
    assert client.post("/v1/predict", content=chunks).status_code == 413
    assert client.get("/health", headers={"Host": "example.org"}).status_code == 400


def test_waiting_jobs_run_together_and_fail_alone(monkeypatch):
    monkeypatch.setattr(limits, "QUEUE_REQUESTS", 3)
    calls, gate = [], threading.Event()

    def invert(numbers):
        calls.append(numbers)
        gate.wait()
        return [1 / number for number in numbers]

    async def scenario():
        batcher, tasks = Batcher(), []
        for numbers in ([1], [2, 4], [0], [5], [8]):
            tasks.append(asyncio.create_task(batcher.submit(Job("one kind", invert, numbers, 1))))
            while not calls:
                await asyncio.sleep(0)
        await asyncio.sleep(0)
        gate.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    first, second, faulty, fourth, surplus = asyncio.run(scenario())
    assert (first, second, fourth, calls[1]) == ([1], [0.5, 0.25], [0.2], [2, 4, 0, 5])
    assert (type(faulty), type(surplus)) == (ZeroDivisionError, Busy)


def test_a_full_queue_answers_503(toy, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE_WORK", 5)

    async def ask():
        transport = httpx.ASGITransport(create_app({"toy": wordshape.load(toy)}))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post("/v1/predict", json={"model": "toy", "inputs": ["hund"]})

    answer = asyncio.run(ask())
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")


def test_shutdown_finishes_a_request_in_flight(toy):
    with serving(toy) as (process, client), httpx.Client(trust_env=False) as other:

        def body():
            yield b'{"model": "toy", '
            other.get(
                client.base_url.join("/health")
            )  # The server has now begun the first request.
            process.send_signal(signal.SIGTERM)
            yield json.dumps({"inputs": ["hund katze baum."] * 1000})[1:].encode()

        answer = client.post(
            "/v1/predict", content=body(), headers={"Content-Type": "application/json"}
        )
        assert [result["output"] for result in answer.json()["results"]] == ["dog cat tree."] * 1000
        assert process.wait(60) in (0, -signal.SIGTERM)


def test_the_playground_works_by_keyboard_on_a_phone_and_keeps_text_as_text(client):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("WORDSHAPE_ALL_TESTS"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 360, "height": 740})
        requests, faults = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(str(client.base_url))
        expect(page.locator(".side .clean").last).to_contain_text("brother")

        page.keyboard.press("Tab")
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text("hund katze.")
        for key in ("Tab", "Tab", "End"):
            page.keyboard.press(key)
        expect(page.locator("#noisy")).to_have_text(
            wordshape.noise.corrupt("hund katze.", "lookalike", 1)
        )
        expect(page.locator(".side .clean").first).to_have_text("dog cat.")
        expect(page.locator("#glyphs canvas")).to_have_count(11)

        attack = "<script>document.title = 'run'</script><img src=x>"
        page.keyboard.press("Home")
        page.get_by_label("Text", exact=True).fill(attack)
        page.get_by_label("First").fill("<img src=x>")
        expect(page.locator("#noisy")).to_have_text(attack)
        expect(page.locator(".side .clean").last).to_contain_text("<script>")
        expect(page.locator("#verdict")).to_contain_text("<img src=x>")
        assert (page.title(), page.locator("main script, main img").count()) == ("Wordshape", 0)

        page.get_by_label("Text", exact=True).fill("كتب 25")
        page.get_by_label("First").fill("queue")
        expect(page.locator("#noisy")).to_have_css("direction", "rtl")
        expect(page.locator("#verdict")).to_contain_text("K Y UW")
        expect(page.locator("#lattice tr")).to_have_count(7)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not faults
    assert all(url.startswith(str(client.base_url)) for url in requests)
