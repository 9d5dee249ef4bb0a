"""Writes the products of `matrices.py` in LLVM's vector instructions.

Most of a network's units are silent in any one state, so most of `left` is often 0. Adding 0 × w changes no sum, and
those terms are then skipped.
"""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils

from agents.jit.compiler.vector_builder import FLOAT, INDEX, ZEROS, Matrix, VectorBuilder
from agents.jit.matrices import LANES

PLAIN, RECTIFIED, GATED = range(3)  # The kinds of product.
SPARSE_PERCENT = 60  # Skipping zeros is quicker if no more of `left` than this is other than 0.
SPARSE_VECTORS = 6  # A tile that skips zeros has one row, and at most so many vectors.
BLOCK, WORDS = 32, 8  # Zeros are noted for so many rows at once, in at most so many 64-bit words for each.
PIECE = ir.IntType(LANES)


class Tuning(NamedTuple):
    """What is quickest on one kind of processor. It changes no number."""

    tiles: dict[int, int]  # The rows of a tile, by its vectors across. A tile's sums must all fit in the registers.
    shallow: int  # With fewer terms than this, tiles of one row are quicker even if none is skipped.
    deep: int  # With fewer terms than this, the search for zeros does not pay.


WIDE = Tuning({1: 8, 2: 4, 3: 4, 4: 4, 5: 4}, shallow=0, deep=2 * LANES + 1)
NARROW = Tuning({1: 4}, shallow=LANES, deep=LANES)
TUNING = WIDE if llvmlite.binding.get_host_cpu_features().get("avx512f") else NARROW


