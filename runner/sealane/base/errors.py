"""The errors that Sealane reports to its user, and the exit code of each."""

PASSED, FAILED, BAD_INPUT, UNSOUND, INTERRUPTED = 0, 1, 2, 3, 130


class SealaneError(Exception):
    """A failure with a message for the user. The command line prints it without a traceback."""

    exit_code = FAILED


class InputError(SealaneError):
    """Bad usage or input. The message names the file, the line, the cause and the fix."""

    exit_code = BAD_INPUT


class NewerFormatError(InputError):
    """A later sealane wrote the file, so it is not damaged and must not be replaced."""


class UnsoundError(SealaneError):
    """A guard failed, so nothing that the lane would score can be trusted."""

    exit_code = UNSOUND
