"""Real video from end to end: enrol from uploads, then watch the same people pass a camera."""

from gaitway.recordings import read_walks
from gaitway.video.decoding import read_pictures
from tests.data import real_data
from tests.films import save_video
from tests.live.site import sightings
from tests.servers import ADMIN_KEY, run_gaitway, wait_for
from tests.site import ok, settled_model

PEOPLE = ("person01", "person02", "person04", "person06", "person07")


def halves(person, folder):
    """Two videos of two passes each."""
    path = real_data("kth") / f"{person}_walking_d1_uncomp.avi"
    _, second, third, _ = read_walks(path)
    cut_s = (second.masks.times_s[-1] + third.masks.times_s[0]) / 2
    timed = [(picture.time_s, picture.pixels()) for picture in read_pictures(path)]
    before = [picture for time_s, picture in timed if time_s < cut_s]
    after = [picture for time_s, picture in timed if time_s >= cut_s]
    return (
        save_video(folder / f"{person}-enrolled.avi", before, "ffv1"),
        save_video(folder / f"{person}-later.avi", after, "ffv1"),
    )


def test_each_pass_is_one_sighting_of_the_right_person(embedded, tmp_path):
    videos = {person: halves(person, tmp_path) for person in PEOPLE}
    (server,) = embedded.start("up")
    http = server.http
    for person, (enrolled, _) in videos.items():
        ok(http.post("/subjects", json={"id": person}), 201)
        answer = http.post(f"/subjects/{person}/walks", files={"file": enrolled.read_bytes()})
        assert len(ok(answer, 201)["walks"]) == 2
    settled_model(http)

    for person, (_, later) in videos.items():
        command = "capture", "--camera", person, "--video", later, "--fast"
        played = run_gaitway(*command, url=server.url, key=ADMIN_KEY)
        assert played.returncode == 0, played.stderr

    wait_for(lambda: len(sightings(http)) >= 2 * len(PEOPLE))
    found = sightings(http)
    firsts = [(each["camera"], each["candidates"][0]["subject"]) for each in found]
    assert sorted(firsts) == sorted(2 * [(person, person) for person in PEOPLE])
    assert all(each["subject"] in (None, each["camera"]) for each in found)
    assert sum(each["verdict"] == "match" for each in found) >= len(PEOPLE)
    both_passes = ok(http.post("/match", files={"file": videos["person01"][1].read_bytes()}))
    assert both_passes["subject"] == "person01"
