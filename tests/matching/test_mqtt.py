import gc
import json
from contextlib import ExitStack
from unittest import mock

import pytest

from gaitway.documents.events import EventType
from gaitway.errors import InvalidInputError, UnavailableError
from gaitway.runtime import jobs
from gaitway.store import cameras, cursors, events
from gaitway.store.schema import now
from gaitway_matching.mqtt import absence, address, link, publisher
from gaitway_matching.mqtt.link import Link, Message
from tests.alerting import add_rule, add_subjects, alerts_of, caught_up, passes
from tests.brokers import Mosquitto
from tests.matching.test_webhooks import certificate_for
from tests.servers import free_port, metric, wait_for
from tests.site import ok, open_site, review

NAME = 'Ada {{ 7 * 7 }} "+/#" Łukasz'
WILL = Message("gaitway/status", "offline")


@pytest.fixture(autouse=True)
def haste(monkeypatch):
    monkeypatch.setattr(jobs, "RETRY_S", 0.1)
    monkeypatch.setattr(publisher, "RENEW_EVERY_S", 0.1)
    monkeypatch.setattr(publisher, "COMPARE_EVERY_S", 0.1)
    monkeypatch.setattr(publisher, "COMPARING_SHARE", 1)


@pytest.fixture
def broker():
    with Mosquitto() as server:
        yield server


def publishing(settings, url):
    return open_site(settings.model_copy(update={"mqtt_url": url}))


def test_home_assistant_gets_entities_and_the_alerts_that_it_missed(embedded_settings, broker):
    with broker.listener() as heard:
        with publishing(embedded_settings, broker.url) as site:
            uid = ok(site.post("/subjects", json={"id": "a+#", "name": NAME}), 201)["uid"]
            rule = add_rule(site, name=NAME)
            with site.context.database.write() as connection:
                health = cameras.Health("door", now(), None, [], None, None, None, 0, label="Porch")
                cameras.report(connection, [health])
                cameras.announce(connection, ["door"], online=True)
            wait_for(lambda: len(heard.on("homeassistant/+/gaitway/+/config")) == 3)
            heard.say("homeassistant/status", "online")
            wait_for(lambda: len(heard.on("homeassistant/+/gaitway/+/config")) == 6)

            sighting = passes(site, "a+#", camera="door", direction="out")
            [event] = wait_for(lambda: heard.documents("gaitway/events/alert"))
            assert list(event) == ["id", "type", "timestamp", "data"]
            assert event["data"] == alerts_of(site)[0]
            wait_for(lambda: heard.documents(f"gaitway/subjects/{uid}")[-1]["camera"] == "door")
            held = broker.retained()
            assert held.pop("gaitway/status") == "online"
            assert json.loads(held.pop("gaitway/cameras/door"))["online"] is True
            assert json.loads(held.pop(f"gaitway/subjects/{uid}"))["direction"] == "out"
            configs = {topic: json.loads(payload) for topic, payload in held.items()}
            assert {topic: config.pop("name") for topic, config in configs.items()} == {
                "homeassistant/binary_sensor/gaitway/camera-door/config": "Porch",
                f"homeassistant/sensor/gaitway/subject-{uid}/config": NAME,
                f"homeassistant/event/gaitway/rule-{rule}/config": NAME,
            }
            assert "Ada" not in str(configs)
            ids = {config.get("default_entity_id") for config in configs.values()}
            assert ids == {None, f"sensor.gaitway_subject_{uid}"}
            assert {each["availability_topic"] for each in configs.values()} == {"gaitway/status"}

            heard.say("homeassistant/status", "offline")
            ok(review(site, sighting, "wrong"))
            wait_for(lambda: heard.on("gaitway/events/alert-update"))
            heard.say("homeassistant/status", "online")
            wait_for(lambda: len(heard.on(f"gaitway/rules/{rule}")) >= 3)
            assert len(heard.on("gaitway/events/alert")) == 1

            heard.say("homeassistant/status", "offline")
            ok(site.delete("/subjects/a%2B%23"), 204)
            topic = f"homeassistant/sensor/gaitway/subject-{uid}/config"
            wait_for(lambda: heard.on(topic)[-1] == "")
            heard.say("homeassistant/status", "online")
            wait_for(lambda: heard.documents(topic)[-1]["name"] == "Removed")
            wait_for(lambda: heard.on(topic)[-1] == "")
            assert uid not in str(broker.retained())
            withdrawal = "withdrawn", "Correction: Somebody went out at Porch."
            fired = [(m["event_type"], m["message"]) for m in heard.documents("gaitway/rules/+")]
            # The withdrawal goes out in Home Assistant's absence, and once more on its return.
            assert fired == [("alert", f"{NAME} went out at Porch."), withdrawal, withdrawal]
        wait_for(lambda: heard.on("gaitway/status") == ["online", "offline"])


