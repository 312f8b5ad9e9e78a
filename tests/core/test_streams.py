import gzip

import pytest

from embryogui.errors import InputError
from embryogui.formats import open_bytes, read_bytes


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bytes_up_to_the_limit_are_read_and_no_more(tmp_path, pack):
    path, text = tmp_path / "file", b"a line\n" * 1000
    path.write_bytes(pack(text))
    assert read_bytes(path, len(text)) == text
    with open_bytes(path, len(text)) as stream:
        assert b"".join(stream) == text
    with pytest.raises(InputError, match="limit"):
        read_bytes(path, len(text) - 1)
    with pytest.raises(InputError, match="limit"), open_bytes(path, len(text) - 1) as stream:
        stream.read()


def test_a_cut_or_missing_file_is_named(tmp_path):
    path = tmp_path / "file.gz"
    with pytest.raises(InputError, match="cannot be read"):
        read_bytes(path, 100)
    path.write_bytes(gzip.compress(b"text" * 9)[:-9])
    with pytest.raises(InputError, match="cut short"):
        read_bytes(path, 100)
