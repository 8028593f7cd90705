"""The one exception that commands raise for a mistake the user can mend."""


class UserError(Exception):
    """Printed without a traceback. The message says what is wrong and how to fix it."""
