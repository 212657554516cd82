import random

import pytest

from artifactcheck.languages.js.brackets import TOP, Brackets
from artifactcheck.languages.js.script import Script

FILLERS = ['"(["', "'}'", "`)`", "/* ] */", "a=/[(]/,", "b+c,", f'"{"{" * 3000}"', "x" * 900]


@pytest.mark.parametrize("seed", range(8))
def test_windows_give_the_pairs_that_a_program_was_built_with(seed):
    pick = random.Random(seed)
    text, stack, parents, closers = "", [TOP], {}, {}
    for _ in range(3000):
        parents[len(text)] = stack[-1]
        if (roll := pick.random()) < 0.3:
            stack.append(len(text))
            text += "["
        elif roll < 0.6 and len(stack) > 1:
            closers[stack.pop()] = len(text)
            text += "]"
        else:
            text += pick.choice(FILLERS)
    closers |= dict.fromkeys(stack[1:], len(text))
    brackets = Brackets(Script(text.encode()))
    assert {offset: brackets.enclosing(offset) for offset in pick.sample(list(parents), len(parents))} == parents
    assert {opener: brackets.closer(opener) for opener in closers} == closers
