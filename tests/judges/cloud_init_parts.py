"""Run with cloud-init on the path: reads a JSON list of user data, and prints the parts that its handlers get."""

import base64
import json
import sys

from cloudinit import handlers, helpers, user_data


def parts_of(text):
    parts = []

    def keep(data, filename, payload, headers):
        payload = payload if isinstance(payload, bytes) else payload.encode(errors="surrogateescape")
        parts.append([headers["Content-Type"], base64.b64encode(payload).decode()])

    handlers.walk(user_data.UserDataProcessor(helpers.Paths({})).process(text.encode()), keep, None)
    return parts


json.dump([parts_of(text) for text in json.load(sys.stdin)], sys.stdout)
