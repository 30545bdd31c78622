"""The one kind of error that is shown to users."""


class ThinktabError(Exception):
    """A failure whose message gives the cause and the next step."""
