"""The manual's examples run, in its own order, and its links and options exist."""

import glob
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
MANUAL = [
    ROOT / name
    for name in dict.fromkeys(
        re.findall(r"\((docs/[\w-]+\.md)\)", README.read_text("utf-8").split("## Manual")[1])
    )
]
REFERENCE = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
COMMANDS = dict(REFERENCE["commands"]())
# A comment such as <!-- not run: needs SLURM --> above a block leaves it checked for syntax alone.
BLOCK = re.compile(r"(<!-- not run: [^>]+ -->\n)?```(sh|python|r)\n(.*?)```", re.DOTALL)
RSCRIPT = shutil.which("Rscript", path=Path(sys.executable).parent) or shutil.which("Rscript")


def commands_in(block):
    lines = [shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines()]
    return [words for words in lines if words]


def check_syntax(language, block):
    if language == "python":
        compile(block, "example", "exec")
    for program, *words in commands_in(block) if language == "sh" else ():
        if program.endswith("polscale"):
            name = next(name for name in COMMANDS if words[: len(name.split())] == name.split())
            COMMANDS[name].make_context(name, words[len(name.split()) :])


def run_page(page, shell, user):
    names = {}
    for skipped, language, block in BLOCK.findall(page.read_text("utf-8")):
        print(f"{page.name}:\n{block}")
        check_syntax(language, block)
        if language == "python" and not skipped:
            exec(block, names)
        for program, *words in commands_in(block) if language == "sh" and not skipped else ():
            assert program.endswith("polscale")
            ran = shell(*(name for word in words for name in sorted(glob.glob(word)) or [word]))  # noqa: PTH207
            assert ran.exit_code == 0, f"{page.name}: polscale {shlex.join(words)}\n{ran.output}"
            user.after(words)


def run_in_r(pages):
    needs = "for (name in c('polscale', 'quanteda')) find.package(name)"
    if not RSCRIPT or subprocess.run([RSCRIPT, "-e", needs], capture_output=True).returncode:
        pytest.skip("the shell and Python examples ran; R's need R with polscale and quanteda")
    script = [
        f"if ({'FALSE' if skipped else 'TRUE'}) {{\n{block}}}"
        for page in pages
        for skipped, language, block in BLOCK.findall(page.read_text("utf-8"))
        if language == "r"
    ]
    Path("examples.R").write_text("\n".join(script), "utf-8")
    ran = subprocess.run([RSCRIPT, "examples.R"], capture_output=True, text=True)
    assert script and ran.returncode == 0, ran.stderr


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("pages", [MANUAL, [README]], ids=["manual", "readme"])
def test_the_examples_run(pages, shell, user):
    for page in pages:
        run_page(page, shell, user)
    assert list(Path("runs").glob("*/run.json"))
    run_in_r(pages)


def test_the_readme_lists_every_page():
    assert sorted(MANUAL) == sorted((ROOT / "docs").glob("*.md"))


def test_the_command_reference_is_current():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["reference"](), "run `make reference`"


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_every_option_that_the_manual_names_exists():
    known = {
        name
        for command in COMMANDS.values()
        for option in command.params
        for name in option.opts + option.secondary_opts
    }
    named = {
        name
        for page in [README, *MANUAL]
        for name in re.findall(r"`(--[a-z][a-z-]*)", page.read_text("utf-8"))
    }
    assert named - known <= {"--help", "--nthreads"}  # The last is Dask's.
