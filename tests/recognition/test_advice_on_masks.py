from dataclasses import replace

from gaitway import Walk
from gaitway.recognition import advice, measure
from gaitway.silhouette.raw import as_mask, one_walker
from tests.films import FPS, crossing


def test_masks_that_the_person_model_did_not_cut_get_the_advice_to_enrol_again():
    subtracted = one_walker(map(as_mask, crossing(duration_s=2)), FPS)
    outlined = replace(subtracted, boxes_px=subtracted.boxes_px + 0.3)

    old, new = (advice([measure(Walk(masks=masks)).quality]) for masks in (subtracted, outlined))

    assert "enrol them again" in old[0]
    assert old[1:] == new
