"""`gaitway enroll`: sends walks to a running server."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from gaitway.client import Client
from gaitway.documents.subjects import Enrolment, OfferedWalk
from gaitway.errors import (
    ConflictError,
    GaitwayError,
    InvalidInputError,
    NotFoundError,
    TooLargeError,
)
from gaitway.recordings import read_manifest
from gaitway_cli.options import BodyOption, CameraOption, Fps, Key, Url
from gaitway_cli.output import AsJson, complain, print_json, print_table, say, warn, with_progress

UPLOADS_AT_A_TIME = 3
FIRST_FIT_WAIT_S = 30

app = typer.Typer(add_completion=False)


@dataclass(frozen=True)
class Task:
    """One file to enrol. `label` is how messages name it."""

    subject: str
    path: Path
    label: str
    camera: str | None


@app.command()
def enroll(
    subject: Annotated[str | None, typer.Argument(help="Created if it is new.")] = None,
    files: Annotated[list[Path] | None, typer.Argument(help="Recordings of its walks.")] = None,
    manifest: Annotated[
        Path | None, typer.Option(help="A CSV file: path, subject, and optionally camera.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The subject's name.")] = None,
    consent: Annotated[str | None, typer.Option(help="The consent or other lawful basis.")] = None,
    camera: CameraOption = None,
    fps: Fps = None,
    body: BodyOption = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Enrol walks on a running server. A bad file is named, the rest go on, and it exits with 1."""
    if manifest and (subject or name):
        raise InvalidInputError("A manifest names its own subjects: give no subject and no --name.")
    tasks, failures = (
        _tasks_of(manifest, camera) if manifest else (_tasks_for(subject, files, camera), 0)
    )
    details = {field: value for field, value in {"name": name, "consent": consent}.items() if value}
    done = []
    with Client(url, key) as client:
        for task, outcome in _send_all(client, tasks, {"fps": fps, "body": body}):
            if isinstance(outcome, GaitwayError):
                failures += 1
                complain(f"{task.label}: {outcome}")
            else:
                done.append((task, outcome))
                _warn_of_doubts(task, outcome)
            if as_json:
                print_json(_as_document(task, outcome))
        subjects = list(dict.fromkeys(task.subject for task, _ in done))
        for each in subjects if details else ():
            _fill_in(client, each, details)
        if done and not as_json:
            _summarise(client, done, subjects)
        if done:
            _wait_for_a_first_fit(client)
            _warn_of_doubted_subjects(client, set(subjects))
    raise typer.Exit(1 if failures else 0)


def _tasks_for(subject: str | None, files: Sequence[Path] | None, camera: str | None) -> list[Task]:
    usage = "Give the subject's id and then its files, or else --manifest FILE."
    # Taken for an id, a recording would become a second identity of its walker.
    if subject and Path(subject).suffix and Path(subject).is_file():
        raise InvalidInputError(f"{subject!r} is a file, and no subject's id. {usage}")
    if not (subject and files):
        raise InvalidInputError(usage)
    return [Task(subject, file, str(file), camera) for file in files]


def _tasks_of(path: Path, camera: str | None) -> tuple[list[Task], int]:
    manifest = read_manifest(path)
    if not (manifest.rows or manifest.bad_rows):
        raise InvalidInputError(f"{path} lists no recordings.")
    for bad_row in manifest.bad_rows:
        complain(bad_row)
    tasks = [
        Task(row.subject, row.path, f"line {row.line}: {row.given}", row.camera or camera)
        for row in manifest.rows
    ]
    return tasks, len(manifest.bad_rows)


def _send_all(
    client: Client, tasks: Sequence[Task], reading: dict[str, Any]
) -> Iterator[tuple[Task, Enrolment | GaitwayError]]:
    with ThreadPoolExecutor(UPLOADS_AT_A_TIME) as threads:
        outcomes = threads.map(partial(_send, client, reading), tasks)
        yield from zip(tasks, with_progress(outcomes, len(tasks), "Enrolling"), strict=True)


