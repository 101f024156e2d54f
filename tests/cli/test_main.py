"""What the entry point does for every command."""

import os
import subprocess
from importlib import import_module

import pytest
import typer

from gaitway.recordings import to_json
from gaitway_cli.main import COMMANDS
from tests.cameras import walk_of
from tests.servers import GAITWAY, environment, free_port


def single_valued_options(words, command):
    for option in command.params:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            yield words, option.opts[0]
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from single_valued_options([*words, name], subcommand)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_that_takes_one_value_is_refused_when_repeated(name, command):
    app = import_module(f"gaitway_cli.commands.{name}").app
    for words, option in single_valued_options([name], typer.main.get_command(app)):
        code, _, errors = command(*words, option, "1", f"{option}=2")
        assert code == 2
        assert f"{option} is given 2 times" in errors


def test_a_second_camera_is_not_taken_in_place_of_the_first(command):
    code, _, errors = command(*"capture --camera a --video X --camera b --video Y".split())  # noqa: SIM905
    assert (code, "--camera is given 2 times" in errors) == (2, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate missing --method fused --method nambiar",
        "capture --fast --fast",
        "capture --replay --camera a -- --camera --camera",
        "capture --camera --camera",
    ],
)
def test_lists_flags_and_values_that_look_like_options_are_no_repeats(arguments, command):
    assert "times, but" not in command(*arguments.split())[2]


@pytest.mark.parametrize("options", ["--video X --masks", "--kinect --fps 9", "--video X --body 1"])
def test_an_option_of_another_source_is_refused(options, command):
    code, _, errors = command("capture", "--camera", "a", *options.split())
    assert (code, "only." in errors) == (1, True)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_piped_output_is_utf_8_in_any_locale(encoding, tmp_path):
    (tmp_path / "walk.json").write_bytes(to_json(walk_of()))
    saved = tmp_path / "Łukasz.json"
    done = subprocess.run(
        [*GAITWAY, "capture", "--replay", tmp_path / "walk.json", "--record", saved],
        env=environment() | {"PYTHONIOENCODING": encoding},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert os.fspath(saved) in done.stdout.decode("utf-8")


def test_the_check_fails_on_a_video_address_that_does_not_answer(command):
    address = f"http://127.0.0.1:{free_port()}/stream"
    code, output, _ = command("capture", "--check", "--video", address)
    assert (code, output.split()[0]) == (1, "FAILED")
