"""Bazel's reference worker, from Debian's sources, and nginx as a cache."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

_SOURCES = Path("/usr/src/bazel-bootstrap/src/tools/remote/src/main/java")
_BAZEL = "/usr/share/bazel/A-server.jar"
_MAIN = "com.google.devtools.build.remote.worker.RemoteWorker"
_NGINX = """daemon off; master_process off; user root; pid nginx.pid;
events {}
http {
  access_log off;
  %s
  server {
    listen 127.0.0.1:%d;
    location / { root store; dav_methods PUT; create_full_put_path on; client_max_body_size 1G; }
  }
}
"""


@contextmanager
def _serving(command, port, log):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while True:
                assert server.poll() is None, log.read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield
        finally:
            server.kill()


@contextmanager
def worker(folder, port, prefix=()):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run ./hh test-remote"
    for name in ("classes", "work", "store"):
        (folder / name).mkdir(parents=True)
    classes = f"{folder}/classes:{_BAZEL}"
    compile_all = ["javac", "-nowarn", "-proc:none", "-cp", classes, "-d", folder / "classes"]
    subprocess.run([*compile_all, *_SOURCES.rglob("*.java")], check=True)
    command = [*prefix, "java", "-cp", classes, _MAIN, f"--listen_port={port}", "--jobs=4"]
    command += [f"--work_path={folder}/work", f"--cas_path={folder}/store"]
    with _serving(command, port, folder / "log"):
        yield f"grpc://127.0.0.1:{port}"


@contextmanager
def cache(folder, port):
    folder.mkdir()
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "conf").write_text(
        _NGINX % (" ".join(f"{kind}_temp_path {kind};" for kind in kinds), port)
    )
    command = ["/usr/sbin/nginx", "-p", folder, "-c", "conf", "-e", "/dev/null"]
    with _serving(command, port, folder / "log"):
        yield f"http://127.0.0.1:{port}"
