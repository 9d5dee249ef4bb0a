import pytest

from sim.homework.marking.submission import check_file


@pytest.fixture
def check(tmp_path):
    def check(text, rule=None, table=None, name="homework.py", seconds=60):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return check_file(tmp_path / name, rule, table, seconds)

    return check
