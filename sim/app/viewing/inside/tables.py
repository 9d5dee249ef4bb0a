"""Inside a table: the row that is read, and the one entry that is written. Bins first choose that row."""

from sim.app.viewing.inside.beats import Beats, UpdateFacts, beats_of, compare, move, predict, where, why_this_target
from sim.inside.explanation import Binned, TableInside, TableRow
from sim.numerals import plain
from sim.views.ink import Ink, Label
from sim.views.inside import Binning, Block, Entry, Measurement, Sheet

ROWS, BINNED_ROWS = 5, 3  # So many of a table's rows are shown.


@beats_of.register
def _table(table: TableInside, facts: UpdateFacts) -> Beats:
    finding: tuple[Block, ...] = ()
    read = "Predicting is looking up: each state has a row, and no other state shares it."
    moved = "One entry moves, and no other state's value moves with it."
    if table.bins:
        row = " + ".join(f"{each.bin}×{each.stride}" if each.stride > 1 else str(each.bin) for each in table.bins)
        finding = Binning(tuple(map(_measurement, table.bins))), Label(f"row = {row} = {table.row}", "soft")
        read = "Each measurement falls into a bin, and the bins together pick one row of the table."
        moved = "One entry moves, and with it the value of every state in that bin."
    elif table.is_growing:
        variables = zip(facts.panel.world.variables(facts.panel.settings), facts.backup.state, strict=True)
        rounded = ", ".join(plain(round(value * each.shown_scale, 3)) + each.unit for each, value in variables)
        finding = (Label(f"S ≈ ({rounded})", "soft"),)
    if table.is_new:
        read = "This exact state has never been seen, so it gets a new row that knows nothing."
    if table.written > 1:
        moved = f"{table.written:,} entries move" + ("." if table.trace is None else ", each by its own trace.")
    if table.old_value is not None:
        moved += f" {facts.letter}_old was {facts.number(table.old_value)}."
    before, after = (
        _sheet(table, facts, 1 if table.bins else ROWS, False),
        _sheet(table, facts, BINNED_ROWS if table.bins else ROWS, True),
    )
    beats = predict(facts, *finding, before, *where(facts)), compare(facts), move(facts, after)
    return Beats(beats, (read, why_this_target(facts), facts.what_moved(table.written > 0, moved)))


def _measurement(binned: Binned) -> Measurement:
    variable, (low, *_, high) = binned.variable, binned.edges
    shown = binned.value * variable.shown_scale
    if variable.levels and (variable.low, variable.high) == (-1, 1):  # A model sees a maze's rows from −1 to 1.
        shown = (binned.value + 1) * variable.levels / 2 + 0.5
    share = min(max((binned.value - low) / (high - low), 0), 1)
    return Measurement(
        variable.symbol, plain(round(shown, 3)) + variable.unit, share, len(binned.edges) - 1, binned.bin
    )


def _row_name(table: TableInside, row: TableRow, facts: UpdateFacts) -> str:
    if table.is_growing:  # Its rows' numbers are only where their keys happened to put them.
        return "S" if row.number == table.row else "S′" if row.number == table.next_row else "another"
    return f"row {row.number}" if table.bins else facts.state_name(row.number)


def _sheet(table: TableInside, facts: UpdateFacts, count: int, moved: bool) -> Sheet:
    own = next(at for at, row in enumerate(table.rows) if row.number == table.row)
    first = max(min(own - count // 2, len(table.rows) - count), 0)

    def entries(row: TableRow) -> tuple[Entry, ...]:
        ink: Ink = "text" if row.number == table.row else "good" if row.number == table.next_row else "faint"
        line = [Entry(_row_name(table, row, facts), "soft" if ink == "faint" else ink)]
        for column in facts.columns:
            lit = (row.number, column) == (table.row, facts.backup.column)
            changed = moved and row.after[column] != row.before[column]
            number = facts.number((row.after if moved else row.before)[column])
            is_next = row.number == table.next_row and column == facts.next_column
            read: Ink = "good" if is_next else "text" if row.number == table.row else "faint"
            line.append(Entry(number, "better" if lit or changed else "faint" if moved else read, lit))
        return (*line,)

    rows = tuple(map(entries, table.rows[first : first + count]))
    return Sheet(
        (Label(f"{table.size:,} rows", "soft"), *facts.headings()), rows, spare=facts.spare(1, facts.next_column)
    )
