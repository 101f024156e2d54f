from dataclasses import replace

import pytest

from gaitway import GaitwayError, Gallery, Verdict, Walk
from gaitway.errors import InvalidInputError, UnusableWalkError
from gaitway.gallery import measure_file
from gaitway.recordings import to_json
from tests.site import walk_of

SCRAP = Walk(walk_of(1).skeletons[:3])


def ranked(gallery, recording, **options):
    return [each.subject for each in gallery.match(recording, "nambiar", **options).candidates]


def test_it_follows_enrolments_and_removals(tmp_path):
    gallery, path = Gallery(), tmp_path / "walk.json"
    path.write_bytes(to_json(walk_of(2)))
    assert gallery.match(path).verdict == Verdict.UNKNOWN

    gallery.enroll("ada", walk_of(1))
    assert ranked(gallery, walk_of(2, 1)) == ["ada"]
    gallery.enroll("bob", str(path))
    assert ranked(gallery, to_json(walk_of(2, 1))) == ["bob", "ada"]
    assert ranked(gallery, walk_of(2, 1), claimed="ada") == ["ada"]
    gallery.remove("bob")
    assert ranked(gallery, walk_of(2, 1)) == gallery.subjects == ["ada"]


def test_a_walk_is_held_once_and_an_unusable_pass_spoils_no_other():
    gallery = Gallery()
    with pytest.raises(UnusableWalkError):
        gallery.enroll("eve", SCRAP)
    assert len(gallery.enroll("ada", [SCRAP, walk_of(1)])) == 1
    gallery.enroll("ada", walk_of(1))

    result = gallery.match([walk_of(1, 1), SCRAP], "nambiar")

    assert ([each.subject for each in result.candidates], result.gallery_revision) == (["ada"], 1)
    assert gallery.match(SCRAP, "nambiar").verdict == gallery.match([]).verdict == Verdict.UNUSABLE


@pytest.mark.parametrize("options", [{"method": "best"}, {"top": 0}, {"claimed": "nobody"}])
def test_a_wrong_argument_is_named(options):
    with pytest.raises(GaitwayError, match=str(*options.values())):
        Gallery().match(walk_of(1), **options)


@pytest.mark.parametrize("subject", [7, "", None])
def test_a_subject_is_text(subject):
    with pytest.raises(GaitwayError, match="as text"):
        Gallery().enroll(subject, walk_of(1))


def test_samples_taken_later_are_those_taken_at_once(tmp_path):
    (path := tmp_path / "walk.json").write_bytes(to_json(walk_of(1)))
    now, later = (measure_file(path, sample_now=when).passes[0] for when in (True, False))
    assert now.load()[1] == later.load()[1]


def test_the_same_frames_with_other_times_correct_the_walk():
    gallery, walk = Gallery(), walk_of(1)
    slower = Walk(replace(walk.skeletons, times_s=walk.skeletons.times_s * 1.5))
    gallery.enroll("ada", slower)
    gallery.enroll("ada", walk)

    result = gallery.match(walk, "nambiar")

    assert (result.gallery_revision, result.evidence > 50) == (2, True)


def test_a_doubt_by_a_mistyped_method_lists_the_methods():
    gallery = Gallery()
    gallery.enroll("ada", walk_of(1))
    with pytest.raises(InvalidInputError, match=r"no method 'fuse'\. Use .*fused"):
        gallery.doubt("ada", "fuse")
