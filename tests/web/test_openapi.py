import subprocess
import sys
from pkgutil import resolve_name

from gaitway_cli.services import EVERYTHING
from tests.servers import ADMIN_KEY, serving
from tests.site import enroll, items, match, ok, sighted, upload_of

# Streams never end, and a webhook with a made-up address would call strangers.
LEFT_OUT = "^/(events|cameras/live|webhooks)$"


def test_each_example_has_the_fields_of_a_real_answer(embedded_site):
    site = embedded_site
    enroll(site, "ada", 1)
    sighted(site, "ada")
    real = {
        "Result": match(site, 1),
        "Enrolment": ok(site.post("/subjects/ada/walks", files=upload_of(1))),
        "EnrolledWalk": items(site, "/subjects/ada/walks")[0],
        "Subject": items(site, "/subjects")[0],
        "Sighting": items(site, "/sightings")[0],
        "Key": items(site, "/keys")[0],
        "AuditEntry": items(site, "/audit")[0],
    }
    schemas = ok(site.get("/openapi.json"))["components"]["schemas"]
    shown = {name: set(each["examples"][0]) for name, each in schemas.items() if "examples" in each}
    assert shown == {name: set(answer) for name, answer in real.items()}


def test_generated_requests_find_no_server_error(postgres_settings, tmp_path):
    """On Postgres, which is the stricter store about text and numbers."""
    with serving(postgres_settings, *map(resolve_name, EVERYTHING)) as site:
        enroll(site, "ada", 1)
        sighted(site, "ada")
        options = {
            "--header": f"Authorization: Bearer {ADMIN_KEY}",
            "--checks": "not_a_server_error,response_schema_conformance,content_type_conformance",
            "--phases": "examples,fuzzing",
            "--exclude-path-regex": LEFT_OUT,
            "--exclude-operation-id": "revoke_key",
            "--max-examples": "8",
            "--seed": "1",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.base_url}/openapi.json"]
        command += [f"{name}={value}" for name, value in options.items()]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        answered = site.get("/metrics").text
    assert run.returncode == 0, run.stdout + run.stderr
    assert 'route="PATCH /settings",status="200"' in answered
