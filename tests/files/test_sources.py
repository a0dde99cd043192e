import bz2
import gzip
import lzma
import os
import tarfile
import zipfile

import pytest
from curve_files import write, write_tar

from starsieve.errors import StarsieveError
from starsieve.files.sources import walk


def contents(inputs, root):
    return {source.name.removeprefix(f"{root}/"): source.read() for source in walk(inputs)}


def test_folders_are_walked_by_name_and_each_file_once(tmp_path):
    for name in ("b.dat", "a/z.dat", "a[1].dat", ".hidden", "__MACOSX/x"):
        write(tmp_path / name, name)
    (tmp_path / "a/up").symlink_to(tmp_path)
    inputs = [tmp_path, tmp_path / "a[1].dat", f"{tmp_path}/*.dat"]
    assert [source.read() for source in walk(inputs)] == [b"a/z.dat", b"a[1].dat", b"b.dat"]


@pytest.mark.parametrize(("name", "cause"), [("x.dat", "no such file"), ("*.dat", "pattern")])
def test_an_input_that_names_nothing_is_refused(tmp_path, name, cause):
    with pytest.raises(StarsieveError, match=cause):
        list(walk(tmp_path / name))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content(tmp_path, compress):
    (source,) = walk(write(tmp_path / "star.dat", compress(b"1 2 3\n" * 9)))
    assert (source.head(4), source.read()) == (b"1 2 ", b"1 2 3\n" * 9)


@pytest.mark.parametrize("dialect", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_members_are_those_that_tarfile_wrote(tmp_path, dialect):
    members = {"empty": b"", "d" * 90 + "/" + "δ" * 40: b"x" * 512, "../x": b"y" * 513}
    archive = write_tar(tmp_path / "a.tar.gz", members, format=dialect)
    assert contents(archive, archive) == members
    assert list(tmp_path.iterdir()) == [archive]
    assert not (tmp_path.parent / "x").exists()


def test_links_in_a_tar_give_their_targets(tmp_path):
    os.link(write(tmp_path / "in/a", "star"), tmp_path / "in/b")
    (tmp_path / "in/c").symlink_to("a")
    with tarfile.open(tmp_path / "x.tar", "w") as archive:
        archive.add(tmp_path / "in", "in")
    found = contents(tmp_path / "x.tar", tmp_path / "x.tar/in")
    assert found == dict.fromkeys("abc", b"star")


def test_archives_nest_and_large_members_outlive_the_walk(tmp_path):
    large = b"0123456789" * 2_000_000
    inner = write_tar(tmp_path / "inner.tar.gz", {"a.gz": gzip.compress(b"a"), "large": large})
    with zipfile.ZipFile(tmp_path / "outer.zip", "w", zipfile.ZIP_DEFLATED) as outer:
        outer.write(inner, "inner.tar.gz")
        outer.writestr("__MACOSX/._inner", b"junk")
    assert [source.read() for source in list(walk(tmp_path / "outer.zip"))] == [b"a", large]


def test_a_cut_off_archive_gives_its_whole_members_then_an_error(tmp_path):
    archive = write_tar(tmp_path / "a.tar", {"a": b"1" * 600, "b": b"2" * 600})
    write(archive, archive.read_bytes()[:2300])
    whole, rest = walk(archive)
    assert whole.read() == b"1" * 600
    with pytest.raises(StarsieveError, match=r"a\.tar: is damaged or cut off"):
        rest.read()
