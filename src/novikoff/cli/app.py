"""The program: its commands, and how it ends."""

import contextlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

import novikoff
from novikoff.cli import check, diagnose, options, predict, train, verify
from novikoff.cli.output import Status, showing_progress
from novikoff.proof.errors import InputError, NotSeparableError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"novikoff {novikoff.__version__}")
        raise typer.Exit


@app.callback()
def _novikoff(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Perceptrons that finish with a proof.

    Exit status: 0 answered, 1 a certificate or --expect failed, 2 bad input, 3 undecided.
    """


def _cluster(address: str | None) -> contextlib.AbstractContextManager[None]:
    if address is None:
        return contextlib.nullcontext()
    if importlib.util.find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install Novikoff with its dask extra.")
    from novikoff.distributed.parts import connected

    return connected(address)


def _add(command: Callable[..., Status]) -> None:
    """A parameter called `reading` stands for all the options that say how to read a table."""
    shared = inspect.signature(options.reading).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]

    def run(**given: Any) -> None:
        reading = options.reading(**{name: given.pop(name) for name in shared})
        try:
            with showing_progress(), _cluster(reading.get("scheduler")):
                status = command(reading=reading, **given)
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            status = Status.BAD_INPUT
        except NotSeparableError as error:  # A margin is only asked of separable rows, so the budget ran out.
            print(error, file=sys.stderr)
            status = Status.UNDECIDED
        except MemoryError:
            print("Error: there is not enough memory for this table.", file=sys.stderr)
            status = Status.BAD_INPUT
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            status = Status.INTERRUPTED
        raise typer.Exit(status)

    signature = inspect.Signature([*own, *shared.values()])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    app.command(command.__name__, help=command.__doc__)(run)


for _command in train.train, predict.predict, check.check, verify.verify, diagnose.diagnose:
    _add(_command)


def _on_unraisable(problem: Any) -> None:
    """Python would print and then ignore a Ctrl-C that lands in one of the compiler's callbacks."""
    if problem.exc_type is KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(Status.INTERRUPTED)
    sys.__unraisablehook__(problem)


def main() -> None:
    sys.unraisablehook = _on_unraisable
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    app(prog_name="novikoff")
