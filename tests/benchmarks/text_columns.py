"""Formats millions of lines of text at once, as columns of bytes in which NUL is padding."""

from typing import Any

import numpy
from numpy.typing import NDArray

Array = NDArray[Any]

GROUPS = [b"%03d" % number for number in range(1000)]
# The second half of each table is for the group that ends a number, which has no trailing zeros.
LATER_DECIMALS = numpy.array(GROUPS + [group.rstrip(b"0") for group in GROUPS], "S4")
FIRST_DECIMALS = numpy.array([b"." + group if group else b"" for group in LATER_DECIMALS])
WHOLE_PARTS = numpy.array([b"%s%d" % (sign, number) for sign in (b"", b"-")
                           for number in range(1000)])
LEADING_DIGITS = numpy.array([b"%d" % number if number else b"" for number in range(10_000)])
LAST_DIGITS = numpy.array([form % number for form in (b"%d", b"%04d") for number in range(10_000)])
POWERS_OF_TEN = 10.0 ** numpy.arange(10)


def joined(*columns: Array | bytes) -> Array:
    """Returns one column that holds the given ones side by side. Bytes repeat in every row."""
    arrays = [numpy.asarray(column) for column in columns]
    rows = numpy.empty(max(array.size for array in arrays), [("", array.dtype) for array in arrays])
    for name, array in zip(rows.dtype.names or (), arrays):
        rows[name] = array
    return rows.view(f"S{rows.itemsize}")


def text(*columns: Array | bytes) -> bytes:
    return joined(*columns).tobytes().translate(None, b"\0")


def integers(values: Array) -> Array:
    """Formats whole numbers below a hundred million."""
    leading, last = numpy.divmod(values, 10_000)
    return joined(LEADING_DIGITS[leading], LAST_DIGITS[last + 10_000 * (leading > 0)])


def decimals(values: Array) -> Array:
    """Formats numbers as printf's %g does, which is what VMD and many exporters use."""
    sizes = numpy.abs(values)
    beyond_tables = (sizes < 1e-4) | (sizes > 999)
    sizes[beyond_tables] = 1
    places = 5 - numpy.floor(numpy.log10(sizes)).astype(int)
    rest = (numpy.rint(sizes * POWERS_OF_TEN[places]) * POWERS_OF_TEN[9 - places]).astype(int)
    whole = rest // 10 ** 9
    rest -= whole * 10 ** 9
    parts = [WHOLE_PARTS[whole + 1000 * (values < 0)]]
    for unit, table in (10 ** 6, FIRST_DECIMALS), (1000, LATER_DECIMALS), (1, LATER_DECIMALS):
        group = rest // unit
        rest -= group * unit
        parts.append(table[group + 1000 * (rest == 0)])
    column = joined(*parts)
    column[beyond_tables] = [b"%g" % value for value in values[beyond_tables]]
    return column


def vectors(values: Array, separator: bytes) -> Array:
    x, y, z = map(decimals, values.T)
    return joined(x, separator, y, separator, z)
