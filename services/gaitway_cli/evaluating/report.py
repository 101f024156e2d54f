"""Renders the report as one self-contained HTML file."""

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
    environment.filters["data_url"] = _data_url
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


def _data_url(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
