"""The `rngc` command. Each subcommand imports its heavy modules itself, so help is quick."""

import atexit
import gc
import logging
import signal
import sys
import threading
from importlib import import_module
from typing import Annotated, Any

import typer

from rngc_configs.errors import SettingsError
from rngc_io.errors import InputError, RunError
from rngc_jobs.cli import logs

COMMANDS = (
    "demo run ingest fetch status remove report "
    "airlines explain flights aircraft compare buffers retime replay export infer validate"
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich's help page alone takes a tenth of a second to import.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS.split():
    app.command()(getattr(import_module(f"rngc_jobs.cli.{name}"), name))

log = logging.getLogger(__name__)


def _print_version(wanted: bool) -> None:
    if wanted:
        from rngc_jobs.version import VERSION

        print(f"rngc {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    log_format: logs.LogFormatOption = logs.LogFormat.text,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Which airports pass delay to which.

    Exit codes: 0 done or nothing to do; 1 failed, and a retry may help; 2 bad input or settings.
    """


class Stopped(BaseException):
    """A signal asked the command to end. Raising it lets clusters and locks close in order."""


def _stop(number: int, _frame: object) -> None:
    _on_signals(signal.SIG_IGN)  # A second one would cut the clean-up short.
    raise Stopped(signal.Signals(number))


def _on_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _stop_again(swallowed: Any) -> None:
    """Python swallows what is raised within a `__del__`, where a signal may happen to arrive."""
    if isinstance(swallowed.exc_value, Stopped):
        _on_signals(_stop)
        threading.Timer(0.01, signal.raise_signal, swallowed.exc_value.args).start()
    else:
        sys.__unraisablehook__(swallowed)


def main() -> None:
    """Run the command line, and turn each kind of failure into its exit code."""
    logs.configure(logs.LogFormat.text)
    gc.set_threshold(50_000)  # By default, collecting takes a good part of the imports' time.
    atexit.register(gc.freeze)  # Likewise at the exit.
    _on_signals(_stop)
    sys.unraisablehook = _stop_again
    try:
        app(prog_name="rngc")
    except (InputError, SettingsError) as error:
        log.error("%s", error)
        sys.exit(2)
    except (RunError, OSError) as error:
        log.error("%s", error)
        sys.exit(1)
    except Stopped as stop:
        log.error("Stopped by %s.", stop.args[0].name)
        sys.exit(1)
    except Exception:
        log.exception("A fault in rngc ended the command.")
        sys.exit(1)
