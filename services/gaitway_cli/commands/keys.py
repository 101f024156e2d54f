"""`gaitway keys`."""

from contextlib import closing
from typing import Annotated

import typer

from gaitway.client import Client
from gaitway.documents.keys import IssuedKey, NewKey, Role
from gaitway.errors import InvalidInputError
from gaitway_cli.options import DataDir, Key, Url
from gaitway_cli.output import AsJson, print_json, print_table, say

app = typer.Typer(add_completion=False, no_args_is_help=True, help="Create, list and revoke keys.")


@app.command()
def create(
    role: Annotated[Role, typer.Option()],
    name: Annotated[str, typer.Option(help="What the key is for.")] = "",
    camera: Annotated[str | None, typer.Option(help="The camera of a camera key.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Create a key and print it, this once."""
    if role == Role.CAMERA and not (camera or name):
        raise InvalidInputError("A camera's key needs --camera NAME.")
    with Client(url, key) as client:
        _show(client.create_key(role, name, camera), as_json)


@app.command("list")
def list_keys(as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List the keys that are in use."""
    with Client(url, key) as client:
        keys = list(client.keys())
    if as_json:
        for each in keys:
            print_json(each)
    else:
        rows = [[k.id, k.name, k.role, k.camera, f"{k.created_at:%Y-%m-%d %H:%M}"] for k in keys]
        print_table(["id", "name", "role", "camera", "created (UTC)"], rows)


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `gaitway keys list` shows it.")],
    url: Url = None,
    key: Key = None,
) -> None:
    """Revoke a key. It stops working at once."""
    with Client(url, key) as client:
        client.revoke_key(key_id)
    say(f"Revoked {key_id}.")


@app.command()
def recover(data_dir: DataDir = None, as_json: AsJson = False) -> None:
    """Create an admin key straight on the store, for when the last has been lost."""
    from gaitway.settings import load_settings
    from gaitway.store.database import open_existing
    from gaitway.store.issuing import issue_key

    with (
        closing(open_existing(load_settings(data_dir=data_dir))) as database,
        database.write() as connection,
    ):
        issued = issue_key(connection, None, NewKey(role=Role.ADMIN, name="recovered admin"))
    _show(issued, as_json)


def _show(issued: IssuedKey, as_json: bool) -> None:
    """Prints only the key to standard output, so that `KEY=$(gaitway keys create ...)` works."""
    if as_json:
        print_json(issued)
    else:
        typer.echo(
            f"Created the {issued.role} key {issued.id}, named {issued.name!r}. "
            "It is shown only this once:",
            err=True,
        )
        say(issued.key)
