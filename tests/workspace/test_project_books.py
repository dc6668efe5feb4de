"""The shelf and the commands reach every book of a project file."""

import pytest

from sentiart_core.parsing import File, Selection
from sentiart_core.workspace import Analysis, ProjectEntry, Upload, read_shelf, serialize_project


@pytest.fixture
def project_path(tmp_path):
    def create_book(title, text, **choices):
        return Analysis((File("a.txt", text),), Selection(title=title), **choices)

    entries = [
        ProjectEntry("a", "Sea", create_book("Sea", b"The ship sank.", compared_books=("b",))),
        ProjectEntry("upload-norms", "norms", Upload((File("norms.csv", b"word,value"),))),
        ProjectEntry("b", "Land", create_book("Land", b"The horse ran.")),
    ]
    (path := tmp_path / "class.sentiart").write_bytes(serialize_project(entries))
    return path


def test_shelf_offers_every_book_and_keeps_comparisons(project_path):
    books, errors = read_shelf(project_path.parent)
    titles = {key: entry.book.title for key, entry in books.items()}
    assert (titles, errors) == ({"class.sentiart": "Sea", "class.sentiart/2": "Land"}, [])
    assert books["class.sentiart"].analysis.compared_books == ("class.sentiart/2",)


def test_command_lists_the_books_and_reads_the_selected_one(cli, project_path):
    _, output, notes = cli("search", project_path, "the")
    assert "ship" in output
    assert "1 “Sea”, 2 “Land”" in notes
    _, output, notes = cli("search", project_path, "the", "--project-book", 2)
    assert "horse" in output
    assert "holds" not in notes


@pytest.mark.parametrize("number", [0, 3])
def test_command_rejects_a_number_outside_the_project(cli, project_path, number):
    status, _, notes = cli("search", project_path, "the", "--project-book", number)
    assert status != 0
    assert f"has no book {number}" in notes
