"""The program: its commands, and how it ends."""

import contextlib
import errno
import importlib.util
import os
import sys
from typing import Annotated, Any, TextIO

import typer
from typer.core import TyperCommand

from novikoff.cli import check, diagnose, predict, train, verify
from novikoff.cli.options import ScanOptions, parameters_of
from novikoff.cli.output import Status, showing_progress, tell
from novikoff.errors import InputError, NotSeparableError
from novikoff.files.options import ReadOptions
from novikoff.training.settings import KernelOptions, Settings
from novikoff.version import __version__
lazy from novikoff.distributed.partitions import connected

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"novikoff {__version__}")
        raise typer.Exit


@app.callback()
def _novikoff(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Perceptrons that finish with a proof.

    Exit status: 0 answered, 1 a certificate or --expect failed, 2 bad input or a failed write, 3 undecided.
    """


def _cluster(address: str | None) -> contextlib.AbstractContextManager[None]:
    if address is None:
        return contextlib.nullcontext()
    if importlib.util.find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install Novikoff with its dask extra.")
    return connected(address)


class _Command(TyperCommand):
    """Takes groups of options beside its function's own. The function finds each in `context.obj`, under its class."""

    groups: tuple[type, ...] = (ReadOptions, ScanOptions)

    def __init__(self, name: str, **details: Any) -> None:
        super().__init__(name, **details)
        self.params = [*self.params, *(own for group in self.groups for own in parameters_of(group))]

    def invoke(self, context: Any) -> None:
        try:
            context.obj = {group: _taken(group, context.params) for group in self.groups}
            with showing_progress(), _cluster(context.obj[ScanOptions].scheduler):
                status = super().invoke(context)
        except InputError as error:
            tell(f"Error: {error}")
            status = Status.BAD_INPUT
        except NotSeparableError as error:  # A margin is only asked of separable rows, so the budget ran out.
            tell(str(error))
            status = Status.UNDECIDED
        except MemoryError:
            tell("Error: there is not enough memory for this table.")
            status = Status.BAD_INPUT
        except KeyboardInterrupt:
            tell("Interrupted.")
            status = Status.INTERRUPTED
        raise typer.Exit(status)


class _TrainCommand(_Command):
    groups = (Settings, KernelOptions, *_Command.groups)


def _taken(group: type, values: dict[str, object]) -> object:
    """The group, made of its own values, which are removed. One that was not given keeps its default."""
    given = {own.name: values.pop(own.name) for own in parameters_of(group)}
    return group(**{name: value for name, value in given.items() if value not in (None, "")})


app.command(cls=_TrainCommand)(train.train)
for _function in predict.predict, check.check, verify.verify, diagnose.diagnose:
    app.command(cls=_Command)(_function)


def _on_unraisable(problem: sys.UnraisableHookArgs) -> None:
    """Python would print and then ignore a Ctrl-C that lands in one of the compiler's callbacks."""
    if problem.exc_type is KeyboardInterrupt:
        tell("Interrupted.")
        os._exit(Status.INTERRUPTED)
    sys.__unraisablehook__(problem)


def _run_app() -> None:
    """End with SystemExit, or with the OSError that stopped the output."""
    try:
        app(prog_name="novikoff")
    except SystemExit as ending:
        if isinstance(ending.__context__, BrokenPipeError):  # Typer would exit with 1, which means a failed proof.
            raise ending.__context__ from None
        sys.stdout.flush()
        raise


def _drop_unwritten(streams: tuple[TextIO, ...]) -> None:
    """Python would try once more as it exits, and then complain and change the status."""
    for stream in streams:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> None:
    sys.unraisablehook = _on_unraisable
    # Buffered even under PYTHONUNBUFFERED, where a write that the disk cuts short would raise no error.
    sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, errors="replace", closefd=False)  # noqa: SIM115
    sys.stderr.reconfigure(errors="replace")  # type: ignore[union-attr]
    streams = sys.stdout, sys.stderr  # On a closed pipe, Typer swaps them for wrappers whose flush hides the failure.
    try:
        _run_app()
    except BrokenPipeError:
        sys.exit(Status.CLOSED_PIPE)
    except OSError as error:
        no_room = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        tell(f"Error: Cannot write the output: {error.strerror}." if no_room else f"Error: {error}")
        sys.exit(Status.BAD_INPUT)
    finally:
        _drop_unwritten(streams)
