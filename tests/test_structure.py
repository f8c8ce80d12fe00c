"""The rules of docs/architecture.md are enforced: by the compiler's include paths, and by scripts/structure.sh."""
import json
import shlex
import shutil
import subprocess

import pytest

from support import BUILD, ROOT


@pytest.mark.parametrize("path, line, message", [
    ("study/matrix.c", 'if (g_str_equal(cell->kind, "tls"))', "the kind tls is tested outside protocols/tls/"),
    ("output/table.c", 'if (names_list_has("load other", cell->kind))', "the kind load is tested outside"),
    ("store/read.c", "if (cell->type == &speed_cell_type)", "the kind speed is tested outside speed/"),
    ("commands/check/check.c", "void check(const Options *options);", "a struct of settings"),
    ("testbed/testbed.c", "void rig_start(void);", "use the plain name"),
])
@pytest.mark.long
def test_a_breach_fails_the_lint(path, line, message):
    shutil.copytree(ROOT / "src", "src")
    with open(f"src/{path}", "a") as source:
        print(line, file=source)
    result = subprocess.run([ROOT / "scripts/structure.sh", "src"], capture_output=True, text=True)
    assert result.returncode == 1 and line in result.stdout and message in result.stderr


@pytest.mark.parametrize("source, header, compiles", [
    ("protocols/eap/cell_types.c", "protocols/tls/scenario.h", True),
    ("protocols/tls/scenario.c", "protocols/eap/scenarios.h", False),
    ("capture/capture.c", "trace/dissector.h", True),
    ("capture/capture.c", "protocols/protocols.h", False),
    ("config/formats.c", "commands/audit/audit.h", False),
    ("store/read.c", "output/document.h", False),
])
def test_a_folder_sees_only_lower_floors_and_declared_siblings(source, header, compiles):
    [command] = [entry["command"] for entry in json.loads((BUILD / "compile_commands.json").read_text())
                 if entry["file"].endswith(f"/src/{source}")]
    words = shlex.split(command)
    result = subprocess.run([*words[:words.index("-o")], "-E", "-"], input=f'#include "{header}"\n', text=True,
                            capture_output=True)
    assert (ROOT / "src" / header).exists() and (result.returncode == 0) == compiles, result.stderr
