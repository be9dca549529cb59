"""Does what each page of the manual says, in a new folder, with the installed packages.

A command must exit with 0, or as its comment says ("# exits 1"). Lines shown below "$ command" must be among
those that it prints, in order, with "..." for anything.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from pages import PAGES, ROOT, Command, File, Session, prose_of, steps_of

# The starts of the commands that are not run, and why.
NOT_RUN = {
    "scripts/test": "it runs this test",
    "scripts/bench": "it takes minutes",
    "scripts/wheel": "scripts/build-python has run it, and .ci/run runs its test",
    "python3 -m venv": "scripts/build-python has made one",
    "pip install": "scripts/build-python has installed the package",
    "cmake -S . -B build-install": "it builds everything again",
    "cmake --build build-install": "it builds everything again",
    "cmake --install build-install": "the fixture installs the release build",
}

# These pages start from nothing, in an empty folder.
GUIDES = [page for page in PAGES if page.startswith(("docs/tutorial.md", "docs/how-to/"))]

# The other pages speak of files that the reader has.
STAND_INS = """
ulplab show sinh --dtype fp16 --as ulp > my_sinh.ulp
cp my_sinh.ulp my.ulp
cp examples/recip.ulp my_recip.ulp
ulplab inputs --dtype fp16 --output x.npy
ulplab run my_sinh.ulp --input x.npy --output y.npy
printf 'index,x,device\\n0,1.0,2.719\\n1,2.0,7.39\\n' > log.csv
ulplab inputs --dtype fp16 --range 1:10 --output input_x.bin
ulplab run my_sinh.ulp --dtype fp16 --input input_x.bin --output output_z.bin
cp "$DUMPS/both.npz" .
cp "$DUMPS/x_widened.npy" x_float.npy
cp "$DUMPS/y_widened.npy" y_float.npy
cat "$DUMPS/x_blocks.txt" "$DUMPS/y_blocks.txt" > run.log
"""


def as_run(command):
    """The installed command stands for scripts/run, and a sample for a 2^32 sweep whose result is unshown."""
    text = re.sub(r"^scripts/run\b", "ulplab", command.text).replace(" KERNEL", " exp")
    is_fp32 = "--dtype" not in text or "fp32" in text
    is_whole = not re.search("--sample|--range|--row", text)
    if text.startswith("ulplab measure") and is_fp32 and is_whole and not command.shown:
        return text.replace("ulplab measure", "ulplab measure --sample 4096", 1)
    return text


def missing_line(shown, printed):
    remaining = iter(" ".join(line.split()) for line in printed.splitlines())
    for line in shown:
        pattern = ".*".join(re.escape(part.strip()) for part in " ".join(line.split()).split("..."))
        if not any(re.fullmatch(pattern, candidate) for candidate in remaining):
            return line
    return None


def shell(script):
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


@pytest.mark.parametrize("page", [page for page in PAGES if steps_of(page)])
def test_the_page_can_be_followed(page, prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(prefix.parent))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    if page not in GUIDES:
        shutil.copytree(prefix / "share/ulplab/examples", "examples")
        monkeypatch.setenv("DUMPS", str(ROOT / "tests/dump/files"))
        made = shell(STAND_INS)
        assert made.returncode == 0, made.stdout
    names = {}
    for step in steps_of(page):
        match step:
            case File(name, text):
                (tmp_path / name).write_text(text)
            case Session(text):
                session = doctest.DocTestParser().get_doctest(text, names, page, page, 0)
                assert doctest.DocTestRunner(verbose=False).run(session, clear_globs=False).failed == 0
                names = session.globs
            case Command() if not as_run(step).startswith(tuple(NOT_RUN)):
                done = shell(as_run(step))
                assert done.returncode == step.status, f"{step.text}\n{done.stdout}"
                assert missing_line(step.shown, done.stdout) is None, f"{step.text}\n{done.stdout}"


def test_every_guide_has_commands_and_every_exception_is_still_needed():
    commands = {
        page: [as_run(step) for step in steps_of(page) if isinstance(step, Command)] for page in PAGES
    }
    assert all(commands[page] for page in GUIDES)
    everything = [text for texts in commands.values() for text in texts]
    assert [start for start in NOT_RUN if not any(text.startswith(start) for text in everything)] == []


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    path = ROOT / page
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(path)):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES[1:] if f"({page})" not in readme] == []
