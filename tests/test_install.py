"""The package as a user gets it: installed outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import site
import subprocess
import sys
import venv

import pytest

from support.project import CHECKOUT, environment


def call(*command, cwd=None):
    finished = subprocess.run(
        command, cwd=cwd, env=environment(), capture_output=True, text=True, check=False
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def copy_of_the_project(folder):
    skipped = shutil.ignore_patterns(".venv", ".git", ".sealane", ".*_cache", ".hypothesis", "tests")
    return shutil.copytree(CHECKOUT, folder, ignore=skipped)


def from_a_wheel(folder):
    source = copy_of_the_project(folder / "source")
    (source / "reports/html").mkdir(exist_ok=True)
    (source / "reports/html/ignored.html").write_text("")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", source)
    return next((folder / "dist").glob("*.whl"))


def from_a_git_url(folder):
    source = copy_of_the_project(folder / "source")
    call("git", "init", "-q", cwd=source)
    call("git", "add", ".", cwd=source)
    call(
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-qm",
        "All",
        cwd=source,
    )
    return f"git+file://{source}"


@pytest.mark.parametrize("package", [from_a_wheel, from_a_git_url])
def test_an_installed_sealane_runs_the_starter_and_reproduces_the_reference_pins(tmp_path, package):
    if package is from_a_git_url and not shutil.which("git"):
        pytest.skip("git is not installed")
    venv.create(tmp_path / "env", symlinks=True)
    python, sealane = tmp_path / "env/bin/python", tmp_path / "env/bin/sealane"
    # The dependencies are borrowed, to need no network. The editable install's own hook is not followed.
    packages = next((tmp_path / "env/lib").glob("python*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *flags, package(tmp_path))
    assert sorted(path.name.partition("-")[0] for path in packages.iterdir()) == [
        "borrowed.pth",
        "sealane",
        "sealane",
    ]
    assert not list(packages.rglob("ignored.html"))
    assert call(python, "-c", "import sealane; print(sealane.__file__)", cwd=os.sep).startswith(str(packages))

    call(sealane, "init", "demo", cwd=tmp_path)
    assert call(sealane, "run", cwd=tmp_path / "demo").startswith("PASSED")
    call(sealane, "init", "--reference", "reference", cwd=tmp_path)
    assert not list((tmp_path / "reference").rglob("__pycache__"))
    assert (tmp_path / "reference/lanes/registry.toml").read_text() == (
        CHECKOUT / "lanes/registry.toml"
    ).read_text()
    assert call(sealane, "verify", cwd=tmp_path / "reference").startswith("PASSED")
