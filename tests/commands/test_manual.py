"""The pages, completions and tables say what the program does."""

import re
import subprocess

import pytest
from machine import CHECKOUT, WHYLOAD
from scenario_data import SCENARIOS

CODES = set(re.findall(r'CODE\(\w+, \w+, "([a-z-]+)"', (CHECKOUT / "src/result/codes.h").read_text()))
DESCRIPTIONS = ["docs/whyload.1", "completions/whyload.bash", "completions/_whyload", "completions/whyload.fish"]


def help_of(*words):
    return subprocess.run([WHYLOAD, *words, "--help"], capture_output=True, text=True, check=True).stdout


def commands():
    return re.findall(r"^  \[?([a-z]+)", help_of().split("Options:")[0], re.M)


def text_of(name):
    text = (CHECKOUT / name).read_text().replace("\\-", "-")
    return re.sub(r" -l (?=[a-z-]+ )", " --", re.sub(r"set -l|--inherit\S+", "", text)) if "fish" in name else text


def test_every_page_has_a_code_and_a_test_that_produces_it():
    produced = {code for case in SCENARIOS.values() for code in case.get("errors", []) + case.get("warnings", [])}
    tests = "".join(path.read_text() for path in CHECKOUT.glob("tests/*/test_*.py"))
    assert {path.stem for path in (CHECKOUT / "docs/codes").glob("*.md")} == CODES
    assert {code for code in CODES - produced if f'"{code}"' not in tests} == set()


def test_the_signatures_name_only_codes():
    assert set(" ".join(re.findall(r"^codes\t(.*)", text_of("data/signatures.tsv"), re.M)).split()) <= CODES


def test_the_code_asks_only_for_lists_that_exist():
    source = "".join(path.read_text() for path in CHECKOUT.glob("src/**/*.c"))
    asked = set(re.findall(r'\blist_(?:of|text|has|begins|matches)\((?:[\w>-]+, )?"([^"]+)"', source))
    given = set(re.findall(r"^([^#\s]+)\t", text_of("data/lists.tsv"), re.M)) - {"list"}
    assert asked <= given and all(":" in name or f'"{name}"' in source for name in given - asked)


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_every_command_and_option_is_described(name):
    options = {option for command in commands() for option in re.findall(r"--[a-z-]+", help_of(command))}
    assert len(commands()) > 10 and set(commands()) <= set(re.findall(r"[a-z]+", text_of(name)))
    assert options == set(re.findall(r"--[a-z][a-z-]+", text_of(name))) == set(re.findall(r"--[a-z-]+", help_of()))


@pytest.mark.parametrize("name", [*DESCRIPTIONS, "docs/usage.md"])
def test_the_frameworks_that_advise_takes_are_listed(name):
    projects = re.findall(r"\w+", re.search(r"network for (.*) alone", help_of("advise"))[1].replace(" or ", " "))
    assert len(projects) >= 5 and re.search(r"\b" + r"(?:,| or)? ".join(projects) + r"\b(?![ ,]+or )", text_of(name))
