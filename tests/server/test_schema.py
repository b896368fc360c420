import subprocess
import sys
from pathlib import Path


def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    result = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--checks", checks, "--seed", "1", "--max-examples", "30"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert "Tested: 12" in result.stdout
    assert "ERROR" not in server.log()
