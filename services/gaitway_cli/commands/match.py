"""`gaitway match`: asks a running server."""

from typing import Annotated

import typer

from gaitway import limits
from gaitway.client import Client
from gaitway.errors import InvalidInputError, TooLargeError
from gaitway.recognition.results import Method, refused
from gaitway_cli.options import BodyOption, CameraOption, Fps, Key, Url
from gaitway_cli.output import AsJson, complain, with_progress
from gaitway_cli.results import print_result

app = typer.Typer(add_completion=False)


@app.command()
def match(
    files: Annotated[list[str], typer.Argument(help="Each is one probe.")],
    top: Annotated[int, typer.Option(min=1, max=limits.TOP, help="Candidates to list.")] = 10,
    method: Annotated[Method, typer.Option(help="How walks are compared.")] = Method.FUSED,
    camera: CameraOption = None,
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Ask a running server who is walking. It exits with 1 if a file could not be read."""
    unread = 0
    with Client(url, key) as client:
        for file in with_progress(files, len(files), "Matching"):
            try:
                result = client.match(
                    file, top=top, method=method, camera=camera, fps=fps, body=body
                )
            except (InvalidInputError, TooLargeError) as error:
                unread += 1
                complain(f"{file}: {error}")
                if not as_json:
                    continue
                # A program pairs lines with files, so each file gets one.
                result = refused(error, method)
            print_result(file, result, as_json=as_json)
    raise typer.Exit(1 if unread else 0)
