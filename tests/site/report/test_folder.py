import threading
from pathlib import Path

import pytest

from seedrank.core.errors import InputError
from seedrank.site.report import folder

SITE = Path("site")


def write(state, *names):
    folder.replace(SITE, [(name, state.encode()) for name in names], folder.Edition(state, "checksum"))


def contents():
    return {str(path.relative_to(SITE)): path.read_text() for path in SITE.rglob("*") if path.is_file()}


def test_old_pages_go_and_files_that_others_added_stay():
    write("old", "index.html", "gone/page.html", "racers/old.html")
    (SITE / ".git/refs").mkdir(parents=True)
    (SITE / "racers/photo.txt").write_text("mine")
    (SITE / "link").symlink_to(Path("elsewhere").absolute())
    write("new", "index.html")
    assert contents() == {"index.html": "new", "racers/photo.txt": "mine", folder.MANIFEST: "new checksum\nindex.html"}
    assert (SITE / ".git/refs").is_dir() and (SITE / "link").is_symlink() and not (SITE / "gone").exists()
    assert list(Path().iterdir()) == [SITE]


def test_a_folder_of_other_files_is_refused():
    SITE.mkdir()
    (SITE / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a seedrank report"):
        write("new", "index.html")
    assert contents() == {"notes.txt": "mine"}


def test_a_file_of_someone_else_is_not_overwritten():
    write("old", "index.html")
    (SITE / "guide.html").write_text("mine")
    with pytest.raises(InputError, match="needs its name"):
        write("new", "index.html", "guide.html")
    assert (contents()["guide.html"], folder.written_edition(SITE).state) == ("mine", "old")


def test_the_working_folder_is_not_swapped_away():
    with pytest.raises(InputError, match="folder inside it"):
        folder.replace(Path(), [], folder.Edition("new", "checksum"))


def test_a_failure_half_way_leaves_the_old_report():
    def failing():
        yield "index.html", b"new"
        raise KeyboardInterrupt

    write("old", "index.html")
    before = contents()
    with pytest.raises(KeyboardInterrupt):
        folder.replace(SITE, failing(), folder.Edition("new", "checksum"))
    assert contents() == before
    assert list(Path().iterdir()) == [SITE]


def test_a_reader_never_finds_an_older_page_after_a_newer_one():
    names = [f"{number}.html" for number in range(5)]
    write("0", *names)
    writer = threading.Thread(target=lambda: [write(str(number), *names) for number in range(1, 40)])
    writer.start()
    seen = []
    while writer.is_alive():
        seen += [int((SITE / name).read_text()) for name in names]
    assert seen == sorted(seen) and len(set(seen)) > 1
