"""Codex's hook, which asks Oz before each prompt and tool call. It fails unless Oz answers in full and in time.

It is copied to Codex's place, so it keeps to Python 3.8. Importing `socket` would double the time that it takes.
"""

import _socket
import sys


def main(address: str, seconds: str) -> int:
    connection, event, answer = _socket.socket(_socket.AF_UNIX), sys.stdin.buffer.read(), b""
    connection.settimeout(float(seconds))
    try:
        connection.connect(address)
        connection.sendall(b"%d\n" % len(event) + event)
        while not answer.endswith(b"\n"):
            if not (more := connection.recv(65536)):
                return 1
            answer += more
    except OSError:
        return 1
    sys.stdout.buffer.write(answer)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
