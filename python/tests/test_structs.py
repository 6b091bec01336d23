"""Struct classes."""

import lanefold as lf
import numpy as np
import pytest


@lf.struct
class Point:
    x: np.int8
    y: np.float64


@lf.struct
class Segment:
    start: Point
    end: Point
    weights: np.dtype((np.float32, (2,)))


def test_the_layout_is_that_of_c():
    assert Point.dtype == np.dtype({"names": ["x", "y"], "formats": ["i1", "f8"], "offsets": [0, 8]})
    assert Segment.dtype["end"] == Point.dtype
    assert Segment.dtype.itemsize == 40


def test_an_instance_converts_to_an_array():
    item = np.asarray(Segment(Point(1, 2.5), end=(3, 4.5), weights=[6, 7]))
    assert (item.shape, item.dtype) == ((), Segment.dtype)
    assert item["start"].item() == (1, 2.5)
    assert item["end"].item() == (3, 4.5)
    assert item["weights"].tolist() == [6, 7]


def test_padding_is_zero():
    assert np.asarray(Point(-1, 0.0)).tobytes() == b"\xff" + bytes(15)


def test_an_instance_can_be_indexed_and_unpacked():
    point = Point(1, 2.5)
    assert (*point,) == (point[0], point["y"]) == (1, 2.5)


def test_postponed_annotations_see_local_classes():
    @lf.struct
    class Inner:
        value: "np.int16"

    @lf.struct
    class Outer:
        inner: "Inner"

    assert Outer.dtype["inner"]["value"] == np.int16


def test_a_subclass_adds_fields():
    @lf.struct
    class Weighted(Point):
        weight: np.float32 = 1

    assert np.asarray(Weighted(1, 2)).item() == (1, 2, 1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [({}, "at least one"), ({"name": str}, "must be a number"), ({"dtype": np.int8}, "called dtype")],
)
def test_bad_fields_are_refused(fields, message):
    with pytest.raises(TypeError, match=message):
        lf.struct(type("Bad", (), {"__annotations__": fields}))
