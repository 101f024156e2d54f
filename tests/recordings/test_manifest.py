import unicodedata

import pytest

from gaitway.errors import InvalidInputError
from gaitway.recordings import read_manifest


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "m.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_manifest(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "path,subject,view\nwalks/a.csv,007,1\nb.csv,José,\n",
        "\ufeffPath;Subject;View;\r\nwalks\\a.csv;007;1;\r\nb.csv;José;;\r\n;;;\r\n",
        'sep=,\nWalks, March\n\n"VIEW ", "notes", "subject", "path"\n1, "x,\ny", 007, walks/a.csv\n'
        ",,Jose\u0301, b.csv",
        "path\tsubject\tview\rwalks/a.csv\t007\t1\rb.csv\tJosé\r",
    ],
)
def test_as_spreadsheets_save_it(read, tmp_path, content):
    manifest = read(content)
    assert [(row.path, row.subject, row.view, row.event) for row in manifest.rows] == [
        (tmp_path / "walks" / "a.csv", "007", "1", ""),
        (tmp_path / "b.csv", "José", "", ""),
    ]
    assert manifest.bad_rows == []


@pytest.mark.parametrize(
    "spelling",
    ["Zoë\xa0Li", "Zoë\u202fLi", "Zoë\u3000Li", "Zoë  Li", "Zoë Li\xa0", "Zoë Li \u200b",
     "\ufeffZoë Li", "\u202aZoë Li\u202c", "Zo\xadë Li", "Zoe\u0308 Li", "Zoe\u2060\u0308 Li"],
)  # fmt: skip
def test_invisible_differences_give_one_label(read, spelling):
    rows = read(f"path,subject,view,event\na,{spelling},{spelling},{spelling}\n").rows
    assert [(row.subject, row.view, row.event) for row in rows] == [("Zoë Li",) * 3]


@pytest.mark.parametrize(
    "spelling", ["f\u200ci 7", "fi\u200d 7", "fi 7\ufe0f", "\ufb01 7", "fi \uff17", "fi 7 \u3164"]
)
def test_a_lookalike_spelling_is_reported_and_makes_no_second_subject(read, spelling):
    manifest = read(f"path,subject\na,fi 7\nb,{spelling}\nc,fi 7\nd,fi 8")
    assert [row.subject for row in manifest.rows] == ["fi 7", "fi 7", "fi 8"]
    [bad_row] = map(str, manifest.bad_rows)
    assert bad_row.startswith(f"line 3: The subject {spelling!a} looks like 'fi 7' on line 2.")
    assert read(f"path,subject\nb,{spelling}").rows[0].subject == spelling


def test_the_camera_is_its_column_or_else_the_view(read):
    rows = read("path,subject,view,Camera\na,1,090,hall\nb,1,090,\nc,1,,\n").rows
    assert [(row.view, row.camera) for row in rows] == [("090", "hall"), ("090", "090"), ("", None)]


def test_a_subject_of_invisible_characters_is_empty(read):
    assert read("path,subject\na,\u200b\xa0").bad_rows[0].reason == "The subject is empty."


def test_failed_lookups_do_not_become_one_subject(read):
    manifest = read("path,subject\na,#N/A\nb,#N/A\nc,#7")
    assert [row.subject for row in manifest.rows] == ["#7"]
    assert str(manifest.bad_rows[0]) == "line 2: The subject is a spreadsheet's error, #N/A."


def test_a_bad_row_is_named_by_its_line_and_the_others_go_on(read):
    lines = ["path,subject", "a,", "", ",ada", "b,Lovelace, Ada", '"c,ada', "d,a\x1bb"]
    manifest = read("\n".join([*lines, "e," + "x" * 201, "f,ada"]))
    assert [(row.line, row.given) for row in manifest.rows] == [(9, "f")]
    assert [row.line for row in manifest.bad_rows] == [2, 4, 5, 6, 7, 8]
    assert str(manifest.bad_rows[0]) == "line 2: The subject is empty."


def test_probes_need_only_a_path(read, tmp_path):
    elsewhere = tmp_path.parent / "a.csv"
    rows = read(f"path\n{elsewhere}\nx\\b.csv\n", needs_subject=False).rows
    assert [(row.given, row.path) for row in rows] == [
        (str(elsewhere), elsewhere),
        ("x\\b.csv", tmp_path / "x" / "b.csv"),
    ]


def test_an_accent_finds_its_file_in_either_spelling(read, tmp_path):
    (tmp_path / unicodedata.normalize("NFD", "José.csv")).touch()
    assert read("path,subject\nJosé.csv,1\n").rows[0].path.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header row with path and subject"),
        ("path\na.csv\n", "needs a header row with path and subject"),
        ("path,subject,Subject\n", "two columns named subject"),
        ("path,subject\na.csv,José\n".encode("cp1252"), 'line 2 on. Save it as "CSV UTF-8"'),
    ],
)
def test_a_file_that_is_no_manifest_is_refused(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)
