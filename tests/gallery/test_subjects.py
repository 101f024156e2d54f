import pytest

from gaitway import limits
from tests.site import enroll, items, match, ok, path_of, ranked, raw_json, sighted


def test_a_subject_is_created_once_changed_and_deleted(site):
    new = {"id": "007", "name": "Ada", "attributes": {"team": ["r&d"]}, "consent": "form 14"}
    created = ok(site.post("/subjects", json=new), 201)
    assert created.items() >= new.items()
    assert site.post("/subjects", json={"id": "007"}).status_code == 409

    change = {"name": None, "expires_at": "2999-01-01T02:00:00+02:00"}
    changed = ok(site.patch("/subjects/007", json=change))
    created["etag"] = changed["etag"]
    assert changed == created | {"name": None, "expires_at": "2999-01-01T00:00:00Z"}
    assert ok(site.get("/subjects/007")) == changed

    ok(site.delete("/subjects/007"), 204)
    assert site.get("/subjects/007").status_code == 404
    assert site.delete("/subjects/007").status_code == 404


def test_any_text_stays_text_and_is_found_in_any_case(site):
    odd = [
        "<img src=x onerror=alert(1)>",
        "Émile Ørsted",
        "100%_?#",
        "'; DROP TABLE walks;--",
        "歩",
    ]
    for subject in odd:
        enroll(site, subject, 0, takes=())
        assert ok(site.get(path_of(subject)))["id"] == subject
    assert [each["id"] for each in items(site, "/subjects", q="ørs éMILE")] == ["Émile Ørsted"]
    assert [each["id"] for each in items(site, "/subjects", q="%")] == ["100%_?#"]


def test_pages_give_each_subject_once(site):
    for number in range(7):
        enroll(site, f"s{number}", 0, takes=())
    seen, cursor = [], ""
    while cursor is not None:
        page = ok(site.get("/subjects", params={"limit": 3, "cursor": cursor}))
        seen, cursor = seen + [each["id"] for each in page["items"]], page["next"]
    assert seen == [f"s{number}" for number in range(7)]
    for query in ({"cursor": "nonsense"}, {"cursor": "é"}, {"limit": limits.LIST_ITEMS + 1}):
        assert site.get("/subjects", params=query).status_code == 422


def test_what_cannot_be_stored_is_refused_with_422(site):
    deep = "[" * limits.JSON_DEPTH + "]" * limits.JSON_DEPTH
    documents = [
        *({"id": bad} for bad in ("", "..", "a/b", " a", "a\n", "a\0", "\ud800", "a" * 201, 7)),
        {"id": "a", "name": "\0"},
        {"id": "a", "name": "\udfff"},
        {"id": "a", "\ud800": 1},
        {"id": "a", "attributes": {"\ud800": 1}},
        {"id": "a", "attributes": {"x": float("nan")}},
        {"id": "a", "attributes": {"x": "x" * limits.ATTRIBUTES_BYTES}},
        {"id": "a", "expires_at": "2001-01-01T00:00:00Z"},
        {"id": "a", "expires_at": "9999-12-31T23:59:59-23:00"},
        f'{{"id": "a", "attributes": {{"x": {deep}}}}}',
        "[" * 100_000,
        '{"id": ',
    ]
    for document in documents:
        refusal = raw_json(site, "POST", "/subjects", document)
        assert (refusal.status_code, refusal.json()["code"]) == (422, "invalid-input"), document
    assert items(site, "/subjects") == []
    for path in ("/subjects/a%00", "/subjects?q=%00", "/sightings?camera=a%00"):
        assert site.get(path).status_code == 422
    assert site.get("/subjects/%ff%ed%a0%80").status_code == 404


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_document_gets_413(embedded_site, declared):
    body = b" " * (limits.DOCUMENT_BYTES + 1)
    refusal = embedded_site.post("/subjects", content=body if declared else iter([body]))
    assert (refusal.status_code, refusal.json()["code"]) == (413, "too-large")


