"""Taking user data apart, and running it without touching this machine's users."""

import email
import email.policy
import os
import subprocess


def mime_parts(text):
    """Each part's type and text, from a parser that refuses any defect."""
    message = email.message_from_bytes(text.encode(), policy=email.policy.strict)
    assert message.get_content_type() == "multipart/mixed"
    return [
        (part.get_content_type(), part.get_payload(decode=True).decode()) for part in message.iter_parts()
    ]


class ScratchRoot:
    """A folder that stands for a node's disk. `getent` there knows one user, whose home is inside it."""

    def __init__(self, folder, user="ec2-user"):
        self.folder = folder
        self.home = folder / "home" / user
        self.home.mkdir(parents=True)
        self.authorized_keys = self.home / ".ssh/authorized_keys"
        (folder / "bin").mkdir()
        entry = f"{user}:x:{os.getuid()}:{os.getgid()}::{self.home}:/bin/bash"
        self.add_command("getent", f'[ "$2" = {user} ] && echo "{entry}"')
        self.add_command("restorecon", "true")

    def add_command(self, name, body):
        path = self.folder / "bin" / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def boot(self, user_data):
        """Runs each script as cloud-init does: in order, as a file, whether or not an earlier one failed."""
        environment = {"PATH": f"{self.folder / 'bin'}:{os.defpath}", "HOME": str(self.folder)}
        results = []
        for number, (kind, text) in enumerate(mime_parts(user_data)):
            if kind == "text/x-shellscript":
                script = self.folder / f"part-{number:03}"
                script.write_bytes(text.encode())
                script.chmod(0o700)
                results.append(
                    subprocess.run([script], cwd=self.folder, env=environment, capture_output=True)
                )
        return results
