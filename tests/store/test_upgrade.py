"""Stores that releases 0.2.0 and 0.3.0 wrote, on SQLite and copied to Postgres.

Their people are simulated. The files must never be made again.
"""

import gzip
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, select

from gaitway.store import migrations, models, walks
from gaitway.store.backup import write_backup
from gaitway.store.backup_file import open_backup
from gaitway.store.database import SQLITE_FILE, Database
from gaitway.store.restore import Restored
from gaitway.store.schema import Instant, now
from gaitway.walk import Walk
from tests.servers import wait_for
from tests.site import (
    counted,
    hand_over,
    items,
    live_walk,
    ok,
    open_site,
    ranked,
    restore,
    review,
    settled_model,
    walk_of,
    who,
)

BACKUP_OF_0_3 = Path(__file__).with_name("format-2.gaitway")


@pytest.fixture
def old_settings(settings, embedded_settings):
    return unpacked("release-0.2.db.gz", settings, embedded_settings)


def unpacked(name, settings, embedded_settings):
    embedded_settings.data_dir.mkdir()
    packed = Path(__file__).with_name(name).read_bytes()
    (embedded_settings.data_dir / SQLITE_FILE).write_bytes(gzip.decompress(packed))
    if settings.database_url:
        with closing(Database(embedded_settings)) as file, closing(Database(settings)) as server:
            copy_tables(file, server)
    return settings


def copy_tables(source, target):
    config, tables = Config(), MetaData()
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    with source.read() as reading, target.write() as writing:
        config.attributes["connection"] = writing
        migration = reading.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        command.upgrade(config, migration)
        tables.reflect(reading)
        for table in tables.sorted_tables:
            for column in table.c:
                if str(column.type) == "DATETIME":
                    column.type = Instant()
            if table.name != "audit":
                writing.execute(table.delete())
            if rows := reading.execute(select(table)).mappings().all():
                writing.execute(table.insert(), rows)
        writing.exec_driver_sql("SELECT setval('audit_id_seq', 1000)")


def test_it_opens_whole_and_its_records_are_put_right(old_settings, tmp_path):
    with closing(Database(old_settings)) as database:
        write_backup(database, tmp_path / "before", lambda steps, _: steps)
    with open_backup(tmp_path / "before") as backup:
        assert backup.manifest.format == 1

    with open_site(old_settings) as site:
        assert {s["id"]: who(site, s["id"]) for s in items(site, "/sightings")} == {
            "matched": ("ada", "matched"),
            "confirmed": ("ada", "confirmed"),
            "corrected": ("bob", "corrected"),
            "stranger": None,
            "unknown": None,
            "unusable": None,
            "unfitted": None,
            "missed": ("ada", "confirmed"),
            "enrolled": ("wanda", "confirmed"),
            "enrolled-twice": ("cy", "confirmed"),
        }
        # Two more sightings, one confirmed and one missed, had expired.
        reviewed = {"confirmed": 2, "wrong": 2, "missed": 2, "newcomer": 2}
        assert counted(site) == {"match": 1, "unknown": 2, "unusable": 1} | reviewed
        explained = {s["id"]: (s["cause"], s["reason"]) for s in items(site, "/sightings")}
        assert explained["matched"] == (None, None)
        assert explained["unusable"] == ("too-short", "Too short.")
        assert all(explained["unknown"])
        assert explained["unfitted"][1].startswith("Nobody is named until")
        assert [subject["id"] for subject in items(site, "/subjects", q="zoe")] == ["ada"]
        [hook] = items(site, "/webhooks")
        assert (hook["name"], hook["url"]) == ("127.0.0.1:9", "http://door:***@127.0.0.1:9/hook")

        # Bob has one walk twice, with 0 and with -0, which 0.2.0 told apart.
        report = settled_model(site)
        assert report["fitted_walks"] == 7
        assert {each["kind"] for each in report["expectations"]} == {"kinect-v2", "silhouette"}
        with site.context.database.read() as connection:
            stored = connection.execute(select(walks.walks).where(walks.IS_CURRENT)).all()
        kept_old = [w.source for w in stored if w.digest != Walk.from_bytes(w.frames).digest()]
        assert (len(stored), kept_old) == (7, ["bob-0.0.csv"])
        for subject in ("ada", "max"):
            [walk] = items(site, f"/subjects/{subject}/walks")
            frames = ok(site.get(f"/subjects/{subject}/walks/{walk['id']}/frames"))
            assert ranked(ok(site.post("/match", json=frames)))[0] == subject

        [walk] = items(site, "/subjects/wanda/walks")
        assert walk["camera"] == "lobby"
        ok(site.delete(f"/subjects/wanda/walks/{walk['id']}"), 204)
        assert who(site, "enrolled") is None
        ok(review(site, "missed", "unreviewed"))
        assert counted(site) == Counter(reviewed) + Counter(
            match=1, unknown=4, unusable=1
        ) - Counter(missed=1, newcomer=1)
        ok(site.delete("/subjects/cy"), 204)
        assert items(site, "/subjects/di/walks") == []

        assert restore(site, tmp_path / "before") == Restored(5, 5, 1, 0)


