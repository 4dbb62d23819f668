"""Throughput, latency and memory of `wordshape serve` under one client and under 32. Linux only.

python benchmarks/serving.py MODEL data/tatoeba/test.tsv

Each request holds one sentence, and each answer is compared with that of `predict`.
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import quantiles

import wordshape
from wordshape.text.pairs import read_pairs


def client(port: int, name: str, expected: dict[str, str], seed: int, until: float) -> list:
    """Each request's seconds, whether it failed, and whether its answer differed."""
    connection, rng, texts, log = (
        http.client.HTTPConnection("127.0.0.1", port),
        Random(seed),
        [*expected],
        [],
    )
    while (began := time.monotonic()) < until:
        body = json.dumps({"model": name, "inputs": [text := rng.choice(texts)]})
        connection.request("POST", "/v1/predict", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer, has_failed = json.loads(response.read()), response.status != 200
        differs = not has_failed and answer["results"][0]["output"] != expected[text]
        log.append((time.monotonic() - began, has_failed, differs))
    return log


def megabytes(pid: int) -> int:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("table")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    texts = list({pair.source: None for pair in read_pairs(arguments.table)})[:1000]
    expected = dict(zip(texts, wordshape.load(arguments.model).predict(texts), strict=True))
    command = [sys.executable, "-m", "wordshape", "serve", arguments.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        port, name = (
            int(re.search(r":(\d+)/", server.stderr.readline())[1]),
            Path(arguments.model).name,
        )
        for clients, seconds in ((1, arguments.seconds / 6), (32, arguments.seconds)):
            until, memory = time.monotonic() + seconds, []
            with ThreadPoolExecutor(clients) as pool:
                runs = [pool.submit(client, port, name, expected, n, until) for n in range(clients)]
                for _ in range(6):
                    time.sleep(seconds / 6)
                    memory.append(megabytes(server.pid))
            times, failures, differences = zip(
                *(r for run in runs for r in run.result()), strict=True
            )
            cuts = quantiles(times, n=100)
            print(
                f"{clients} client(s): {len(times) / seconds:.0f} requests/s, "
                f"p50 {1000 * cuts[49]:.0f} ms, p99 {1000 * cuts[98]:.0f} ms; {sum(failures)} "
                f"errors and {sum(differences)} other answers in {len(times):,}; {memory} MB"
            )
        server.terminate()


if __name__ == "__main__":
    main()
