"""The package as users get it."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from naive_players import ROOT

import cutcard

LAYERS = [
    {"errors", "version", "quantities", "layout", "signals", "arrays"},
    {"files", "frames"},
    {"compiling"},
    {"game"},
    {"spec.conflicts"},  # exact analysis refuses by this table too
    {"strategy", "chart_files"},
    {"tally"},
    {"tables", "exact"},
    {"engine"},
    {"gpu"},
    {"spec", "betting", "statistics"},
    {"storage"},
    {"results"},
    {"study"},
    {"runs", "index_search"},
    {"bankroll", "batches", "trips", "gym"},
    {"loading", "warming_up"},
    {"public"},
    {"plots"},
    {"reports"},
    {"cli", "explorer", "explorer_page"},
    {"__init__", "__main__"},
]


def test_imports_run_one_way():
    level = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    for path in (ROOT / "sim").rglob("*.py"):
        parts = path.relative_to(ROOT / "sim").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    imported = level.get(name, level[name.split(".")[0]])
                    own = level.get(".".join(parts), level[parts[0]])
                    assert imported <= own, f"{path} imports {name}"


def private_names_of_others(source):
    """The private names that a module reads or imports, and doesn't itself define."""
    own, read = {"_replace", "_asdict", "_fields", "_make", "_exit", "_getframe"}, set()  # Python's
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            own.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_ours = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            (own if is_ours else read).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            read.update(alias.name for alias in node.names)
    return {name for name in read - own if name.startswith("_") and not name.endswith("_")}


def test_no_module_reads_anothers_private_name():
    assert private_names_of_others("from a import _b; c._d; self._e; f._e") == {"_b", "_d"}
    sources = {path.relative_to(ROOT).as_posix(): path for path in (ROOT / "sim").rglob("*.py")}
    # test_compiling.py lists the names of numba's that these two read.
    for name in "sim/compiling/kernels.py", "sim/compiling/cache.py":
        del sources[name]
    found = {name: private_names_of_others(path.read_text()) for name, path in sources.items()}
    assert not {name: read for name, read in found.items() if read}


def test_every_public_name_exists_and_is_documented():
    manual = " ".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))
    for name in set(cutcard.__all__) - {"__version__"}:
        assert getattr(cutcard, name).__doc__, name
        assert f"`{name}" in manual or f"cutcard.{name}" in manual, name


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in "sim", "strategies":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, folder)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", str(folder)]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("dist/*.whl"))) as built:
        yield built


@pytest.mark.xdist_group("wheel")
def test_the_wheel_has_every_file_under_one_name(wheel):
    expected = {
        f"{installed}/{path.relative_to(ROOT / source)}"
        for source, installed in (("sim", "cutcard"), ("strategies", "cutcard/builtin"))
        for path in (ROOT / source).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
    assert "cutcard/py.typed" in expected


@pytest.mark.xdist_group("wheel")
def test_the_wheel_runs_with_no_writable_cache_among_a_users_own_names(wheel, tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    wheel.extractall(site)
    # A file in each folder's place keeps even root from making it.
    for package in [*site.rglob("__init__.py")]:
        (package.parent / "__pycache__").touch()
    (work / "strategies").mkdir(parents=True)
    for own in "sim.py", "strategies/__init__.py":
        (work / own).write_text("raise SystemExit('the wrong module was imported')")
    nowhere = str(work / "sim.py" / "cache")
    places = {"PYTHONPATH": str(site), "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    environment = {key: value for key, value in os.environ.items() if "NUMBA" not in key} | places
    code = "import cutcard.cli; assert 'site' in cutcard.cli.__file__; cutcard.cli.main()"
    demo = "compare", "basic", "always-insure", "never-split", "--rounds=1M", "--seed=1", "--json"
    demo += ("--no-remove-luck",)
    run = subprocess.run(
        [sys.executable, "-c", code, *demo], cwd=work, env=environment, capture_output=True
    )
    assert b"Compiling" in run.stderr
    assert json.loads(run.stdout)[0]["ev"] == cutcard.simulate(rounds=10**6, seed=1).plain_ev
