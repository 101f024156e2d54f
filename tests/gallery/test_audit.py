"""The audit log, as somebody reads it who knows names and not ids."""

from tests.site import enroll, items, ok


def test_keys_and_webhooks_keep_names_that_tell_them_apart(site):
    def new_key(**fields):
        return site.post("/keys", json={"role": "viewer"} | fields)

    keys = [ok(new_key(name=name), 201) for name in ("Desk", " desk ", "", "")]
    assert [key["name"] for key in keys] == ["Desk", "desk 2", "viewer", "viewer 2"]
    ok(new_key(name=" \t"), 422)
    ok(site.delete(f"/keys/{keys[0]['id']}"), 204)
    assert "Desk" not in [key["name"] for key in items(site, "/keys")]
    revoked = [key["name"] for key in items(site, "/keys", revoked=True) if key["revoked_at"]]
    assert revoked == ["Desk"]
    for fields in ({"name": "doors"}, {}):
        hook = ok(site.post("/webhooks", json={"url": "http://127.0.0.1:9/x"} | fields), 201)
    ok(site.delete(f"/webhooks/{hook['id']}"), 204)

    assert [(entry["action"], entry["target_name"]) for entry in items(site, "/audit")[:5]] == [
        ("delete-webhook", "127.0.0.1:9"),
        ("create-webhook", "127.0.0.1:9"),
        ("create-webhook", "doors"),
        ("revoke-key", "Desk"),
        ("create-key", "viewer 2"),
    ]
    assert items(site, "/audit", key_id=ok(site.get("/me"))["id"][:8]) == items(site, "/audit")


def test_a_subjects_history_includes_the_records_merged_into_it(site):
    ada, twin, _ = (enroll(site, subject, 0, takes=())["uid"] for subject in ("ada", "twin", "bob"))
    ok(site.post("/subjects/ada/merge", json={"other": "twin"}))

    history = items(site, "/audit", subject="ada")

    assert [(entry["action"], entry["subject_uid"], entry["subject"]) for entry in history] == [
        ("merge", ada, "ada"),
        ("create-subject", twin, "ada"),
        ("create-subject", ada, "ada"),
    ]
    for uid in (ada, twin, f" {ada[:8].upper()}…"):
        assert items(site, "/audit", subject_uid=uid) == history
    assert (
        items(site, "/audit", subject="nobody") == items(site, "/audit", subject_uid="%%%%") == []
    )
    ok(site.get("/audit?subject_uid=a"), 422)
    ok(site.delete("/subjects/ada"), 204)
    assert [entry["subject"] for entry in items(site, "/audit", subject_uid=ada[:8])] == [None] * 4
