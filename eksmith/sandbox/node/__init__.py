"""Stand-in nodes: emulator instances with a scratch disk and a real sshd, and the connections to them."""
