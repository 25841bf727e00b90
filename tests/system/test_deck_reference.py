"""The manual against the parser.

The reference is every table with a column "Key" under a heading that starts with "Keys", on any
page of docs/. The parser is asked what it knows: given a word that it does not, it lists the rest.
"""

import re
import subprocess
from collections import defaultdict

import pytest
from harness import PROGRAM, ROOT, environment

NONSENSE = "qqqqqqqq"
LISTS = {"body", "opening", "phase", "section", "probe", "source", "view"}
# Their keys are the user's own.
OPEN_TABLES = {"parameters", "field"}


def words_offered(deck, assignment):
    """What the parser offers instead of NONSENSE. The unknown card stops a good deck early."""
    words = [PROGRAM, "plan", deck, "--gpu", "none", "--set", assignment]
    message = subprocess.run(words, capture_output=True, text=True, env=environment()).stderr
    found = re.search(rf"{NONSENSE}(?:: unknown key|' is not known); use (.*)", message)
    return set(re.split(", | or ", found[1])) if found else set()


def assignment(deck, table, key, value):
    """Into a list's first item if the deck has one, so that the item's other keys are there."""
    if table not in LISTS:
        return f"{table}.{key}={value}"
    if f"[[{table}]]" in deck.read_text():
        return f"{table}.0.{key}={value}"
    return f"{table}=[{{{key} = {value}}}]"


@pytest.fixture(scope="module")
def parser():
    """The keys of each table; and the keys or words that each of those takes in turn."""
    keys, inner, asked = defaultdict(set), defaultdict(set), set()
    for deck in sorted((ROOT / "inputs").glob("*.toml")):
        text = deck.read_text()
        solver = re.search(r'solver = "(\w+)"', text)[1]
        for table in words_offered(deck, f"{NONSENSE}=1") - OPEN_TABLES:
            found = words_offered(deck, assignment(deck, table, NONSENSE, 1))
            keys[table] |= found
            question = (solver, table, f"[{table}]" in text)
            if question in asked or not found:
                continue
            asked.add(question)
            for key in found:
                for value in (f'"{NONSENSE}"', f"{{{NONSENSE} = 1}}"):
                    inner[table, key] |= words_offered(deck, assignment(deck, table, key, value))
    return keys, inner


def reference_rows(section):
    """The rows of its tables of keys, each as a dictionary by column."""
    for block in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        header, _, *rows = (re.split(r"\s*(?<!\\)\|\s*", line)[1:-1] for line in block.splitlines())
        if "Key" in header:
            yield from (dict(zip(header, row, strict=True)) for row in rows)


def quoted_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))


def documented_keys():
    """A key's table is in a column of its own, before a dot, or in the heading."""
    keys = defaultdict(set)
    for page in (ROOT / "docs").glob("*.md"):
        for heading, section in re.findall(
            r"^#+ (Keys.*)((?s:.*?))(?=^#+ |\Z)", page.read_text(), re.M
        ):
            table = "".join(quoted_words(heading))
            for row in reference_rows(section):
                table = "".join(quoted_words(row.get("Table", ""))) or table
                for name in re.findall(r"`([\w.]+)`", row["Key"]):
                    own_table, _, key = name.rpartition(".")
                    keys[own_table or table].add(key)
    return keys


def test_the_reference_matches_the_parser(parser):
    keys, inner = parser
    documented = documented_keys()
    assert documented.pop("") == inner["wave", "speed"], "the keys of a field's file"
    assert documented == keys

    manual = quoted_words("\n".join(page.read_text() for page in (ROOT / "docs").glob("*.md")))
    assert {"streamed", "smagorinsky", "insulated", "interval"} <= set().union(*inner.values())
    inner = {place: words for place, words in inner.items() if place[1] not in ("dtype", "fastest")}
    assert {place: words - manual for place, words in inner.items() if words - manual} == {}


def test_every_command_and_option_is_in_the_manual(cpu):
    page = (ROOT / "docs/decks.md").read_text()
    usage = dict(re.findall(r"^\| `spillway (\w+)(.*?)` \|", page, re.MULTILINE))
    assert sorted(usage) == cpu.call("--complete", "").stdout.split()
    for command, line in usage.items():
        options = cpu.call("--complete", command, "--").stdout.split()
        assert {"--help", *re.findall(r"--\w+", line)} == set(options)
