import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import subprocess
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


def outcomes(inputs):
    """By the last part of its name, each source's bytes or the message that refuses it."""
    found = {}
    for source in walk(inputs):
        try:
            found[source.name.rpartition("/")[2]] = source.read()
        except StarsieveError as error:
            found[source.name.rpartition("/")[2]] = str(error)
    return found


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


@pytest.mark.parametrize("name", ["~nouser/x.dat", "x" * 5000])
def test_an_impossible_path_is_refused(name):
    with pytest.raises(StarsieveError, match="no such file"):
        list(walk(name))


@pytest.mark.parametrize("header", [b"c", b"\0" * 512, None], ids=["changed", "zeroed", "cut"])
def test_a_damaged_header_is_not_the_end(tmp_path, header):
    members = {"a": b"1" * 9, "b": b"2" * 9, "c": b"3"}
    data = write_tar(tmp_path / "x.tar", members, format=tarfile.GNU_FORMAT).read_bytes()
    data = data[:1024] + (header + data[1024 + len(header) :] if header else b"")
    found = outcomes(write(tmp_path / "x.tar", data))
    assert (found["a"], found.get("c")) == (b"1" * 9, header and b"3")
    assert "damaged or cut off (no sound header at byte 1,024)" in found["x.tar"]


def test_tars_that_were_joined_are_all_read(tmp_path):
    joined = b"".join(write_tar(tmp_path / "x.tar", {name: b"1"}).read_bytes() for name in "ab")
    assert outcomes(write(tmp_path / "x.tgz", gzip.compress(joined))) == {"a": b"1", "b": b"1"}


def test_a_header_of_absurd_length_is_not_read(tmp_path):
    header = tarfile.TarInfo("long")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 2**40
    found = outcomes(write(tmp_path / "x.tar", header.tobuf(tarfile.GNU_FORMAT)))
    assert "impossible size" in found["x.tar"]


@pytest.mark.parametrize("options", ["--format=v7", "-S --format=gnu", "-S --format=posix"])
def test_old_and_sparse_archives_of_gnu_tar(tmp_path, options):
    with (tmp_path / "holes").open("wb") as file:
        file.seek(2**20)
        file.write(b"end")
    write(tmp_path / "plain", "star")
    if subprocess.run(f"tar {options} -cf x.tar holes plain", shell=True, cwd=tmp_path).returncode:
        pytest.skip("needs GNU tar")
    assert outcomes(tmp_path / "x.tar") == {"holes": bytes(2**20) + b"end", "plain": b"star"}


def test_backslashes_in_a_zip_part_folders(tmp_path):
    archive = write(tmp_path / "x.zip", zipped({"a\\": b"", "a\\I\\b": b"b", "a\\.c": b"c"}))
    assert contents(archive, archive) == {"a/I/b": b"b"}


def test_a_zip_of_an_unknown_version_does_not_stop_the_other_files(tmp_path):
    data = bytearray(zipped({"a": b"a"}))
    data[data.index(b"PK\1\2") + 6] = 200
    write(tmp_path / "x.zip", bytes(data))
    write(tmp_path / "y.dat", "star")
    found = outcomes(tmp_path)
    assert "cannot be unpacked (zip file version 20.0)" in found["x.zip"]
    assert found["y.dat"] == b"star"


def test_a_large_member_travels_and_leaves_no_file(tmp_path):
    (source,) = walk(write(tmp_path / "x.zip", zipped({"large": bytes(17 << 20)})))
    path, copy = source.path, pickle.loads(pickle.dumps(source))
    del source
    assert not os.path.lexists(path)
    assert copy.read() == bytes(17 << 20)


@pytest.mark.parametrize("kind", ["gnu", "pax", "tar.gz", "stored", "deflated", "lzma"])
def test_a_mutated_archive_gives_members_or_a_message(tmp_path, kind):
    members = {"δ" * 60: b"1 2 3\n" * 20, "b": b"4 5 6\n" * 99, "c": b"7"}
    if method := {"stored": "STORED", "deflated": "DEFLATED", "lzma": "LZMA"}.get(kind):
        whole = zipped(members, getattr(zipfile, f"ZIP_{method}"))
    else:
        dialect = tarfile.GNU_FORMAT if kind == "gnu" else tarfile.PAX_FORMAT
        path = write_tar(tmp_path / "x.tar", members, format=dialect)
        whole = path.read_bytes()[:5632]
        whole = gzip.compress(whole, mtime=0) if kind == "tar.gz" else whole
    write(tmp_path / "z.dat", "star")
    chance = random.Random(0)
    for _ in range(300):
        data = bytearray(whole[: chance.choice([None, None, chance.randrange(600, 6000)])])
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(4, len(data))] = chance.choice([0, 255, chance.randrange(256)])
        found = outcomes(write(tmp_path / "x.tar", bytes(data)).parent)
        assert found.pop("z.dat") == b"star"
        is_reported = any(isinstance(outcome, str) for outcome in found.values())
        assert is_reported or len(found) == len(members) or "x.tar" in found
