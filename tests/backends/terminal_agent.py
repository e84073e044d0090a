#!/usr/bin/env python3
"""A small agent for the `terminal` kind: a chat-completions model, the application's tools, and `oz` to report."""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path


def oz(*words, given=""):
    done = subprocess.run(["oz", *words], input=given.encode(), capture_output=True)
    return (done.stdout + done.stderr).decode()


def ask(conversation, tools):
    """Each piece of the model's answer."""
    body = {"model": os.environ.get("OZ_MODEL", "default"), "messages": conversation, "tools": tools, "stream": True}
    headers = {"content-type": "application/json", "authorization": "Bearer " + os.environ["OZ_MODEL_KEY"]}
    request = urllib.request.Request(
        os.environ["OZ_MODEL_URL"] + "/chat/completions", json.dumps(body).encode(), headers
    )
    with urllib.request.urlopen(request) as response:
        for line in response:
            if line.startswith(b"data: {"):
                yield json.loads(line[6:])["choices"][0]["delta"]


def answer(number, conversation, tools):
    gap = ""
    while True:
        text, calls = "", []
        for piece in ask(conversation, tools):
            calls += piece.get("tool_calls", [])
            if piece.get("content"):
                oz("reply", "--to", number, "--more", given=("" if text else gap) + piece["content"])
                text += piece["content"]
        conversation.append({"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})})
        if not calls:
            return oz("reply", "--to", number, "")
        for call in calls:
            output = oz("tool", call["function"]["name"], call["function"]["arguments"])
            conversation.append({"role": "tool", "tool_call_id": call["id"], "content": output})
        gap = "\n\n" if text else gap


def main():
    conversation = [{"role": "system", "content": Path(os.environ["OZ_INSTRUCTIONS"]).read_text()}]
    keys = ("name", "description", "parameters")
    tools = [{"type": "function", "function": {key: tool[key] for key in keys}} for tool in json.loads(oz("tool"))]
    while True:
        try:
            oz("ready")
            for line in sys.stdin:
                if found := re.search(r"Message (\d+)\. (.*)", line):
                    conversation.append({"role": "user", "content": found[2]})
                    try:
                        answer(found[1], conversation, tools)
                    except urllib.error.HTTPError as error:
                        oz("fail", "--to", found[1], given=f"{error.code} {error.read().decode()}")
                    except OSError as error:
                        oz("fail", "--to", found[1], given=str(error))
            return
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
