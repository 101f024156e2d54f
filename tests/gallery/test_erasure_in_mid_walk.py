from gaitway.streams.batch import encode
from gaitway_features.service import service as features
from gaitway_gallery.service import service as gallery
from gaitway_matching.cameras.service import service as cameras
from gaitway_matching.service import service as matching
from tests.cameras import batches_of, push, seen, ticks_with, walk_of
from tests.servers import serving, wait_for
from tests.site import counted, enroll, items, ok


def test_the_walk_of_a_subject_who_is_erased_while_walking_is_only_counted(settings):
    with serving(settings, matching, cameras, gallery, features) as site:

        def send(batches):
            for batch in batches:
                assert push(site, "door", encode(batch)).is_success

        enroll(site, "ada", 1)
        batches = batches_of(ticks_with(seen(walk_of(1), "1")))
        send(batches[:5])
        ok(site.delete("/subjects/ada"), 204)
        send(batches[5:])
        wait_for(lambda: counted(site).total() == 1)
        assert items(site, "/sightings") == []
        with site.context.database.read() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM live_walks").scalar() == 0

        send(batches_of(ticks_with(seen(walk_of(2), "1"))))
        wait_for(lambda: items(site, "/sightings"))
