"""Serves the console's static files. The page gets all its data from the public API."""

from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, Response

from gaitway.errors import NotFoundError
from gaitway.runtime.service import Context, Service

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
CACHE_FOREVER = {"Cache-Control": "public, max-age=31536000, immutable"}


def service(_: Context) -> Service:
    """Serves the page uncached, and its files cached at addresses that hold their digest."""
    files = {
        path.relative_to(STATIC).as_posix(): path.read_bytes()
        for path in sorted(STATIC.rglob("*"))
        if path.suffix in MEDIA_TYPES
    }
    current = sha256(repr(files).encode()).hexdigest()[:12]
    page = _page(files.pop("index.html").decode(), list(files), f"console/{current}/")
    router = APIRouter(include_in_schema=False)

    @router.get("/console/{version}/{name:path}")
    async def console_file(version: str, name: str) -> Response:
        if name not in files:
            raise NotFoundError("The console has no such file. Its page is at /.")
        # During an upgrade a replica may be asked for another version, which must not be cached.
        headers = HEADERS | CACHE_FOREVER if version == current else HEADERS
        return Response(files[name], headers=headers, media_type=MEDIA_TYPES[Path(name).suffix])

    @router.get("/")
    async def console_page() -> Response:
        return Response(page, headers=HEADERS, media_type=MEDIA_TYPES[".html"])

    return Service([router])


def _page(template: str, names: list[str], folder: str) -> str:
    """Returns the page with a preload for each module, so that browsers fetch them in parallel."""
    modules = (name for name in names if name.endswith(".js"))
    preloads = "".join(f'<link rel="modulepreload" href="{folder}{name}" />' for name in modules)
    return template.replace('"console/', f'"{folder}').replace("</head>", f"{preloads}</head>")
