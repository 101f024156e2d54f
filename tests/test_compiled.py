import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from gaitway import Walk, compiled
from gaitway.errors import InvalidInputError
from gaitway.recognition import measure
from gaitway.skeleton.vectors import unit
from tests.site import walk_of


def test_a_compiled_function_calls_none_in_another_file():
    """Numba would go on using the old machine code of that one after an upgrade."""
    assert len(compiled._DECLARED) > 10
    for declared in compiled._DECLARED:
        function = declared.__wrapped__
        for name in function.__code__.co_names:
            if isinstance(called := function.__globals__.get(name), compiled._Compiled):
                assert called.__module__ == function.__module__


def test_no_call_sets_off_a_compilation():
    frozen = np.frombuffer(np.ones(12).tobytes()).reshape(4, 3)
    for vectors in (frozen, frozen[::2], np.ones((3, 3)).T, np.ones((0, 3))):
        np.testing.assert_allclose(unit(vectors), vectors / 3**0.5)
    assert len(unit.dispatcher.signatures) == 1


def test_it_runs_where_no_folder_can_hold_the_machine_code():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    code = (
        "import numpy; from gaitway.skeleton.vectors import dot;"
        "print(dot(numpy.ones((1, 3)), numpy.ones((1, 3))), dot.dispatcher.stats.cache_path)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)
    assert printed.split() == [b"[3.]", b"None"]


def test_skeletons_of_any_number_type_are_measured_alike():
    skeletons = walk_of(1, 0).skeletons
    plain = {name: getattr(skeletons, name).tolist() for name in ("times_s", "joints_m", "states")}
    expected = measure(Walk(skeletons)).measurements
    assert measure(Walk(replace(skeletons, **plain))).measurements == expected


@pytest.mark.parametrize(("name", "part"), [("joints_m", np.s_[:, :20]), ("states", np.s_[1:])])
def test_skeletons_of_another_shape_are_refused(name, part):
    skeletons = walk_of(1, 0).skeletons
    with pytest.raises(InvalidInputError, match=f"{name} has the shape"):
        replace(skeletons, **{name: getattr(skeletons, name)[part]})
