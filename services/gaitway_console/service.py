"""Serves the console's files. All that the page shows, it asks the public API for."""

from pathlib import Path

from fastapi import APIRouter, Response

from gaitway.errors import NotFoundError
from gaitway.web.service import Context, Service

STATIC = Path(__file__).with_name("static")

# Not from `mimetypes`: Windows' registry may call a script plain text, which browsers won't run.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

# Trusted Types with no policy: the browser refuses to parse any string as markup or script.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"}


def service(_: Context) -> Service:
    files = {
        path.relative_to(STATIC).as_posix(): (path.read_bytes(), MEDIA_TYPES[path.suffix])
        for path in STATIC.rglob("*")
        if path.suffix in MEDIA_TYPES
    }
    router = APIRouter(include_in_schema=False)

    @router.get("/console/{name:path}")
    async def console_file(name: str) -> Response:
        if name not in files:
            raise NotFoundError("The console has no such file. Its page is at /.")
        content, media_type = files[name]
        return Response(content, headers=HEADERS, media_type=media_type)

    @router.get("/")
    async def console_page() -> Response:
        return await console_file("index.html")

    return Service([router])
