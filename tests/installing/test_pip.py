"""This builds all of Volute, from what is committed."""

import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_readme_runs_in_a_fresh_environment(tmp_path, monkeypatch):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("VOLUTE_CACHE_DIR", str(tmp_path / "cache"))
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", f"git+{CHECKOUT.as_uri()}", "scipy")

    example = re.search(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    run("venv/bin/python", "-c", example[1])
    assert run("venv/bin/volute", "equal", "DFT(2)", "F(2)") == "equal\n"
    assert list(tmp_path.glob("venv/lib/*/site-packages/volute/py.typed"))
