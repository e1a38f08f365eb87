import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.base import canonical

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(VALUES)
def test_the_fast_encoder_spells_every_value_as_the_exact_one_does(value):
    assert canonical.dump_lines([value]) == canonical.dumps(value) + b"\n"
    assert canonical.dumps(canonical.loads(canonical.dumps(value))) == canonical.dumps(value)


@pytest.mark.parametrize(
    "number", [1e15, 1e16, 1.5e16, 1e21, 1e22, 1e-4, 1e-5, 1.25e-7, -0.0, 5e-324, 10**30]
)
def test_extreme_numbers_have_one_spelling(number):
    assert canonical.dump_lines([{"n": number}]) == b'{"n":%s}\n' % repr(number).encode()


@pytest.mark.parametrize(
    "text",
    [
        '{"a":1,"a":2}',
        '{"x":{"a":1,"a":1}}',
        '{"a":1,"a":"\\u003a"}',
        "NaN",
        "1e999",
        '"\\ud800"',
        "[" * 101 + "]" * 101,
    ],
)
def test_doubtful_json_is_refused(text):
    with pytest.raises(ValueError):
        canonical.loads(text)


def test_brackets_inside_strings_are_not_nesting():
    assert canonical.loads(json.dumps(['"[' * 500])) == ['"[' * 500]
