"""Nothing uses the network but the download of a pretrained model."""

import os
import socketserver
import threading

import pytest
from conftest import python, unpacked

NOTE = "She takes metformin for diabetes."
# onnxruntime reports from a thread of its own, some seconds after it starts.
LINGER = "import time; time.sleep(12)"


@pytest.fixture
def proxy(tmp_path):
    """An environment whose every request goes to a mock on loopback, and a list of those."""
    requests = []

    class Noting(socketserver.StreamRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline().decode())

    with socketserver.TCPServer(("127.0.0.1", 0), Noting) as server:
        threading.Thread(target=server.serve_forever).start()
        address = "http://{}:{}".format(*server.server_address)
        # onnxruntime keeps quiet where it sees CI, and this process has told it to already.
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        proxies = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), address)
        (tmp_path / "home").mkdir()
        yield kept | proxies | {"HOME": str(tmp_path / "home")}, requests
        server.shutdown()


def test_the_package_a_wheel_and_a_spark_workers_code_ask_for_nothing(
    trained, small, few, proxy, tmp_path
):
    environment, requests = proxy
    folder = unpacked(trained, tmp_path / "site", "quiet")
    uses = f"import en_quiet, spacy; spacy.load('en_quiet')({NOTE!r}); list(en_quiet.tag(['a b']))"
    worker = "import en_quiet.runtime.streaming as s; s.load_tagger('en_quiet').entities(['a b'])"
    settings = {"paths.word_table": None, "training.max_steps": 60}
    arguments = f"{str(small)!r}, 'out', dev={str(few)!r}, overrides={settings}"
    package = f"import nersmith; nersmith.train({arguments})"
    for script in (f"{worker}; {uses}", package):
        python("-c", f"{script}; {LINGER}", cwd=folder, env=environment)
    assert not requests
    assert not list((tmp_path / "home").rglob("Microsoft"))


def test_a_download_is_seen_and_its_failure_names_the_ways_round(small, proxy, tmp_path):
    environment, requests = proxy
    command = ("-m", "nersmith", "train", small, "--output", tmp_path / "out")
    status, said = python(
        *command, env=environment | {"HF_ENDPOINT": "http://mirror.invalid"}, check=False
    )
    assert status == 1 and "nersmith fetch" in said and "only the main branch" in said
    assert requests and all("mirror.invalid" in line for line in requests)


def test_transformers_fetches_no_kernel_code():
    script = (
        "import nersmith, transformers.integrations.hub_kernels as k; print(k._kernels_enabled())"
    )
    environment = {name: value for name, value in os.environ.items() if name != "USE_HUB_KERNELS"}
    assert python("-c", script, env=environment).said == "False\n"
