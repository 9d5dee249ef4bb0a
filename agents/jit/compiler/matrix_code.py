"""Writes the functions of `matrices.py` in LLVM's vector instructions."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils

from agents.jit.matrices import LANES

FLOAT, INDEX, LANE = ir.FloatType(), ir.IntType(64), ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)
ZEROS = VECTOR([0.0] * LANES)
# The rows of a product's tile, by its vectors across. A tile's sums must all fit in the registers.
TILES = {1: 8, 2: 4, 3: 4, 4: 4, 5: 4} if llvmlite.binding.get_host_cpu_features().get("avx512f") else {1: 4}
PLAIN, RECTIFIED, GATED = range(3)  # The kinds of product.


class Matrix(NamedTuple):
    data: Any
    rows: Any
    columns: Any
    row_step: Any  # In 32-bit words.
    column_step: Any


class VectorBuilder(ir.IRBuilder):
    """Adds loops and whole vectors to LLVM's builder. A `mask` picks the lanes that lie within a row."""

    @contextmanager
    def loop(self, start: Any, stop: Any, step: int) -> Iterator[Any]:
        with cgutils.for_range_slice(self, start, stop, INDEX(step)) as (index, _):
            yield index

    def least(self, a: Any, b: Any) -> Any:
        return self.select(self.icmp_signed("<", a, b), a, b)

    def rows_from(self, top: Any, count: int, matrix: Matrix) -> list[Any]:
        """A row that would lie past the matrix's end is replaced by its last row."""
        return [self.least(self.add(top, INDEX(i)), self.sub(matrix.rows, INDEX(1))) for i in range(count)]

    def round_down(self, count: Any, multiple: int) -> Any:
        return self.sub(count, self.urem(count, INDEX(multiple)))

    def place(self, matrix: Matrix, row: Any, column: Any) -> Any:
        return self.gep(matrix.data, [self.add(self.mul(row, matrix.row_step), column)])

    def pick(self, a: Any, b: Any, lanes: list[int]) -> Any:
        return self.shuffle_vector(a, b, ir.VectorType(LANE, len(lanes))(lanes))

    def spread(self, item: Any) -> Any:
        vector = self.insert_element(ir.VectorType(item.type, LANES)(ir.Undefined), item, LANE(0))
        return self.pick(vector, vector, [0] * LANES)

    def mask(self, column: Any, columns: Any) -> Any:
        left = self.spread(self.trunc(self.sub(columns, column), LANE))
        return self.icmp_signed("<", left.type(list(range(LANES))), left)

    def intrinsic(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.call(cgutils.get_or_insert_function(self.module, kind, f"llvm.{name}"), arguments)

    def read(self, place: Any, mask: Any = None) -> Any:
        place = self.bitcast(place, VECTOR.as_pointer())
        if mask is None:
            return self.load(place, align=4, typ=VECTOR)
        return self.intrinsic(f"masked.load.v{LANES}f32.p0", VECTOR, place, LANE(4), mask, ZEROS)

    def write(self, vector: Any, place: Any, mask: Any = None) -> None:
        place = self.bitcast(place, VECTOR.as_pointer())
        if mask is None:
            self.store(vector, place, align=4)
        else:
            self.intrinsic(f"masked.store.v{LANES}f32.p0", ir.VoidType(), vector, place, LANE(4), mask)

    def accumulate(self, total: Any, a: Any, b: Any) -> None:
        self.store(self.intrinsic(f"fma.v{LANES}f32", VECTOR, a, b, self.load(total)), total)

    def along(self, columns: Any, write: Callable[[Any, Any], None]) -> None:
        """Calls `write(column, mask)` for a row's whole vectors, and then for what is left."""
        whole = self.round_down(columns, LANES)
        with self.loop(INDEX(0), whole, LANES) as column:
            write(column, None)
        with self.if_then(self.icmp_signed("<", whole, columns)):
            write(whole, self.mask(whole, columns))


def write_product(code: VectorBuilder, out: Matrix, left: Matrix, right: Matrix, start: Matrix, kind: Any) -> None:
    """A tile of sums stays in registers from first to last, so each number that is loaded serves several of them."""
    gated = code.icmp_signed("==", kind, INDEX(GATED))
    floor = code.spread(code.select(code.icmp_signed("==", kind, INDEX(RECTIFIED)), FLOAT(0), FLOAT(-math.inf)))

    def tile(top: Any, height: int, masks: dict[Any, Any]) -> None:
        rows = code.rows_from(top, height, out)
        sums = {(i, j): cgutils.alloca_once_value(code, ZEROS) for i in rows for j in masks}
        with code.if_then(code.not_(gated)):
            for (i, j), total in sums.items():
                code.store(code.read(code.place(start, i, j), masks[j]), total)
        with code.loop(INDEX(0), right.rows, 1) as k:
            factors = {j: code.read(code.place(right, k, j), mask) for j, mask in masks.items()}
            for i in rows:
                item = code.spread(code.load(code.place(left, i, code.mul(k, left.column_step))))
                for j, factor in factors.items():
                    code.accumulate(sums[i, j], item, factor)
        with code.if_then(gated):
            for (i, j), total in sums.items():
                is_open = code.fcmp_ordered(">", code.read(code.place(start, i, j), masks[j]), ZEROS)
                code.store(code.select(is_open, code.load(total), ZEROS), total)
        for (i, j), total in sums.items():
            value = code.load(total)
            code.write(code.select(code.fcmp_ordered("<", value, floor), floor, value), code.place(out, i, j), masks[j])

    def strip(column: Any, vectors: int, whole: bool) -> None:
        columns = [code.add(column, INDEX(j * LANES)) for j in range(vectors)]
        masks = dict.fromkeys(columns) | {columns[-1]: None if whole else code.mask(columns[-1], width)}
        with code.if_else(code.icmp_signed("==", out.rows, INDEX(1))) as (one_row, many):
            with one_row:
                tile(INDEX(0), 1, masks)
            with many, code.loop(INDEX(0), out.rows, TILES[vectors]) as top:
                tile(top, TILES[vectors], masks)

    width, widest = code.least(out.columns, right.columns), min(max(TILES), 4)
    done = code.round_down(width, widest * LANES)
    if widest + 1 in TILES:  # A lone vector would be slow, so it joins the strip before it.
        rest = code.sub(code.sub(width, done), INDEX(1))
        joins = code.and_(code.icmp_unsigned("<", rest, INDEX(LANES)), code.icmp_signed(">", done, INDEX(0)))
        done = code.select(joins, code.sub(done, INDEX(widest * LANES)), done)
    with code.loop(INDEX(0), done, widest * LANES) as column:
        strip(column, widest, whole=True)
    vectors_left = code.udiv(code.add(code.sub(width, done), INDEX(LANES - 1)), INDEX(LANES))
    for vectors in TILES:
        with code.if_then(code.icmp_signed("==", vectors_left, INDEX(vectors))):
            strip(done, vectors, whole=False)


def write_inner_products(code: VectorBuilder, out: Matrix, left: Matrix, right: Matrix, start: Matrix) -> None:
    """Four rows by two at a time, which share the work of adding up their lanes."""
    double = ir.DoubleType()
    with code.loop(INDEX(0), right.rows, 2) as first:
        others = code.rows_from(first, 2, right)
        starts = {j: code.fpext(code.load(code.gep(start.data, [j])), double) for j in others}
        with code.loop(INDEX(0), out.rows, 4) as top:
            rows = code.rows_from(top, 4, out)
            totals = {(i, j): cgutils.alloca_once_value(code, ZEROS) for i in rows for j in others}

            def add(k: Any, mask: Any) -> None:
                for (i, j), total in totals.items():
                    pair = code.read(code.place(left, i, k), mask), code.read(code.place(right, j, k), mask)
                    code.accumulate(total, *pair)

            code.along(right.columns, add)
            sums, half = [code.load(total) for total in totals.values()], LANES
            while half := half // 2:  # Each pair of vectors becomes one. An odd one is paired with itself.
                lower = [lane for lane in range(2 * LANES) if not lane & half]
                upper = [lane + half for lane in lower]
                pairs = zip(sums[::2], sums[1::2] or sums, strict=True)
                sums = [code.fadd(code.pick(a, b, lower), code.pick(a, b, upper)) for a, b in pairs]
            for lane, (i, j) in enumerate(totals):
                total = code.fadd(code.fpext(code.extract_element(sums[0], LANE(lane)), double), starts[j])
                code.store(total, code.gep(code.bitcast(code.place(out, i, INDEX(0)), double.as_pointer()), [j]))


def write_transpose(code: VectorBuilder, out: Matrix, matrix: Matrix) -> None:
    """Square by square. Interleaving the upper rows with the lower, four times over, transposes sixteen."""
    half = LANES // 2
    orders = [[first + lane // 2 + lane % 2 * LANES for lane in range(LANES)] for first in (0, half)]
    with code.loop(INDEX(0), matrix.rows, LANES) as top, code.loop(INDEX(0), matrix.columns, LANES) as column:
        mask = code.mask(column, matrix.columns)
        rows = [code.read(code.place(matrix, i, column), mask) for i in code.rows_from(top, LANES, matrix)]
        for _ in range(half.bit_length()):
            rows = [code.pick(rows[i], rows[i + half], order) for i in range(half) for order in orders]
        for i, row in enumerate(rows):
            code.write(row, code.place(out, code.add(column, INDEX(i)), top))


def write_same_bits(code: VectorBuilder, left: Matrix, right: Matrix) -> Any:
    words = ir.VectorType(LANE, LANES)
    differences = cgutils.alloca_once_value(code, words([0] * LANES))

    def compare(column: Any, mask: Any) -> None:
        pair = (code.bitcast(code.read(code.gep(row.data, [column]), mask), words) for row in (left, right))
        code.store(code.or_(code.load(differences), code.xor(*pair)), differences)

    code.along(left.columns, compare)
    return code.icmp_signed(
        "==", code.intrinsic(f"vector.reduce.or.v{LANES}i32", LANE, code.load(differences)), LANE(0)
    )


def write_copy_row(code: VectorBuilder, out: Matrix, row: Matrix) -> None:
    def copy(column: Any, mask: Any) -> None:
        code.write(code.read(code.gep(row.data, [column]), mask), code.gep(out.data, [column]), mask)

    code.along(row.columns, copy)