def test_an_outage_loses_no_event_and_keeps_no_erased_name(embedded_settings, broker):
    with publishing(embedded_settings, broker.url) as site:
        add_subjects(site, "lovelace", "bob")
        add_rule(site, name="lovelace leaves", subjects=["lovelace"])
        retired, kept = add_rule(site, name="retired"), add_rule(site, "stranger")
        with broker.listener() as heard:
            wait_for(lambda: len(heard.on("homeassistant/#")) == 5)
            heard.say("homeassistant/sensor/other/lamp/config", "theirs", retain=True)
        broker.stop()
        walks = [passes(site) for _ in range(3)]
        passes(site, "lovelace")
        ok(site.delete("/subjects/lovelace"), 204)
        ok(site.delete(f"/rules/{retired}"), 204)
        wait_for(lambda: not metric(site, "gaitway_mqtt_connected"))
        assert site.get("/readyz").is_success
    broker.start()
    assert "lovelace leaves" in str(broker.retained())
    with broker.listener() as heard, publishing(embedded_settings, broker.url):
        wait_for(lambda: len(heard.on("gaitway/events/alert")) == 3)
        wait_for(lambda: heard.on("gaitway/events/erasure") and heard.on("#").count("") >= 4)
        held = broker.retained()
    assert [event["data"]["id"] for event in heard.documents("gaitway/events/sighting")] == walks
    assert "lovelace" not in str(held) + str(heard.on("gaitway/events/+"))
    assert retired not in str(held)
    assert all(word in str(held) for word in (kept, "bob", "theirs"))


def test_events_that_a_frozen_broker_never_confirmed_are_sent_again(embedded_settings, broker):
    with broker.listener() as heard, publishing(embedded_settings, broker.url) as site:
        wait_for(lambda: metric(site, "gaitway_mqtt_connected"))
        with mock.patch.object(link, "TIMEOUT_S", 0.2), broker.frozen():
            with site.context.database.write() as connection:
                back = events.NewEvent(EventType.CAMERA_ONLINE, {"camera": "door"})
                events.publish(connection, [back] * 250)
            wait_for(lambda: not metric(site, "gaitway_mqtt_connected"))
        wait_for(lambda: len({e["id"] for e in heard.documents("gaitway/events/+")}) == 250)


def test_one_replica_publishes_and_another_takes_over(postgres_settings, broker):
    url = f"{broker.url}/annexe"
    with broker.listener() as heard, ExitStack() as later:
        with publishing(postgres_settings, url) as first:
            second = later.enter_context(publishing(postgres_settings, url))
            walks = [passes(first), passes(second)]
            caught_up(first, cursors.MQTT)
            assert [metric(each, "gaitway_mqtt_connected") for each in (first, second)] == [1, 0]
        walks.append(passes(second))
        wait_for(lambda: len(heard.on("annexe/events/+")) >= 3)
        assert [event["data"]["id"] for event in heard.documents("annexe/events/+")] == walks
        assert heard.on("annexe/status") == ["online", "offline", "online"]


# The library leaves the socket of a failed handshake to the garbage collector.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
def test_a_broker_must_prove_its_name_and_refusals_are_named(broker, tmp_path, monkeypatch, caplog):
    certificate, _ = certificate_for("localhost", tmp_path)
    (tmp_path / "acl").write_text("user door\ntopic gaitway/status\n")
    port = free_port()
    guarded = Mosquitto(
        f"listener {port} 127.0.0.1\nacl_file {tmp_path / 'acl'}",
        f"password_file {broker.password_file('door', 'hunter/2')}",
        f"certfile {certificate}\nkeyfile {certificate.with_suffix('.key')}",
    )

    def refusal(url):
        with pytest.raises(UnavailableError) as error:
            Link(address.parse(url), WILL)
        assert "hunter" not in str(error.value)
        return str(error.value)

    with guarded:
        url = f"mqtts://door:hunter%2F2@localhost:{port}"
        assert "CERTIFICATE_VERIFY_FAILED" in refusal(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "mismatch" in refusal(url.replace("localhost", "127.0.0.1"))
        assert "Not authorized" in refusal(url.replace("%2F2", "3"))
        assert "mqtts://" in refusal(url.replace("mqtts", "mqtt"))
        connected = Link(address.parse(url), WILL)
        assert connected.publish([WILL])
        assert not connected.publish([Message("gaitway/events/sighting", "{}")] * 2)
        connected.close()
    gc.collect()
    assert caplog.text.count("forbids publishing to topics under gaitway/events") == 1


@pytest.mark.parametrize(
    "url",
    [
        "http://a:hunter2@h",
        "a:hunter2@h",
        "mqtt://a:hunter2/x@h",
        "mqtt://a:1#hunter2@h",
        "mqtt://",
    ],
)
def test_a_wrong_address_is_refused_without_quoting_it(url):
    with pytest.raises(InvalidInputError, match="GAITWAY_MQTT_URL") as refusal:
        address.parse(url)
    assert "hunter2" not in str(refusal.value)


def test_alerts_are_repeated_only_if_home_assistant_may_have_been_away(monkeypatch):
    monkeypatch.setattr(absence, "time", clock := mock.Mock())

    def repeated(*history):
        away = absence.Absence()
        for at_s, step in history:
            clock.monotonic.return_value = at_s
            missed = away.note_alert(at_s) if step == "alert" else getattr(away, step)()
        return missed[0]

    assert repeated((0, "suspect"), (1, "alert"), (10, "end")) == [1]
    assert repeated((0, "suspect"), (1, "alert"), (10, "end"), (11, "begin"), (12, "end")) == []
    assert repeated((0, "suspect"), (1, "alert"), (500, "end")) == []
    power_cut = (1, "alert"), (450, "alert"), (500, "begin"), (600, "suspect"), (900, "alert")
    assert repeated(*power_cut, (9000, "end")) == [450, 900]
