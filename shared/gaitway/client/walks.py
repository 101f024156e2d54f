"""The client's methods that enrol walks and match them.

`camera` names the camera that made a recording, `fps` is the frame rate of a file that has no
times, and `body` says which of several people or passes to take.
"""

from collections.abc import Iterator

from gaitway.client.requests import Requests, parse, route
from gaitway.client.uploads import Recordings
from gaitway.documents.base import Page
from gaitway.documents.subjects import EnrolledWalk, Enrolment
from gaitway.recognition.results import Method, Result


class WalkMethods(Requests):
    def enroll(
        self,
        subject: str,
        recording: Recordings,
        *,
        camera: str | None = None,
        fps: float | None = None,
        body: str | None = None,
        if_match: str | None = None,
    ) -> Enrolment:
        path = route("/subjects/{}/walks", subject)
        return self._upload(Enrolment, path, recording, if_match, camera=camera, fps=fps, body=body)

    def enroll_sighting(
        self,
        subject: str,
        sighting: str,
        *,
        sighting_etag: str | None = None,
        if_match: str | None = None,
    ) -> Enrolment:
        """Confirms the sighting as this subject's, and enrols its walk with its camera."""
        path = route("/subjects/{}/walks/from-sighting", subject)
        document = {"sighting": sighting, "sighting_etag": sighting_etag}
        return parse(Enrolment, self._send("POST", path, document, if_match=if_match))

    def refresh(
        self, subject: str, walks: int = 3, *, replace: bool = False, if_match: str | None = None
    ) -> Enrolment:
        """Enrols the latest confirmed sightings; with `replace`, in place of the oldest walks."""
        path, document = (
            route("/subjects/{}/refresh", subject),
            {"walks": walks, "replace": replace},
        )
        return parse(Enrolment, self._send("POST", path, document, if_match=if_match))

    def walks(self, subject: str) -> Iterator[EnrolledWalk]:
        return self._list(Page[EnrolledWalk], route("/subjects/{}/walks", subject))

    def walk_frames(self, subject: str, walk: str) -> bytes:
        """Returns a recording in the JSON frame format, which `read_walks` and `match` take."""
        return self._send("GET", route("/subjects/{}/walks/{}/frames", subject, walk)).content

    def delete_walk(self, subject: str, walk: str, *, if_match: str | None = None) -> None:
        self._send("DELETE", route("/subjects/{}/walks/{}", subject, walk), if_match=if_match)

    def match(
        self,
        recording: Recordings,
        *,
        top: int = 10,
        method: Method | str = Method.FUSED,
        camera: str | None = None,
        fps: float | None = None,
        body: str | None = None,
    ) -> Result:
        return self._upload(
            Result, "/match", recording, top=top, method=method, camera=camera, fps=fps, body=body
        )

    def verify(
        self,
        subject: str,
        recording: Recordings,
        *,
        method: Method | str = Method.FUSED,
        camera: str | None = None,
        fps: float | None = None,
        body: str | None = None,
    ) -> Result:
        path = route("/subjects/{}/verify", subject)
        return self._upload(
            Result, path, recording, method=method, camera=camera, fps=fps, body=body
        )
