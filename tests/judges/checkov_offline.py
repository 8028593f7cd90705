"""Run by checkov's own Python: its command line, in a process that can't open a connection."""

import sys


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError("checkov runs offline here")


if __name__ == "__main__":
    sys.addaudithook(refuse_network)
    from checkov.main import Checkov

    sys.exit(Checkov().run())
