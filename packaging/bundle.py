"""Makes the portable wheel and tarball from a wheel that was built with conda-forge's libraries.

auditwheel checks and tags the result. It cannot do the copying, as it leaves out libstdc++, and
these libraries need a newer one than old systems have.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import lief

PLATFORM = f"manylinux_2_28_{platform.machine()}"
EXAMPLE = Path(__file__).parents[1] / "examples/slow_loader.pt.trace.json.gz"
LARGEST_WHEEL = 15_000_000
# Under its own name it would be loaded in place of the system's, which a plugin may need.
LIBSTDCXX, OUR_LIBSTDCXX = "libstdc++.so.6", "libstdc++-proflint.so.6"
# Exceptions pass between a plugin and us only if both have the system's unwinder.
LEFT_TO_THE_SYSTEM = {"libgcc_s.so.1"}
COMPILED_IN = {"cli11", "libarchive", "libboost-headers"}


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    files: frozenset[Path]
    licence_files: tuple[Path, ...]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: this failed: {' '.join(map(str, command))}")
    return done.stdout


def read_package(record_file: Path) -> Package:
    record = json.loads(record_file.read_text())
    prefix, download = record_file.parents[1], Path(record["extracted_package_dir"])
    texts = [prefix / file for file in record["files"] if file.startswith("share/licenses/")]
    texts += [path for path in (download / "info/licenses").rglob("*") if path.is_file()]
    files = frozenset(prefix / file for file in record["files"])
    version = f"{record['version']} {record['build']}"
    return Package(record["name"], version, record.get("license", ""), files, tuple(texts))


def libraries_of(programs: list[Path], conda: Path) -> dict[str, Path]:
    loaded = re.findall(r"(\S+) => (.+) \(0x", run("ldd", *programs))
    found = {name: Path(path).resolve() for name, path in loaded if name not in LEFT_TO_THE_SYSTEM}
    return {name: path for name, path in found.items() if path.is_relative_to(conda)}


def replace_text(library: Path, old: bytes, new: bytes) -> None:
    """Replaces the start of each such string that is compiled into the library."""
    assert len(new) <= len(old)
    strings = re.compile(re.escape(old) + rb"([^\0]*)")
    data = strings.sub(
        lambda text: (new + text[1]).ljust(len(text[0]), b"\0"), library.read_bytes()
    )
    library.write_bytes(data)


def forget_the_builders_folders(folder: Path, conda: Path) -> None:
    """On another machine they are missing, or a stranger's."""
    replace_text(folder / "libcrypto.so.3", bytes(conda), b"/usr")
    # tfprof's prompt needs the system's terminals, which are in x/xterm and not 78/xterm.
    terminals = folder / "libtinfo.so.6"
    replace_text(terminals, bytes(conda / "share/terminfo"), b"/lib/terminfo:/usr/share/terminfo")
    replace_text(terminals, b"%s/./%02x/", b"%s/%c/")


def forget_libstdcxx_versions(file: Path) -> None:
    """Ours has them all, but auditwheel would take them for demands on the system's."""
    binary = lief.ELF.parse(file)
    # The loader crashes on a file whose list of these is empty.
    if len(binary.symbols_version_requirement) > 1 and binary.remove_version_requirement(LIBSTDCXX):
        binary.write(file)


def relink(file: Path, folder: Path) -> None:
    way = os.path.relpath(folder, file.parent)
    run("strip", "--strip-unneeded", file)
    forget_libstdcxx_versions(file)
    run("patchelf", "--replace-needed", LIBSTDCXX, OUR_LIBSTDCXX, file)
    # An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH of a cluster's modules.
    run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{way}", file)


def add_libraries(root: Path, conda: Path) -> set[Path]:
    """Returns the files of conda-forge that it copied."""
    programs = [root / "bin/proflint", *root.glob("lib/proflint/checkers/*.so")]
    libraries = libraries_of(programs, conda)
    folder = root / "lib/proflint/bundled"
    folder.mkdir()
    for name, library in libraries.items():
        shutil.copy(library, folder / name)
    forget_the_builders_folders(folder, conda)
    (folder / LIBSTDCXX).rename(folder / OUR_LIBSTDCXX)
    for file in (*programs, *folder.iterdir()):
        relink(file, folder)
    run("patchelf", "--set-soname", OUR_LIBSTDCXX, folder / OUR_LIBSTDCXX)
    return set(libraries.values())


def add_licences(root: Path, conda: Path, libraries: set[Path]) -> None:
    packages = {p.name: p for p in map(read_package, sorted(conda.glob("conda-meta/*.json")))}
    folder = root / "share/doc/proflint/bundled"
    index = "proflint carries these packages of conda-forge, whose recipes name their sources.\n\n"
    for package in packages.values():
        if package.name not in COMPILED_IN and not package.files & libraries:
            continue
        index += f"{package.name} {package.version}: {package.licence}\n"
        # SQLite is in the public domain.
        if not package.licence_files and package.licence != "blessing":
            sys.exit(f"error: {package.name} has no licence file. Delete {conda}, and try again.")
        (folder / package.name).mkdir(parents=True)
        for text in package.licence_files:
            shutil.copy(text, folder / package.name)
    # libstdc++ comes with its exception to the GPL, but not with the GPL.
    [gpl] = (text for text in packages["binutils"].licence_files if text.name == "COPYING3")
    shutil.copy(gpl, folder / "libstdcxx")
    (folder / "README").write_text(index)


def write_wheel(tree: Path, dist: Path) -> Path:
    run("wheel", "pack", "--dest-dir", tree.parent, tree)
    [plain] = tree.parent.glob("*.whl")
    tagged = tree.parent / "tagged"
    run("auditwheel", "repair", "--only-plat", "--plat", PLATFORM, "--wheel-dir", tagged, plain)
    [wheel] = tagged.iterdir()
    if (size := wheel.stat().st_size) > LARGEST_WHEEL:
        sys.exit(f"error: the wheel has {size:,} bytes, and may have {LARGEST_WHEEL:,}")
    return Path(shutil.copy(wheel, dist))


def write_tarball(tree: Path, root: Path, dist: Path) -> Path:
    skip = shutil.ignore_patterns(root.name)
    package = root / "share/proflint/python/proflint"
    shutil.copytree(root.parent, package, ignore=skip, dirs_exist_ok=True)
    name = f"{tree.name}-linux-{platform.machine()}"
    with tarfile.open(dist / f"{name}.tar.gz", "w:gz") as archive:
        archive.add(root, name, filter=owned_by_nobody)
    return dist / f"{name}.tar.gz"


def owned_by_nobody(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(wheel: Path, conda: Path, dist: Path) -> None:
    dist.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run("wheel", "unpack", "--dest", scratch, wheel)
        [tree] = Path(scratch).iterdir()
        root = tree / "proflint/_native"
        add_licences(root, conda, add_libraries(root, conda))
        run(root / "bin/proflint", "check", EXAMPLE, "--fail-on", "never")
        for file in (write_wheel(tree, dist), write_tarball(tree, root, dist)):
            print(f"{file}: {file.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), Path(sys.argv[3]))