class _Product(NamedTuple):
    code: VectorBuilder
    out: Matrix
    left: Matrix
    right: Matrix
    start: Matrix
    kind: Any

    def tile(self, rows: list[Any], masks: dict[Any, Any], terms: AbstractContextManager[Any]) -> None:
        """A tile of sums stays in registers from first to last. `masks` has a key for each vector's first column."""
        code, out, left, right, start, kind = self
        gated = code.icmp_signed("==", kind, INDEX(GATED))
        floor = code.spread(code.select(code.icmp_signed("==", kind, INDEX(RECTIFIED)), FLOAT(0), FLOAT(-math.inf)))
        sums = {(i, j): cgutils.alloca_once_value(code, ZEROS) for i in rows for j in masks}
        with code.if_then(code.not_(gated)):
            for (i, j), total in sums.items():
                code.store(code.read(code.place(start, i, j), masks[j]), total)
        with terms as k:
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

    def write_dense(self) -> None:
        """Fills every column, in tiles of several rows that share each number that is loaded."""
        code, out = self.code, self.out
        width = code.least(out.columns, self.right.columns)

        def strip(column: Any, vectors: int, whole: bool) -> None:
            columns = [code.add(column, INDEX(j * LANES)) for j in range(vectors)]
            masks = dict.fromkeys(columns) | {columns[-1]: None if whole else code.mask(columns[-1], width)}
            with code.if_else(code.icmp_signed("==", out.rows, INDEX(1))) as (one_row, many):
                with one_row:
                    self.tile([INDEX(0)], masks, code.loop(INDEX(0), self.right.rows, 1))
                with many, code.loop(INDEX(0), out.rows, TUNING.tiles[vectors]) as top:
                    rows = code.rows_from(top, TUNING.tiles[vectors], out)
                    self.tile(rows, masks, code.loop(INDEX(0), self.right.rows, 1))

        widest = min(max(TUNING.tiles), 4)
        done = code.round_down(width, widest * LANES)
        if widest + 1 in TUNING.tiles:  # A lone vector would be slow, so it joins the strip before it.
            rest = code.sub(code.sub(width, done), INDEX(1))
            joins = code.and_(code.icmp_unsigned("<", rest, INDEX(LANES)), code.icmp_signed(">", done, INDEX(0)))
            done = code.select(joins, code.sub(done, INDEX(widest * LANES)), done)
        with code.loop(INDEX(0), done, widest * LANES) as column:
            strip(column, widest, whole=True)
        vectors_left = code.udiv(code.add(code.sub(width, done), INDEX(LANES - 1)), INDEX(LANES))
        for vectors in TUNING.tiles:
            with code.if_then(code.icmp_signed("==", vectors_left, INDEX(vectors))):
                strip(done, vectors, whole=False)

    def write_sparse(self, bits: Any, width: Any) -> None:
        """Fills the columns up to `width`, which is whole vectors, from the terms whose bits are set."""
        code = self.code

        @contextmanager
        def terms(row: Any) -> Iterator[Any]:
            with code.loop(INDEX(0), self.right.rows, 64) as first, code.set_bits(_word(code, bits, row, first)) as k:
                yield code.add(first, k)

        # Strips are four vectors wide, but the last one also takes the one or two that would be left after it.
        spare = INDEX((SPARSE_VECTORS - 4) * LANES)
        with code.loop(INDEX(0), code.most(code.sub(width, spare), INDEX(1)), 4 * LANES) as column:
            left = code.udiv(code.sub(width, column), INDEX(LANES))
            count = code.select(code.icmp_signed(">", left, INDEX(SPARSE_VECTORS)), INDEX(4), left)
            for vectors in range(1, SPARSE_VECTORS + 1):
                is_due = code.icmp_signed("==", count, INDEX(vectors))
                with code.if_then(is_due), code.loop(INDEX(0), self.out.rows, 1) as row:
                    columns = [code.add(column, INDEX(j * LANES)) for j in range(vectors)]
                    self.tile([row], dict.fromkeys(columns), terms(row))

    def note_every_item(self, bits: Any) -> None:
        """Sets the bit of each item of `left`, whose rows must fit in one word."""
        code = self.code
        with code.loop(INDEX(0), self.out.rows, 1) as row:
            every = code.sub(code.shl(INDEX(1), self.right.rows), INDEX(1))
            code.store(every, code.gep(bits, [code.mul(row, INDEX(WORDS))]))

    def note_nonzeros(self, bits: Any) -> Any:
        """Sets a bit for each item of `left` that is not 0. Returns whether those are few enough to be worth it."""
        code, left, rows, depth = self.code, self.left, self.out.rows, self.right.rows
        pieces = ir.VectorType(PIECE, LANES)

        def note(row: Any, first: Any, piece: Any) -> None:
            index = code.add(code.mul(row, INDEX(WORDS * 64 // LANES)), code.udiv(first, INDEX(LANES)))
            code.store(piece, code.gep(code.bitcast(bits, PIECE.as_pointer()), [index]))

        def nonzeros(place: Any, mask: Any) -> Any:
            return code.fcmp_unordered("!=", code.read(place, mask), ZEROS)

        def along_a_row(first: Any, mask: Any) -> None:
            note(row, first, code.bitcast(nonzeros(code.place(left, row, first), mask), PIECE))

        def down_the_rows(top: Any, mask: Any) -> None:
            """`left` is the transpose of a matrix, so a vector holds one item from each of several rows."""
            with code.loop(INDEX(0), depth, LANES) as first:
                found = cgutils.alloca_once_value(code, pieces(None))
                with code.loop(first, code.least(depth, code.add(first, INDEX(LANES))), 1) as k:
                    bit = code.spread(code.shl(PIECE(1), code.trunc(code.sub(k, first), PIECE)))
                    are_set = nonzeros(code.place(left, top, code.mul(k, left.column_step)), mask)
                    code.store(code.or_(code.load(found), code.select(are_set, bit, pieces(None))), found)
                for lane in range(LANES):
                    note(code.add(top, INDEX(lane)), first, code.extract_element(code.load(found), INDEX(lane)))

        cgutils.memset(code, bits, code.mul(rows, INDEX(WORDS * 8)), 0)
        with code.if_else(code.icmp_signed("==", left.column_step, INDEX(1))) as (by_rows, by_columns):
            with by_rows, code.loop(INDEX(0), rows, 1) as row:
                code.along(depth, along_a_row)
            with by_columns:
                code.along(rows, down_the_rows)
        count = cgutils.alloca_once_value(code, INDEX(0))
        with code.loop(INDEX(0), depth, 64) as first, code.loop(INDEX(0), rows, 1) as row:
            code.store(code.add(code.load(count), code.ctpop(_word(code, bits, row, first))), count)
        most = code.mul(code.mul(rows, depth), INDEX(SPARSE_PERCENT))
        return code.icmp_signed("<=", code.mul(code.load(count), INDEX(100)), most)


def _word(code: VectorBuilder, bits: Any, row: Any, first: Any) -> Any:
    """The bits of a row's 64 items from `first` on."""
    return code.load(code.gep(bits, [code.add(code.mul(row, INDEX(WORDS)), code.udiv(first, INDEX(64)))]))


def write_product(code: VectorBuilder, out: Matrix, left: Matrix, right: Matrix, start: Matrix, kind: Any) -> None:
    """Calls whichever of the two routines below suits the shapes of the matrices."""
    is_deep = code.icmp_unsigned("<=", code.sub(right.rows, INDEX(TUNING.deep)), INDEX(64 * WORDS - TUNING.deep))
    has_vectors = code.or_(*(code.icmp_signed("==", step, INDEX(1)) for step in (left.row_step, left.column_step)))
    suits_sparse = code.or_(code.and_(is_deep, has_vectors), code.icmp_signed("<", right.rows, INDEX(TUNING.shallow)))
    is_wide = code.icmp_signed(">=", code.least(out.columns, right.columns), INDEX(LANES))
    with code.if_else(code.and_(suits_sparse, is_wide)) as (sparse, dense):
        with sparse:
            code.call_shared(write_sparse_product, out, left, right, start, kind)
        with dense:
            code.call_shared(write_dense_product, out, left, right, start, kind)


def write_dense_product(code: VectorBuilder, *arguments: Any) -> None:
    _Product(code, *arguments).write_dense()


def write_sparse_product(
    code: VectorBuilder, out: Matrix, left: Matrix, right: Matrix, start: Matrix, kind: Any
) -> None:
    """Takes a block of rows at a time. The dense routine gets a block with few zeros, and any last part of a vector."""
    bits, width = cgutils.alloca_once(code, INDEX, size=BLOCK * WORDS), code.least(out.columns, right.columns)
    with code.loop(INDEX(0), out.rows, BLOCK) as top:
        block, block_left, block_start = (code.below(each, top) for each in (out, left, start))
        block = block._replace(rows=code.least(block.rows, INDEX(BLOCK)))
        product, done = _Product(code, block, block_left, right, block_start, kind), cgutils.alloca_once(code, INDEX)
        code.store(code.round_down(width, LANES), done)
        with code.if_else(code.icmp_signed("<", right.rows, INDEX(TUNING.shallow))) as (shallow, deep):
            with shallow:
                product.note_every_item(bits)
            with deep, code.if_then(code.not_(product.note_nonzeros(bits))):
                code.store(INDEX(0), done)
        first = code.load(done)
        product.write_sparse(bits, first)
        with code.if_then(code.icmp_signed("<", first, width)):
            rest, rest_right, rest_start = (code.beyond(each, first) for each in (block, right, block_start))
            code.call_shared(write_dense_product, rest, block_left, rest_right, rest_start, kind)
