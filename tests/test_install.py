"""The other tests run on the checkout, so only this one sees what a wheel leaves out."""

from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def package_files():
    """Each file of each package in the checkout, by the name that it needs once installed."""
    for package in [*ROOT.glob("shared/gaitway"), *ROOT.glob("services/gaitway_*")]:
        for path in package.rglob("[!.]*"):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(package.parent).as_posix()


def test_the_wheel_holds_every_file_of_every_package(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert shipped == set(package_files())
    assert {
        "gaitway/py.typed",
        "gaitway/store/migrations/versions/0001_gallery_and_sightings.py",
        "gaitway_cli/evaluating/report.html",
        "gaitway_console/static/index.html",
    } <= shipped
