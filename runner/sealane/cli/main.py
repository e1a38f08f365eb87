"""The `sealane` command. Each subcommand is imported only when it is used, so that start-up stays quick."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module

import click

from sealane import __version__, platform_problem
from sealane.base.errors import BAD_INPUT, FAILED, INTERRUPTED, SealaneError

# By task: each command's module, what it does, and an example.
_TASKS = {
    "Start": {
        "init": ("start", "Make a workspace with a starter lane", "init demo"),
        "new": ("start", "Add a lane", "new refunds --decider shop.rules:decide --labels 'support team'"),
        "list": ("start", "List the lanes, their splits and their pins", "list"),
    },
    "Gate a release": {
        "run": ("gate", "Run guards and cases, and enforce wrong = 0", "run refunds"),
        "pin": ("gate", "Record a passing report's SHA-256", "pin refunds --reason 'first release'"),
        "verify": ("gate", "Run again and compare with the pins, as CI does", "verify"),
        "diff": ("gate", "Show how the latest run differs from the pin", "diff refunds"),
        "report": ("report", "Render HTML, Markdown, JUnit, CSV or Parquet", "report --format md"),
    },
    "Work on cases": {
        "split": (
            "split",
            "Import, add, check and generate cases",
            "split import a.xlsx --lane refunds --split dev",
        ),
        "holdout": (
            "holdout",
            "Seal cases so that nobody tunes to them",
            "holdout keygen --out ~/sealane.key",
        ),
        "compare": ("compare", "Compare lanes or saved runs, case by case", "compare small.run large.run"),
        "calibrate": ("calibrate", "Find the confidence threshold for wrong = 0", "calibrate refunds"),
    },
    "Serve": {
        "ask": ("serve", "Put an input to a lane's decider", "ask starter XIV"),
        "replay": ("serve", "Check a saved reply by asking again", "replay reply.json"),
        "mcp": ("serve", "Serve the pinned lanes as MCP tools", "mcp refunds"),
    },
    "Check the checkers": {
        "verify-reliability": (
            "reliability",
            "Audit a verifier",
            "verify-reliability --verifier math --probes p.jsonl",
        ),
        "panel": ("panel", "Weigh a panel of verifiers", "panel check panel.json"),
    },
}
_MODULES = {name: module for commands in _TASKS.values() for name, (module, _, _) in commands.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if problem := platform_problem():
            raise click.ClickException(problem)
        if cmd_name not in _MODULES:
            from sealane.base.text import nearest

            raise click.UsageError(f"No such command {cmd_name!r}. {nearest(cmd_name, _MODULES)}", ctx)
        found = vars(import_module(f"sealane.cli.{_MODULES[cmd_name]}")).values()
        return next(item for item in found if isinstance(item, click.Command) and item.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, commands in _TASKS.items():
            with formatter.section(task):
                for name, (_, purpose, example) in commands.items():
                    formatter.write(f"  {name:<20}{purpose}\n{'':<22}$ sealane {example}\n")


@click.group(
    "sealane",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 a guard failed.",
)
@click.option(
    "-C", "folders", multiple=True, type=click.Path(), metavar="DIR", help="Run as if started in DIR."
)
@click.version_option(__version__, prog_name="sealane")
def cli(folders: tuple[str, ...]) -> None:
    """A release gate for systems that may decline and may never be wrong."""
    for folder in filter(None, folders):
        os.chdir(folder)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # Cases and syntax trees are many objects with no cycles to collect.
    atexit.register(gc.freeze)  # Python would search them all once more as it exits.
    sys.exit(run_command(sys.argv[1:] if arguments is None else arguments))


def run_command(arguments: list[str]) -> int:
    """Run one command line in this process, and give its exit code."""
    try:
        code = cli.main(arguments, prog_name="sealane", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        _say_json_error(error.format_message(), arguments)
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted.", INTERRUPTED, arguments)
    except SealaneError as error:
        return _fail(str(error), error.exit_code, arguments)
    except OSError as error:
        return _fail(
            f"{error.filename or 'the system refused'}: {error.strerror or error}", BAD_INPUT, arguments
        )
    except MemoryError:
        pass  # Until this block ends, the traceback holds whatever filled the memory.
    else:
        return code if isinstance(code, int) else 0
    return _fail(
        "out of memory. Use smaller files or shorter replies, or allow more memory.", FAILED, arguments
    )


def _fail(message: str, code: int, arguments: list[str]) -> int:
    from sealane.base.text import printable

    click.echo(f"{click.style('error:', fg='red', bold=True)} {printable(message)}", err=True)
    _say_json_error(message, arguments)
    return code


def _say_json_error(message: str, arguments: list[str]) -> None:
    """The arguments are searched, since a command line that could not be parsed may ask for JSON too."""
    import json

    if "--json" in arguments[: arguments.index("--") if "--" in arguments else None]:
        click.echo(json.dumps({"passed": False, "lanes": [], "error": message}))
