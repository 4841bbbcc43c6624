"""Running other programs."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Thread

ENVIRONMENT = {"NO_COLOR": "1", "NEXT_TELEMETRY_DISABLED": "1", "npm_config_update_notifier": "false"}


def run(*command, env=None, **settings):
    """Return what it printed. With `stderr=subprocess.STDOUT`, that includes its warnings."""
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    done = subprocess.run(list(map(str, command)), env=(env or os.environ) | ENVIRONMENT, **settings)
    assert done.returncode == 0, done.stdout + (done.stderr or "")
    return done.stdout


@dataclass
class Server:
    url: str
    log: list[str]


@contextmanager
def server(*command, cwd, **variables):
    """Run a server until the block ends. It must print its address on loopback. The log is whole after the block."""
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=os.environ | ENVIRONMENT | variables,
        stdin=subprocess.PIPE,  # esbuild stops when this closes.
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        log = []
        reader = Thread(target=lambda: log.extend(process.stdout))
        try:
            for line in process.stdout:
                log.append(line)
                if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                    reader.start()
                    yield Server(address[0], log)
                    return
            raise AssertionError("".join(log))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)  # npm has children.
            if reader.is_alive():
                reader.join()  # Its output ends when the last of them has.
