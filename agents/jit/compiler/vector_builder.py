"""The loops, loads and stores that the matrix routines are written with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from agents.jit.matrices import LANES

FLOAT, INDEX, LANE = ir.FloatType(), ir.IntType(64), ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)
ZEROS = VECTOR([0.0] * LANES)


class Matrix(NamedTuple):
    data: Any
    rows: Any
    columns: Any
    row_step: Any  # In 32-bit words.
    column_step: Any


def shared_routine(module: Any, write: Callable[..., None], arguments: list[Any]) -> Any:
    name = f"{write.__module__}.{write.__name__}"
    routine = cgutils.get_or_insert_function(module, ir.FunctionType(ir.VoidType(), arguments), name)
    routine.attributes.add("noinline")
    return routine


class VectorBuilder(ir.IRBuilder):
    """Adds loops and whole vectors to LLVM's builder. A `mask` picks the lanes that lie within a row."""

    def call_shared(self, write: Callable[..., None], *arguments: Any) -> None:
        """Calls the routine that `write` writes once for all networks. Each argument is a matrix or a number."""
        words = [word for each in arguments for word in (each if isinstance(each, Matrix) else [each])]
        self.call(shared_routine(self.module, write, [word.type for word in words]), words)

    @contextmanager
    def loop(self, start: Any, stop: Any, step: int) -> Iterator[Any]:
        with cgutils.for_range_slice(self, start, stop, INDEX(step)) as (index, _):
            yield index

    @contextmanager
    def set_bits(self, word: Any) -> Iterator[Any]:
        """A loop over the places of a word's ones, from the lowest."""
        left = cgutils.alloca_once_value(self, word)
        body, after = self.append_basic_block(), self.append_basic_block()
        self.cbranch(self.icmp_unsigned("!=", word, INDEX(0)), body, after)
        self.position_at_end(body)
        bits = self.load(left)
        yield self.cttz(bits, cgutils.true_bit)
        self.store(bits := self.and_(bits, self.sub(bits, INDEX(1))), left)
        self.cbranch(self.icmp_unsigned("!=", bits, INDEX(0)), body, after)
        self.position_at_end(after)

    def below(self, matrix: Matrix, top: Any) -> Matrix:
        """The matrix from this row on. A single row that stands for every row stays as it is."""
        return matrix._replace(data=self.place(matrix, top, INDEX(0)), rows=self.sub(matrix.rows, top))

    def beyond(self, matrix: Matrix, first: Any) -> Matrix:
        """The matrix from this column on."""
        return matrix._replace(data=self.place(matrix, INDEX(0), first), columns=self.sub(matrix.columns, first))

    def least(self, a: Any, b: Any) -> Any:
        return self.select(self.icmp_signed("<", a, b), a, b)

    def most(self, a: Any, b: Any) -> Any:
        return self.select(self.icmp_signed(">", a, b), a, b)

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

    def read(self, place: Any, mask: Any = None, lanes: int = LANES) -> Any:
        vector = ir.VectorType(FLOAT, lanes)
        place = self.bitcast(place, vector.as_pointer())
        if mask is None:
            return self.load(place, align=4, typ=vector)
        mask = self.pick(mask, mask, list(range(lanes)))
        return self.intrinsic(f"masked.load.v{lanes}f32.p0", vector, place, LANE(4), mask, vector(None))

    def write(self, vector: Any, place: Any, mask: Any = None) -> None:
        place = self.bitcast(place, VECTOR.as_pointer())
        if mask is None:
            self.store(vector, place, align=4)
        else:
            self.intrinsic(f"masked.store.v{LANES}f32.p0", ir.VoidType(), vector, place, LANE(4), mask)

    def accumulate(self, total: Any, a: Any, b: Any) -> None:
        self.store(self.intrinsic(f"fma.v{LANES}f32", VECTOR, a, b, self.load(total)), total)

    def along(self, columns: Any, write: Callable[[Any, Any], None], lanes: int = LANES) -> None:
        """Calls `write(column, mask)` for a row's whole vectors, and then for what is left."""
        whole = self.round_down(columns, lanes)
        with self.loop(INDEX(0), whole, lanes) as column:
            write(column, None)
        with self.if_then(self.icmp_signed("<", whole, columns)):
            write(whole, self.mask(whole, columns))
