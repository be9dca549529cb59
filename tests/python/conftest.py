import json
import subprocess
import sysconfig
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest


@pytest.fixture(params=[np.float16, ml_dtypes.bfloat16, np.float32], ids=lambda dtype: dtype.__name__)
def dtype(request):
    return request.param


@pytest.fixture
def command_text():
    """What the command that pip installed prints."""

    def run(*arguments):
        command = [Path(sysconfig.get_path("scripts"), "ulplab"), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    return run


@pytest.fixture
def command_json(command_text):
    return lambda *arguments: json.loads(command_text(*arguments, "--format", "json"))
