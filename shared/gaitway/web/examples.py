"""The examples in the API's description, by schema: a server's own answers, shortened."""

from typing import Any

_QUALITY = {
    "kinds": ["kinect-v2"],
    "frames": 77,
    "duration_s": 2.47,
    "cycles": 1,
    "direction": "towards",
    "dropped": {"distorted": 2},
}
_WALK = {
    "id": "4415b943323162a0",
    "source": "ada-1.csv",
    "camera": "lobby",
    "sighting": None,
    "settled": False,
    "created_at": "2027-01-02T06:25:55Z",
    "quality": _QUALITY,
    "measurements": {"height_m": 1.5353, "stride_length_m": 0.8948, "stride_time_s": 1.2286},
}
_RESULT = {
    "verdict": "match",
    "subject": "ada",
    "reason": None,
    "cause": None,
    "method": "fused",
    "gallery_revision": 26,
    "model_version": 2,
    "candidates": [
        {"subject": "ada", "name": "Ada", "distance": 0.0, "cues": {"body": 0.0, "gait": 0.0}},
        {"subject": "s3", "name": None, "distance": 0.54, "cues": {"body": 0.47, "gait": 0.58}},
    ],
    "evidence": 5.095,
    "threshold": 2.776,
    "confidence": None,
    "left_out": 0,
}
_ADVICE = ["Enrol 2 more of this person's walks.", "Enrol a walk away from the camera."]

EXAMPLES: dict[str, dict[str, Any]] = {
    "Result": _RESULT | {"skipped": []},
    "EnrolledWalk": _WALK,
    "Enrolment": {
        "subject": "ada",
        "walks": [
            _WALK
            | {
                "created": True,
                "replaced": False,
                "doubts": {"looks_like": None, "unlike_own_walks": False},
            }
        ],
        "skipped": [],
        "next_camera": None,
        "doubt": None,
        "advice": _ADVICE,
    },
    "Subject": {
        "id": "ada",
        "uid": "116d5ce47693c4af",
        "name": "Ada",
        "attributes": {"team": "research"},
        "consent": "Signed form 2027-014",
        "expires_at": None,
        "created_at": "2027-01-02T06:25:55Z",
        "walks": 1,
        "kinds": ["kinect-v2"],
        "cameras": [{"camera": "lobby", "walks": 1}],
        "next_camera": None,
        "advice": _ADVICE,
        "doubt": None,
        "etag": '"116d5ce47693c4af-24"',
    },
    "Sighting": {
        "id": "d728e916e17ebeb1",
        "who": {"subject": "ada", "name": "Ada", "basis": "matched"},
        "visitor": None,
        "camera": "lobby",
        "direction": "in",
        "started_at": "2027-01-02T06:26:24Z",
        "ended_at": "2027-01-02T06:26:26Z",
        "created_at": "2027-01-02T06:26:27Z",
        "updated_at": None,
        "late": False,
        "named_later": False,
        **_RESULT,
        "subject_name": "Ada",
        "subject_uid": "116d5ce47693c4af",
        "quality": _QUALITY,
        "review": "unreviewed",
        **dict.fromkeys(["reviewed_subject", "reviewed_subject_name", "reviewed_subject_uid"]),
        "reviewed_at": None,
        "enrolled_walk": None,
        "has_snapshot": False,
        "etag": '"5f0c1b7e9a3d2c48"',
    },
    "Key": {
        "id": "b56d0ecde0fcaeef",
        "name": "lobby",
        "role": "camera",
        "camera": "lobby",
        "created_at": "2027-01-02T06:26:22Z",
        "revoked_at": None,
    },
    "AuditEntry": {
        "id": 28,
        "at": "2027-01-02T06:25:55Z",
        "key_id": "3e6434c6c12d12e1",
        "key_name": "first admin",
        "action": "enroll",
        "subject_uid": "116d5ce47693c4af",
        "subject": "ada",
        "subject_name": "Ada",
        "detail": {"walks": ["4415b943323162a0"]},
        "target_name": None,
    },
}


def with_examples(description: dict[str, Any]) -> dict[str, Any]:
    for name, schema in description.get("components", {}).get("schemas", {}).items():
        if name in EXAMPLES:
            schema["examples"] = [EXAMPLES[name]]
    return description
