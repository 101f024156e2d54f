"""Simulated passers-by, measured and fitted once for all the tests of linking."""

from dataclasses import replace
from functools import cache

from gaitway import linking
from gaitway.measured import measure_passes
from tests.site import walk_of

PEOPLE, TAKES = (1, 2, 3), (0, 1, 2)


@cache
def pass_of(person, take, **options):
    """Its id is like `2-0`."""
    [measured] = measure_passes([walk_of(person, take, **options)]).passes
    return replace(measured, digest=f"{person}-{take}")


def seen(person, take, camera=None, *times_s, **options):
    each = pass_of(person, take, **options)
    return linking.Seen(each.digest, each.signature.at(camera), *times_s)


@cache
def model():
    return linking.fit(pass_of(person, take) for person in PEOPLE for take in TAKES)


def index_of(*walks, **options):
    index = linking.LinkIndex(model(), **options)
    index.put(walks or [seen(person, take) for person in PEOPLE for take in TAKES])
    return index
