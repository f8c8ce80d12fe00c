"""A database that others have open while pqtoll ends: a copy of that one file must hold the results."""
import contextlib
import fcntl
import os
import pathlib
import shutil
import sqlite3
import subprocess

import pytest

from support import PQTOLL, document, pqtoll

RUN = ["speed", "--sig", "ECDSA-P256", "--runs", "3", "--meter", "none"]


def test_a_run_ends_with_its_results_in_the_file_while_another_program_has_it_open():
    pqtoll(*RUN)
    with contextlib.closing(sqlite3.connect("pqtoll.db")) as other:
        other.execute("PRAGMA journal_mode = WAL")
        other.execute("SELECT count(*) FROM samples").fetchall()
        cells = document(*RUN)["cells"]
        assert pathlib.Path("pqtoll.db-wal").exists()
        shutil.copy("pqtoll.db", "copy.db")
    with contextlib.closing(sqlite3.connect("copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM samples").fetchall() == [(2 * 3 * len(cells),)]


def test_writers_take_turns_to_close_and_leave_one_file():
    folder = os.open(".", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    processes = [subprocess.Popen([PQTOLL, *RUN], stdout=subprocess.DEVNULL) for _ in range(2)]
    try:
        with pytest.raises(subprocess.TimeoutExpired):
            processes[0].wait(timeout=1)
    finally:
        os.close(folder)
    assert [process.wait(timeout=60) for process in processes] == [0, 0]
    assert [path.name for path in pathlib.Path().glob("pqtoll.db*")] == ["pqtoll.db"]
