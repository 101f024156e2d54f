import re
from pkgutil import resolve_name

from gaitway_cli.services import EVERYTHING
from tests.servers import serving
from tests.site import ok


def test_every_route_refuses_an_unknown_parameter_and_a_repeat_of_a_single_one(embedded_settings):
    repeated = set()
    with serving(embedded_settings, *map(resolve_name, EVERYTHING)) as http:
        for pattern, operations in ok(http.get("/openapi.json"))["paths"].items():
            path = re.sub(r"{\w+}", "x", pattern)
            for method, operation in operations.items():
                assert "'nosuch'" in ok(http.request(method, f"{path}?nosuch=1"), 422)["detail"]
                for each in operation.get("parameters", ()):
                    if each["in"] == "query" and "'array'" not in str(each["schema"]):
                        answer = http.request(method, path, params={each["name"]: [1, 2]})
                        assert f"repeats {each['name']!r}" in ok(answer, 422)["detail"]
                        repeated.add((pattern, each["name"]))
        assert ok(http.get("/cameras/live?camera=a&camera=b"))["items"] == []
        assert http.get("/?from=bookmark").status_code == 200
    assert {("/match", "top"), ("/subjects/{subject}/walks", "fps"), ("/audit", "limit")} < repeated
