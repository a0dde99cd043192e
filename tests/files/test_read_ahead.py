import psutil
import pytest
from curve_files import write

from starsieve.errors import StarsieveError
from starsieve.files.listing import list_files
from starsieve.files.read_ahead import GROUP, read_ahead


def test_files_keep_their_order_across_groups_and_none_stays_open(tmp_path):
    names = [f"{number:03d}" for number in range(2 * GROUP + 1)]
    for name in names:
        write(tmp_path / name, name)
    assert [source.data.decode() for _, source in read_ahead(list_files(tmp_path))] == names
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


def test_files_that_change_after_listing_do_not_harm_their_group(tmp_path):
    for name in "abcd":
        write(tmp_path / name, name)
    files = list(list_files(tmp_path))
    (tmp_path / "a").unlink()
    (tmp_path / "b").unlink()
    (tmp_path / "b").mkdir()
    write(tmp_path / "c", "grown")

    gone, folder, grown, same = (source for _, source in read_ahead(files))
    assert (grown.read(), same.read()) == (b"grown", b"d")
    for source in (gone, folder):
        with pytest.raises(StarsieveError, match="cannot be read"):
            source.read()
