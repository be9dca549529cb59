"""wheel_licences.py BUILD LIBS: writes LIBS/licences, for all the code of others that a wheel holds.

No library is named here. The list comes from the shared libraries that auditwheel copied into LIBS, and from
the headers that the compiler read in BUILD. A file whose licence cannot be found is an error.
"""

import hashlib
import importlib.metadata
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

INTRODUCTION = """\
The code of others in this wheel

Each folder here has the notices of one package in the list below. They do not cover ulplab itself.
Where a notice points to /usr/share/common-licenses, the full text is in common-licenses/. That is a copy of
Debian's whole folder, so it also has licences that nothing here uses.

To get the source of a Debian package, run `apt-get source NAME=VERSION` with the words after "source:".
The shared libraries are the distribution's own builds. auditwheel has changed only their names and the
names and paths by which they find each other.

MPFR and GMP are under the GNU Lesser General Public License, version 3 or later. If you pass this wheel on:
- Keep this folder in it.
- Make the source of the two libraries available with it, in the versions below.
- Do not forbid users to replace the two libraries, or to reverse engineer ulplab to debug such a change.
  To replace one, copy a compatible build over its file in ulplab.libs/, and keep the file's name.

Eigen is under the Mozilla Public License 2.0. Its source is that of the package in the list below.
"""


@dataclass
class Component:
    name: str
    use: str
    source: str
    notices: dict[str, bytes]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def debian_owners(patterns: Collection[str | Path]) -> dict[Path, str]:
    """The package of each installed file that matches a pattern."""
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False)
    return {Path(file): package for package, file in re.findall(r"^([^\s,]+).*?: (/.*)", found.stdout, re.M)}


def debian_component(package: str, use: str) -> Component:
    fields = "--showformat=${Package} ${source:Package}=${source:Version}"
    name, source = output_of("dpkg-query", "--show", fields, package).split()
    notice = Path("/usr/share/doc", name, "copyright")
    if not notice.is_file():
        sys.exit(f"The package {name} has no {notice}. Install it again, with its documentation.")
    return Component(name, use, source, {"copyright": notice.read_bytes()})


def bundled_component(library: Path) -> Component:
    # auditwheel puts the start of the original's SHA-256 into the name of its copy.
    name = re.fullmatch(r"(.*)-([0-9a-f]{8})(\..*)", library.name)
    if name:
        for file, package in debian_owners([f"*/{name[1]}{name[3]}"]).items():
            if hashlib.sha256(file.read_bytes()).hexdigest().startswith(name[2]):
                return debian_component(package, f"bundled as {library.name}")
    sys.exit(f"No Debian package has the library {library.name}, so its licence is not known.")


def headers_read(build: Path) -> set[Path]:
    """Every file that the compiler read, but for the project's own and those that the build wrote."""
    names = set(re.findall(r"^    (.*)", output_of("ninja", "-C", build, "-t", "deps"), re.M))
    if not names:
        sys.exit(f"Ninja has no record of what was compiled in {build}.")
    own = [ROOT / "lib", *(build.resolve() / folder for folder in ("generated", "CMakeFiles", "lib"))]
    files = {(build / name).resolve() for name in names}
    return {file for file in files if not any(map(file.is_relative_to, own))}


def pip_notices(files: Collection[Path], used: Collection[Path]) -> dict[str, bytes]:
    notices = {file.name: file.read_bytes() for file in files if file.parent.name == "licenses"}
    # A package may carry a library of others, whose only notice is the comment at the top of its headers.
    comments = (re.match(rb"/\*.*?\*/", file.read_bytes(), re.S) for file in used)
    distinct = {comment[0] for comment in comments if comment and b"copyright" in comment[0].lower()}
    return notices | {"from-headers.txt": b"\n\n".join(sorted(distinct)) + b"\n"}


def compiled_components(headers: set[Path]) -> Iterator[Component]:
    use = "compiled in from its headers"
    owners = debian_owners(headers)
    for package in set(owners.values()):
        yield debian_component(package, use)
    headers = headers - owners.keys()

    for distribution in importlib.metadata.distributions():
        files = {Path(file.locate()).resolve() for file in distribution.files or []}
        if used := headers & files:
            source = f"the Python package {distribution.name}=={distribution.version}"
            yield Component(distribution.name, use, source, pip_notices(files, used))
            headers -= used

    include = Path(sysconfig.get_path("include")).resolve()
    if used := {header for header in headers if header.is_relative_to(include)}:
        notice = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
        yield Component(
            "python", use, f"Python {platform.python_version()}", {notice.name: notice.read_bytes()}
        )
        headers -= used
    if headers:
        sys.exit(f"No package has {min(headers)}, which is compiled in, so its licence is not known.")


def write_licences(build: Path, libs: Path) -> None:
    components = [
        *map(bundled_component, sorted(libs.iterdir())),
        *sorted(compiled_components(headers_read(build)), key=lambda component: component.name),
    ]
    folder = libs / "licences"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    index = INTRODUCTION
    for component in components:
        index += f"\n{component.name}: {component.use}\n  source: {component.source}\n"
        (folder / component.name).mkdir(exist_ok=True)
        for name, text in component.notices.items():
            (folder / component.name / name).write_bytes(text)
    (folder / "README.txt").write_text(index)


if __name__ == "__main__":
    write_licences(*map(Path, sys.argv[1:]))
