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
