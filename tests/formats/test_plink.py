import pytest

from embryogui.errors import InputError
from embryogui.formats import Plink, spelled

BIM = "1 rs1 0.5 100 G A\nXY Chip-2 0 200 ACGTACGTACGT A\nMT . 0 5 0 T\n"


def write(folder, bim=BIM, fam="f a 0 0 1 -9\nf b 0 0 2 -9\n", head=b"\x6c\x1b\x01"):
    (folder / "set.bim").write_bytes(bim.encode())
    (folder / "set.fam").write_bytes(fam.encode())
    # Two bits a person, lowest first: 00 is two copies, 10 one, 11 none and 01 no call.
    (path := folder / "set.bed").write_bytes(head + bytes([0b1000, 0b0111, 0b1111]))
    return path


@pytest.mark.parametrize(
    "bim",
    [BIM, BIM.replace(" ", "\t"), "\ufeff" + BIM.replace(" ", "  ").replace("\n", " \r\n\r\n"), BIM[:-1]],
)
def test_a_set_as_programs_and_editors_write_it(tmp_path, bim):
    files = Plink(write(tmp_path, bim))
    listed = files.variants
    assert (files.samples, files.males.tolist()) == (("a", "b"), [True, False])
    assert listed.locus.tolist() == [(1 << 32) + 100, (23 << 32) + 200, 0]
    assert [spelled(code, listed.words) for code in listed.counted.tolist()] == ["G", "ACGTACGTACGT", ""]
    assert list(files.spelled_names().values()) == ["Chip-2"]
    assert files.copies([0, 1], [0, 1]).tolist() == [[2, 1], [0, -127]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"head": b"\x6c\x1b\x10"}, "PLINK 2.*make-bed"),
        ({"bim": BIM + "1 rs9 0 900 G A\n"}, "cut short"),
        ({"bim": BIM.replace("200", "2,000")}, "line 2"),
        ({"fam": "f a 0 0 1 -9\nf a 0 0 1 -9\n"}, "2 samples called"),
    ],
)
def test_what_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        len(Plink(write(tmp_path, **changes)).variants.locus)