def _send(client: Client, reading: dict[str, Any], task: Task) -> Enrolment | GaitwayError:
    send = partial(client.enroll, task.subject, task.path, camera=task.camera, **reading)
    try:
        # The file is tried first, so that a bad one leaves no empty subject behind.
        with suppress(NotFoundError):
            return send()
        with suppress(ConflictError):
            client.create_subject(task.subject)
        return send()
    except (InvalidInputError, TooLargeError) as error:
        return error


def _fill_in(client: Client, subject: str, details: dict[str, str]) -> None:
    """Sets a name or consent note that the subject lacks, and never overwrites one."""
    stored = vars(client.subject(subject))
    for field, value in details.items():
        if stored[field] and stored[field] != value:
            warn(f"{subject} keeps the {field} that it has. Change it in the console.")
    if missing := {field: value for field, value in details.items() if not stored[field]}:
        client.change_subject(subject, **missing)


def _warn_of_doubts(task: Task, enrolment: Enrolment) -> None:
    for reason in enrolment.skipped:
        warn(f"{task.label}: a pass was left out. {reason}")
    for doubts in (walk.doubts for walk in enrolment.walks if walk.created):
        if doubts.looks_like:
            warn(f"{task.label} looks like {doubts.looks_like}, but is filed under {task.subject}.")
        elif doubts.unlike_own_walks:
            warn(f"{task.label} is unlike the other walks of {task.subject}.")


def _warn_of_doubted_subjects(client: Client, enrolled: set[str]) -> None:
    for subject in client.subjects(doubted=True):
        if subject.doubt and subject.id in enrolled:
            sources = {walk.id: walk.source or walk.id for walk in client.walks(subject.id)}
            groups = (
                ", ".join(sources.get(walk, walk) for walk in group)
                for group in subject.doubt.groups
            )
            warn(f"{subject.id}: {subject.doubt.reason} The groups are: {'; '.join(groups)}.")


def _wait_for_a_first_fit(client: Client) -> None:
    """Waits if a kind of walk has never been fitted, since it gets no verdict until then."""
    report = client.model()
    unfitted = report.subjects_by_kind.keys() - {each.kind for each in report.expectations}
    if unfitted and client.wait_for_model(FIRST_FIT_WAIT_S).pending:
        warn("The gallery's first fit is not done yet. Until it is, every verdict is unknown.")


def _as_document(task: Task, outcome: Enrolment | GaitwayError) -> dict[str, Any]:
    facts = {"error": str(outcome)} if isinstance(outcome, GaitwayError) else vars(outcome)
    return {"path": str(task.path), "subject": task.subject, **facts}


def _summarise(
    client: Client, done: Sequence[tuple[Task, Enrolment]], subjects: Sequence[str]
) -> None:
    walks = [(task, walk) for task, enrolment in done for walk in enrolment.walks]
    if len(subjects) == 1:
        columns = ["file", "walk", "seconds", "cycles", "direction", "frames dropped"]
        print_table(columns, [[task.path.name, *_cells(walk)] for task, walk in walks])
        for tip in client.subject(subjects[0]).advice:
            say(tip)
    new = sum(walk.created for _, walk in walks)
    replaced = sum(walk.replaced for _, walk in walks)
    known = len(walks) - new - replaced
    say(f"Walks enrolled: {new}. Already stored: {known}. Subjects: {len(subjects)}.")
    if replaced:
        say(f"Stored walks whose times or camera were corrected: {replaced}.")


def _cells(walk: OfferedWalk) -> list[object]:
    quality = walk.quality
    dropped = f"{sum(quality.dropped.values())} of {quality.frames}"
    state = "enrolled" if walk.created else "corrected" if walk.replaced else "already stored"
    return [state, f"{quality.duration_s:.1f}", quality.cycles, quality.direction, dropped]
