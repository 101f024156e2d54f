"""Compose and Kubernetes, as far as their own tools can judge them with no engine."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import redis
import yaml

from tests.servers import Process, environment, free_port, program

ROOT = Path(__file__).parents[2]
DOT_ENV = {
    "GAITWAY_HOST": "gaitway.example",
    "GAITWAY_ADMIN_KEY": "secret-admin",
    "POSTGRES_PASSWORD": "secret-postgres",
    "REDIS_PASSWORD": "secret-redis",
}


def compose_config(variables, *options):
    compose = program("docker-compose", "docker-compose")
    command = [compose, "--env-file", "/dev/null", *options, "config"]
    return subprocess.run(
        [*command, "--format", "json"], cwd=ROOT, env=variables, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def compose():
    done = compose_config(DOT_ENV)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="module")
def resources():
    command = [program("kubectl", "kubernetes-client"), "kustomize", ROOT / "deploy"]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


@pytest.fixture(scope="module")
def pods(resources):
    workloads = [each for each in resources if each["kind"] in ("Deployment", "StatefulSet")]
    return {each["metadata"]["name"]: each["spec"]["template"] for each in workloads}


@pytest.mark.parametrize("name", DOT_ENV)
def test_compose_has_no_default_for_a_password_or_the_host(name):
    done = compose_config(DOT_ENV | {name: ""})
    assert done.returncode != 0
    assert name in done.stderr


def test_only_the_proxy_can_be_reached_and_the_services_can_be_scaled(compose):
    assert [name for name, service in compose.items() if "ports" in service] == ["proxy"]
    assert not any("container_name" in service for service in compose.values())
    assert not compose["proxy"]["networks"].keys() & compose["valkey"]["networks"].keys()


def test_the_cameras_reach_matching_and_neither_store(compose):
    done = compose_config(DOT_ENV, "--profile", "cameras")
    cameras = json.loads(done.stdout)["services"]["cameras"]

    assert "cameras" not in compose
    assert "secret-" not in json.dumps(cameras)
    assert cameras["networks"].keys() <= compose["matching"]["networks"].keys()
    assert not cameras["networks"].keys() & compose["valkey"]["networks"].keys()
    mounted = {volume["target"] for volume in cameras["volumes"]}
    assert mounted == {cameras["command"][-1], cameras["environment"]["GAITWAY_BUFFER_DIR"]}


def test_no_secret_is_on_a_command_line(compose):
    for service in compose.values():
        assert "secret-" not in json.dumps(service | {"environment": None})


def test_every_container_has_a_health_check_and_is_not_root(compose):
    stages = re.split(r"^FROM .* AS (\w+)$", (ROOT / "deploy/Dockerfile").read_text(), flags=re.M)
    stage = dict(zip(stages[1::2], stages[2::2], strict=True))
    for service in compose.values():
        image = stage[service["build"]["target"]] if "build" in service else ""
        assert "healthcheck" in service or "\nHEALTHCHECK " in image
        assert service.get("user", "root") != "root" or "\nUSER 10001" in image


def test_all_that_the_images_copy_exists_and_reaches_the_builder():
    admitted = (ROOT / "deploy/Dockerfile.dockerignore").read_text().split()
    for line in re.findall(r"^COPY (?!--from)(.*)", (ROOT / "deploy/Dockerfile").read_text(), re.M):
        for source in shlex.split(line)[:-1]:
            assert (ROOT / source).exists()
            assert f"!{source}" in admitted


def test_the_manifests_follow_the_schemas_of_kubernetes(resources):
    for resource in resources:
        assert kubernetes_validate.validate(resource, "1.34", strict=True)


def test_the_pods_are_confined_and_run_what_compose_runs(pods, compose):
    assert pods.keys() == compose.keys()
    for name, pod in pods.items():
        (container,) = pod["spec"]["containers"]
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        assert container["securityContext"]["capabilities"]["drop"] == ["ALL"]
        assert "readinessProbe" in container
        assert container.get("args") == compose[name]["command"]
        assert container["image"] == compose[name].get("image", container["image"])


def test_each_variable_comes_from_the_same_file_as_in_compose_and_before_its_use(pods):
    for pod in pods.values():
        known = set()
        for variable in pod["spec"]["containers"][0]["env"]:
            assert set(re.findall(r"\$\((\w+)\)", variable.get("value", ""))) <= known
            known.add(variable["name"])
            if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
                assert secret["key"] in DOT_ENV or secret["optional"]


def test_each_service_and_network_policy_selects_a_pod(resources, pods):
    labels = [pod["metadata"]["labels"].items() for pod in pods.values()]
    for each in resources:
        if each["kind"] in ("Service", "NetworkPolicy"):
            selector = each["spec"].get("selector") or each["spec"]["podSelector"]["matchLabels"]
            assert any(selector.items() <= own for own in labels)


def test_services_list_only_ready_pods(resources):
    services = [each["spec"] for each in resources if each["kind"] == "Service"]
    assert services
    assert not any(service.get("publishNotReadyAddresses") for service in services)


def test_the_proxy_is_told_the_same_origins_as_the_services(pods, compose):
    for name in ("proxy", "gallery", "matching"):
        assert "GAITWAY_CORS_ORIGINS" in compose[name]["environment"]
        variables = pods[name]["spec"]["containers"][0]["env"]
        assert "GAITWAY_CORS_ORIGINS" in [variable["name"] for variable in variables]


class Valkey(Process):
    """Started as the containers start it."""

    def __init__(self, folder, password):
        port, server = free_port(), program("valkey-server", "valkey-server", "redis-server")
        command = ["sh", ROOT / "deploy/start-valkey.sh", server, "--bind", "127.0.0.1"]
        variables = environment() | {"REDIS_PASSWORD": password}
        super().__init__([*command, "--port", port], port, cwd=folder, env=variables)
        self.password = password

    def ask(self, *command, user="default", password=None):
        secret = f"{user}:{password}@" if password else ""
        with redis.Redis.from_url(f"redis://{secret}127.0.0.1:{self.port}", retry=None) as client:
            return client.execute_command(*command)

    def answers(self):
        try:
            return self.ask("PING", password=self.password)
        except redis.ConnectionError:
            return False


def test_valkey_keeps_frames_and_camera_users_and_takes_only_the_current_password(tmp_path):
    with Valkey(tmp_path, "first") as valkey:
        valkey.ask("ACL SETUSER", "lobby", "on", ">key", "~frames", "+@all", password="first")
        valkey.ask("ACL SAVE", password="first")
        valkey.ask("XADD", "frames", "*", "batch", "1", user="lobby", password="key")
        valkey.kill()
    with Valkey(tmp_path, "second") as valkey:
        assert valkey.ask("XLEN", "frames", user="lobby", password="key") == 1
        for wrong in (None, "first"):
            with pytest.raises(redis.AuthenticationError):
                valkey.ask("XLEN", "frames", password=wrong)
