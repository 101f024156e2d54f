"""`gaitway models`: fetches the models that video needs."""

import typer

from gaitway.video.models import MODELS, load
from gaitway_cli.output import say

app = typer.Typer(add_completion=False)


@app.command()
def models() -> None:
    """Fetch the models that video needs into GAITWAY_MODELS, or else the user's cache, and list
    them. The first use of video does the same."""
    for model in MODELS:
        size_mb = len(load(model)) / 1e6
        say(f"{model.path}  {size_mb:.1f} MB  {model.credit}")
