"""The process that serves the sandbox: the AWS emulator, the webhooks and the refusing proxy."""
