import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGES = "python", "scipy", "pipelines", "chains", "recipes"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
    assert examples
    exec("".join(examples), {})


def test_the_readmes_example_needs_no_compiler(machine_code, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    environment = {**os.environ, "PATH": "", "CC": "", "VOLUTE_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", example], check=True, env=environment)
