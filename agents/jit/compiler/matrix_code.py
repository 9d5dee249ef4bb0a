"""Writes the functions of `matrices.py`, other than the products, in LLVM's vector instructions."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from agents.jit.compiler.vector_builder import INDEX, LANE, ZEROS, Matrix, VectorBuilder
from agents.jit.matrices import LANES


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
    """Sixteen rows by four columns at a time. A vector spans four squares of 4×4, within which lanes move quickly."""
    groups = range(0, LANES, 4)
    orders = [
        [group + first + lane // 2 + lane % 2 * LANES for group in groups for lane in range(4)] for first in (0, 2)
    ]

    def joined(parts: list[Any]) -> Any:
        while len(parts) > 1:
            lanes = list(range(2 * parts[0].type.count))
            parts = [code.pick(a, b, lanes) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    with code.loop(INDEX(0), matrix.rows, LANES) as top:
        rows = code.rows_from(top, LANES, matrix)

        def turn(column: Any, mask: Any) -> None:
            vectors = [
                joined([code.read(code.place(matrix, i, column), mask, 4) for i in rows[r::4]]) for r in range(4)
            ]
            for _ in range(2):  # Interleaving the upper rows of a square with the lower, twice over, transposes it.
                vectors = [code.pick(vectors[i], vectors[i + 2], order) for i in range(2) for order in orders]
            for i, vector in enumerate(vectors):
                code.write(vector, code.place(out, code.add(column, INDEX(i)), top))

        code.along(matrix.columns, turn, 4)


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
