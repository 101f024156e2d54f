from gaitway import limits
from gaitway.streams.batch import encode
from gaitway.streams.transport import Receipt
from gaitway_capture.outbox import Outbox, QueuedBatch
from tests.cameras import batches_of, seen, ticks_with, walk_of

BATCHES = batches_of(ticks_with(seen(walk_of(duration_s=2), "a"), after=0))[:10]


def sent_a_batch_every_ten_seconds(backlogs):
    outbox = Outbox(10**6)
    for number, (batch, backlog) in enumerate(zip(BATCHES, backlogs, strict=True)):
        outbox.add(batch, 10 * number)
        outbox.taken(outbox.next(10 * number), Receipt("first", backlog, True), 10 * number)
    return outbox


def emptied(outbox, now_s):
    batches = []
    while queued := outbox.next(now_s):
        batches.append(queued.batch)
        outbox.taken(queued, Receipt("second", len(batches), True), now_s)
    return batches


def test_the_last_30_seconds_are_sent_again_however_long_the_outage():
    outbox = sent_a_batch_every_ten_seconds([1] * 10)
    outbox.send_again()
    assert emptied(outbox, 3600) == BATCHES[6:]


def test_what_the_server_has_not_stored_is_kept_for_longer():
    outbox = sent_a_batch_every_ten_seconds([1, 1, *range(1, 9)])
    outbox.send_again()
    assert emptied(outbox, 100) == BATCHES[2:]


def test_a_new_epoch_is_enough_to_send_again():
    outbox = sent_a_batch_every_ten_seconds([1] * 10)
    outbox.taken(QueuedBatch(BATCHES[0], 91), Receipt("second", 1, True), 91)
    assert emptied(outbox, 91) == BATCHES[6:]


def test_heartbeats_tell_when_all_is_stored():
    outbox = sent_a_batch_every_ten_seconds([1] * 10)
    stored = []
    for backlog in (2, 3, 3):
        outbox.taken(QueuedBatch(BATCHES[0], 91), Receipt("first", backlog, False), 91)
        stored.append(outbox.all_stored)
    assert stored == [False, False, True]


def test_past_its_capacity_the_oldest_go_and_only_the_unsent_count_as_dropped():
    outbox = Outbox(sum(len(encode(batch)) for batch in BATCHES[6:]))
    outbox.add(BATCHES[0], 0)
    outbox.taken(outbox.next(0), Receipt("second", 1, True), 0)
    outbox.send_again()
    for batch in BATCHES[1:]:
        outbox.add(batch, 0)
    assert (outbox.dropped_frames, outbox.unsent_frames) == (30, 24)
    assert emptied(outbox, 0) == BATCHES[6:]


def test_a_batch_older_than_a_day_is_dropped():
    outbox = Outbox(10**6)
    outbox.add(BATCHES[0], 0)
    assert outbox.next(limits.BATCH_AGE_S + 1) is None
    assert outbox.dropped_frames == 6
