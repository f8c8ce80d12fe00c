"""A provider's group that TLS 1.3 cannot use fails its cell, and the run goes on."""
import re
import subprocess

import pytest

from support import BUILD, ROOT, document, pqtoll


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    path = tmp_path_factory.mktemp("groups") / "odd.so"
    headers = re.search("^OPENSSL_INCLUDE_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    subprocess.run(["gcc", "-shared", "-fPIC", "-I", headers, ROOT / "tests/engine/unusable_groups.c", "-o", path],
                   check=True)
    return path


@pytest.mark.parametrize("command", ["wifi", "wifi --engine model", "tls", "load"])
def test_only_that_cell_fails(provider, command):
    words = (*command.split(), "--provider", provider, "--sig", "Ed25519", "--kem",
             "onlytls12,notfortls,keyless,X25519", "--baseline", "none", "--runs", 3)
    *odd, usual = document(*words, "--html", "page.html")["cells"]
    assert usual["completed"] == 3 and [cell["kem"] for cell in odd] == ["onlytls12", "notfortls", "keyless"]
    for cell in odd:
        assert (cell["attempts"], cell["stopped_early"], cell["failure"]["id"]) == (1, True, "unusable-group")
        assert cell["failure"]["message"].startswith(f"TLS 1.3 cannot use {cell['kem']} of the provider odd: ")
        assert ("does not offer it" in cell["failure"]["message"]) == (cell["kem"] != "keyless")
    assert pqtoll(*words, "--continue", "--strict", status=3).stdout.count("FAILS: unusable-group") == 3
