"""quoth splits shell lines itself, since a hook cannot wait for a parser. This compares them."""

import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from quoth.system import shell

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
PROGRAMS = st.sampled_from(["make", "cargo", "pytest", "ls", "rm"])
ARGUMENTS = st.sampled_from(
    ["-v", "a.py", "'x; y'", '"a && b"', "a\\ b", "'#'", "--to=1", "> out", "2>&1"]
)
SIMPLE = st.builds(lambda p, a: " ".join([p, *a]), PROGRAMS, st.lists(ARGUMENTS, max_size=3))
LINES = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from(["&&", "||", ";", "|", "\n"]), inner)
        | inner.map("( {} )".format)
        | inner.map("ls $( {} )".format)
    ),
    max_leaves=5,
)


def programs(node):
    if node.type == "command_name":
        yield node.text.decode()
    for child in node.children:
        yield from programs(child)


@given(LINES)
def test_it_finds_the_programs_that_a_real_parser_finds(line):
    found = [each.run[0] for each in shell.commands(line) if each.forms]
    assert sorted(found) == sorted(programs(PARSER.parse(line.encode()).root_node))
