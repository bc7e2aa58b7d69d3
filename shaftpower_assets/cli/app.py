"""The commands and their options. Each imports its work when called, so `--help` is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from shaftpower_assets import __version__
from shaftpower_assets.errors import ShaftpowerError
from shaftpower_assets.memory import collect_less_often

app = typer.Typer(
    help="Predict a ship's shaft power and rank what drove it on each voyage.",
    epilog="Exit status: 0 all done; 1 something was refused or failed; 2 wrong usage.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _load_deployment(context: typer.Context, data: Path | None) -> Any:
    from shaftpower_assets.settings.deployment import load_deployment

    return load_deployment(data or context.obj)


_DATA: dict = {"metavar": "DIR", "help": "The data folder. Default: $SHAFTPOWER_DATA, else ./data."}
# A `Deployment`, which is slow to import. The option may also stand before the command's name.
Data = Annotated[Any, typer.Option("--data", parser=Path, callback=_load_deployment, **_DATA)]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, alone on stdout.")]
MethodOption = Annotated[
    Literal["standard", "paper"] | None,
    typer.Option(help="Use this method for this run, whatever vessel.toml says."),
]
Vessel = Annotated[str, typer.Argument(help="The vessel's name: its folder in the inbox.")]
File = Annotated[Path, typer.Argument(help="A sensor log or a file of noon reports.")]
Definitions = Annotated[
    Path | None,
    typer.Option(
        exists=True, resolve_path=True, help="Your own definitions, to add alerts or jobs."
    ),
]
_LEGS = "distance_nm, and any of draft_m, beaufort, and speed_kn or shaft_power_kw."


def _show_version(asked: bool) -> None:
    if asked:
        print(f"shaftpower {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    data: Annotated[Path | None, typer.Option(**_DATA)] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = data


@app.command()
def demo(deployment: Data = None, method: MethodOption = None) -> None:
    """Simulate the paper's ship, run everything and show the ranks."""
    from shaftpower_assets.cli.simulate import run_demo

    raise typer.Exit(run_demo(deployment, method))


@app.command()
def run(
    deployment: Data = None,
    method: MethodOption = None,
    as_json: Json = False,
    refit: Annotated[
        bool, typer.Option(help="--no-refit ranks new voyages with the vessel's current model.")
    ] = True,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Try again what failed on this same input.")
    ] = False,
) -> None:
    """Rebuild what new or changed files and settings affect."""
    from shaftpower_assets.cli.run import run_pipeline
    from shaftpower_assets.incremental.planner import Request

    request = Request(refit=refit, method=method, retry_failed=retry_failed)
    raise typer.Exit(run_pipeline(deployment, request, as_json))


@app.command()
def status(deployment: Data = None, as_json: Json = False) -> None:
    """Show what is fresh, waiting or failed. Exits with 0, 3 or 1 in that order."""
    from shaftpower_assets.cli.status import show_status

    raise typer.Exit(show_status(deployment, as_json))


@app.command()
def remove(
    vessels: Annotated[list[str], typer.Argument(help="Ships whose files have left the inbox.")],
    deployment: Data = None,
) -> None:
    """Delete a ship's results and reports now, and not 30 days after its files left."""
    from shaftpower_assets.cli.remove import remove_vessels

    raise typer.Exit(remove_vessels(deployment, vessels))


@app.command()
def ui(
    deployment: Data = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    definitions: Definitions = None,
) -> None:
    """Start Dagster's UI, sensors and schedule, and serve the reports, on 127.0.0.1."""
    from shaftpower_assets.cli.serve import serve_ui

    raise typer.Exit(serve_ui(deployment, port, definitions))


@app.command()
def worker(deployment: Data = None, definitions: Definitions = None) -> None:
    """Take runs from the fleet's queue, one at a time."""
    from shaftpower_assets.cli.serve import serve_worker

    raise typer.Exit(serve_worker(deployment, definitions))


@app.command()
def init(
    vessel: Vessel,
    files: Annotated[list[Path], typer.Argument(help="The vessel's files, or some of each kind.")],
    deployment: Data = None,
) -> None:
    """Draft a vessel.toml from the files' headers."""
    from shaftpower_assets.cli.init import init_vessel
    from shaftpower_assets.storage.folder import DataFolder

    raise typer.Exit(init_vessel(DataFolder.of(deployment).inbox, vessel, files))


@app.command()
def check(
    file: File,
    deployment: Data = None,
    vessel: Annotated[
        str | None,
        typer.Option(help="Use this ship's settings and history. Default: nearest vessel.toml."),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as read.")] = False,
) -> None:
    """Show how a file is read and, with --vessel, each report's verdict. It stores nothing."""
    from shaftpower_assets.cli.check import check_file
    from shaftpower_assets.cli.lookup import settings_for_file
    from shaftpower_assets.storage.folder import DataFolder

    ship = (DataFolder.of(deployment), vessel) if vessel else None
    raise typer.Exit(check_file(file, settings_for_file(deployment, file, vessel), as_csv, ship))


@app.command()
def predict(vessel: Vessel, file: File, deployment: Data = None) -> None:
    """Print predicted power, its interval and each factor's kW, as CSV."""
    from shaftpower_assets.api.loading import stored_model
    from shaftpower_assets.cli.lookup import settings_for_file
    from shaftpower_assets.cli.predict import predict_file

    model = stored_model(deployment, vessel)
    settings = settings_for_file(deployment, file, vessel)
    raise typer.Exit(predict_file(model, vessel, file, settings, deployment.cores))


@app.command()
def plan(
    vessel: Vessel,
    legs: Annotated[Path, typer.Argument(help=_LEGS)],
    deployment: Data = None,
    hours: Annotated[
        float | None, typer.Option(metavar="N", help="The time allowed for all the legs.")
    ] = None,
) -> None:
    """Print each leg's hours, fuel, CO2 and cost as CSV.

    Legs with no speed, power or hours of their own get the cheapest speeds.
    """
    from shaftpower_assets.cli.plan import plan_file

    plan_file(deployment, vessel, legs, hours)


@app.command()
def simulate(
    deployment: Data = None,
    vessels: Annotated[int, typer.Option(min=1, max=1000)] = 1,
    voyages: Annotated[int, typer.Option(min=1, max=2000, help="For each ship.")] = 24,
    rows: Annotated[int, typer.Option(min=1, max=10**7, help="For each ship, in all.")] = 89_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    grids: Annotated[
        bool, typer.Option("--grids", help="Put waves and current in grids, not in the log.")
    ] = False,
) -> None:
    """Write simulated ships into the inbox."""
    from shaftpower_assets.cli.simulate import write_simulated

    write_simulated(deployment, vessels, voyages, rows, seed, grids)


def main() -> None:
    # Or each idle thread of NumPy's and SciPy's spins for a tenth of a second before it sleeps.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # 2¹⁶ cycles
    collect_less_often()
    try:
        app()
    except (ShaftpowerError, OSError) as error:
        from shaftpower_assets.cli.terminal import echo

        echo(error, stderr=True)
        sys.exit(1)