def cameras_of_walks(site):
    return {
        subject["id"]: [walk["camera"] for walk in items(site, f"/subjects/{subject['id']}/walks")]
        for subject in items(site, "/subjects")
    }


# Ada's walk came from a file named "camera roll".
CAMERAS_IN_0_3 = {"ada": [None], "bob": ["yard"], "max": ["hall"]}


def test_a_store_of_0_3_opens_whole_and_its_walks_learn_their_cameras(
    settings, embedded_settings, tmp_path
):
    with closing(Database(unpacked("release-0.3.db.gz", settings, embedded_settings))) as database:
        write_backup(database, tmp_path / "before", lambda steps, _: steps)
    # Going back to 0.3.0 means restoring this file with it.
    with open_backup(tmp_path / "before") as ours, open_backup(BACKUP_OF_0_3) as theirs:
        assert ours.manifest == replace(theirs.manifest, created_at=ours.manifest.created_at)
        assert ours.rows(walks.walks) == theirs.rows(walks.walks)

    with open_site(settings) as site:
        assert cameras_of_walks(site) == CAMERAS_IN_0_3
        seen = {s["id"]: (who(site, s["id"]), s["direction"]) for s in items(site, "/sightings")}
        assert seen == {
            "enrolled": (("bob", "confirmed"), None),
            "refreshed": (("max", "confirmed"), None),
            "unknown": (None, None),
        }
        assert settled_model(site)["fitted_walks"] == 3
        for subject, sighting in (("bob", "enrolled"), ("max", "refreshed")):
            frames = ok(site.get(f"/sightings/{sighting}/frames"))
            assert ranked(ok(site.post("/match", json=frames)))[0] == subject


def test_a_backup_of_0_3_restores_whole_and_undoes_no_camera(embedded_site):
    site = embedded_site
    assert restore(site, BACKUP_OF_0_3) == Restored(3, 3, 0, 0)
    assert cameras_of_walks(site) == CAMERAS_IN_0_3
    [walk] = items(site, "/subjects/ada/walks")
    frames = ok(site.get(f"/subjects/ada/walks/{walk['id']}/frames"))
    ok(site.post("/subjects/ada/walks?camera=porch", json=frames), 201)
    restore(site, BACKUP_OF_0_3)
    assert cameras_of_walks(site) == CAMERAS_IN_0_3 | {"ada": ["porch"]}
    assert settled_model(site)["subjects_by_kind"] == {"kinect-v2": 2, "silhouette": 1}


def test_its_backup_leaves_walks_tied_to_their_sightings(old_settings, tmp_path):
    with closing(Database(old_settings)) as database:
        write_backup(database, tmp_path / "before", lambda steps, _: steps)
    with open_site(old_settings) as site:
        restore(site, tmp_path / "before")
        assert [walk["sighting"] for walk in items(site, "/subjects/wanda/walks")] == ["enrolled"]
        ok(site.delete("/subjects/cy"), 204)
        assert items(site, "/subjects/di/walks") == []


def test_a_walk_that_arrives_before_the_refit_is_judged_by_the_new_model(old_settings):
    with closing(Database(old_settings)) as database:
        migrations.migrate(database)
        with database.write() as connection:
            models.publish(connection, models.Fit(1, now(), 1.0, 7, b"of release 0.2"), 0)
    with open_site(old_settings) as site:
        walk, frames = live_walk(walk_of(1))
        hand_over(site, (walk, frames))
        version = settled_model(site)["version"]
        made = wait_for(lambda: (a := site.get(f"/sightings/{walk.id}")).is_success and a.json())
        assert made["model_version"] == version