def test_a_new_name_or_id_shows_in_the_next_match_and_in_old_sightings(site):
    enroll(site, "ada", 1, name="Ada")
    enroll(site, "bob", 2)
    sighting = sighted(site, "ada")
    assert site.patch("/subjects/ada", json={"id": "bob"}).status_code == 409
    assert site.patch("/subjects/ada", json={"id": None}).status_code == 422
    ok(site.patch("/subjects/ada", json={"id": "ada-l", "name": "Ada L."}))
    result = match(site, 1)
    assert sorted(ranked(result)) == ["ada-l", "bob"]
    assert {c["name"] for c in result["candidates"]} == {"Ada L.", None}
    shown = ok(site.get(f"/sightings/{sighting}"))
    assert (shown["subject"], shown["subject_name"]) == ("ada-l", "Ada L.")


def test_a_merge_moves_walks_and_sightings_and_keeps_the_earlier_expiry(site):
    enroll(site, "ada", 1, takes=(0, 1), attributes={"team": "a"})
    details = {"name": "Ada", "attributes": {"team": "b", "desk": 4}}
    enroll(site, "twin", 1, takes=(1, 2), expires_at="2999-01-01T00:00:00Z", **details)
    enroll(site, "bob", 2)
    sighting = sighted(site, "twin", others=["bob", "ada"])
    assert site.post("/subjects/ada/merge", json={"other": "ada"}).status_code == 422

    merged = ok(site.post("/subjects/ada/merge", json={"other": "twin"}))

    assert (merged["walks"], merged["name"]) == (3, "Ada")
    assert merged["attributes"] == {"team": "a", "desk": 4}
    assert merged["expires_at"] == "2999-01-01T00:00:00Z"
    assert site.get("/subjects/twin").status_code == 404
    assert sorted(ranked(match(site, 1))) == ["ada", "bob"]
    moved = ok(site.get(f"/sightings/{sighting}"))
    assert (moved["subject"], ranked(moved)) == ("ada", ["ada", "bob"])


def test_an_export_holds_everything_on_the_subject_and_nothing_on_others(site):
    enroll(site, "ada", 1, takes=(0, 1), consent="form 14")
    enroll(site, "bob-other", 2)
    own, mistaken = sighted(site, "ada", ["bob-other"]), sighted(site, "ada", person=2)
    bobs = sighted(site, "bob-other", ["ada"], person=2)
    review = {"decision": "wrong", "subject": "bob-other"}
    ok(site.post(f"/sightings/{mistaken}/review", json=review))

    answer = site.get("/subjects/ada/export")

    export = ok(answer)
    assert export["subject"]["consent"] == "form 14"
    assert [len(walk["frames"]["frames"]) > 30 for walk in export["walks"]] == [True, True]
    assert {s["id"]: bool(s["frames"]) for s in export["sightings"]} == {own: True}
    assert {place["sighting_id"] for place in export["candidacies"]} == {bobs, mistaken}
    assert {entry["action"] for entry in export["audit"]} == {"create-subject", "enroll"}
    assert "bob-other" not in answer.text


def test_a_merge_keeps_both_consent_notes_and_the_erase_date_that_is_asked_for(site):
    date = "2999-01-01T00:00:00Z"
    enroll(site, "ada", 0, takes=(), consent="Form 1")
    for other, consent in {"twin": "Form 2", "triplet": None, "wordy": "x" * 2000}.items():
        enroll(site, other, 0, takes=(), consent=consent, expires_at=date)

    merged = ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
    assert (merged["consent"], merged["expires_at"]) == ("Form 1\nForm 2", date)
    merged = ok(site.post("/subjects/ada/merge", json={"other": "triplet", "expires_at": None}))
    assert (merged["consent"], merged["expires_at"]) == ("Form 1\nForm 2", None)
    assert "Shorten" in ok(site.post("/subjects/ada/merge", json={"other": "wordy"}), 409)["detail"]
    ok(site.get("/subjects/wordy"))
    ok(site.patch("/subjects/ada", json={"expires_at": "20277-01-01T00:00"}), 422)
