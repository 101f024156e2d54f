"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from functools import partial
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from gaitway.evaluation import Experiment, Setting
from gaitway.recognition import Method
from gaitway_cli.evaluating import charts, tables
from gaitway_cli.evaluating.outcome import Outcome


def report(outcome: Outcome) -> str:
    environment = Environment(
        loader=PackageLoader("gaitway_cli.evaluating", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["as_address"] = _as_address
    evaluation = outcome.evaluation
    return environment.get_template("report.html").render(
        **vars(outcome),
        version=version("gaitway"),
        tables=tables,
        charts=charts,
        Experiment=Experiment,
        Setting=Setting,
        NAMBIAR=Method.NAMBIAR,
        exists=partial(evaluation.find, method=evaluation.methods[0]),
    )


def _as_address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
