"""What a board is worth. The features and weights are those of keshavsaharia/drop7-bench (MIT).

A number's *add* says how near it is to popping as discs arrive, its *release* how near as others
pop, and *ready* joins the two. All three run from 0 to 1.
"""

from matchproof.games.drop7.rules import (
    BOTTOM,
    EVERYWHERE,
    SIZE,
    TOP,
    Digits,
    Grid,
    column_lengths,
    count,
    count_by_column,
    numbered,
    occupied,
    row_lengths,
)

# Where each cell's figures are kept in the notes, with a spare column on both sides.
_READY, _ADD, _ALONG_ROW, _ALONG_COLUMN, NOTES_SIZE = 8, 72, 128, 184, 240
_EDGES = 0x7F | 0x7F << 48
_NO_WINDOW = 63


def profile_value(
    grid: Grid, near: float, potential: float, clog: float, notes: list[float]
) -> float:
    """The base value, plus each group of features times its weight."""
    value = _base(grid) - 10.0 * _load(occupied(grid))
    if near:
        value += near * 55.0 * _near_misses(grid)
    if potential or clog:
        direct, latent, exposure, clogging = _readiness(grid, notes)
        value += potential * (140.0 * direct + 360.0 * latent + exposure) + clog * clogging
    return value


def fair_value(grid: Grid, clock: int, notes: list[float]) -> float:
    """The fair players' value of a position, but for `fit`, which needs the next disc."""
    cells, solid, cracked = occupied(grid), grid[3], grid[4]
    direct, latent, exposure, clogging = _readiness(grid, notes)
    heights = count_by_column(cells)
    tallest = cubes = 0
    for column in range(SIZE):
        height = heights >> 8 * column & 7
        tallest = max(tallest, height)
        cubes += height * height * height
    excess = max(0, tallest - 4)
    buried = _load(solid) + 0.65 * _load(solid & _EDGES)
    buried += 0.72 * (_load(cracked) + 0.65 * _load(cracked & _EDGES))
    value = _base(grid) - 20.0 * _load(cells) - 95.0 * buried
    value -= 85.0 * _load(_low(grid) >> 2 & BOTTOM * 0x1F)
    value -= 1250.0 * excess * excess + 35.0 * cubes / clock
    return value + 1600.0 * direct + 700.0 * latent + exposure + clogging


def fit(grid: Grid, disc: int) -> float:
    """For the columns in which the next disc would pop at once."""
    return 220.0 * _total((occupied(grid) + BOTTOM) >> disc - 1 & BOTTOM)


def _base(grid: Grid) -> float:
    open_columns = SIZE - _total((occupied(grid) & TOP) >> 6)
    discs = 620 * count(grid[3]) + 220 * count(grid[4]) + 18 * count(numbered(grid))
    return float(180 * open_columns - discs - 90 * count(_low(grid) & BOTTOM * 0x70))


def _low(grid: Grid) -> int:
    """The 1s and 2s."""
    return (grid[0] ^ grid[1]) & ~grid[2]


def _total(per_column: int) -> int:
    return per_column * BOTTOM >> 48 & 0xFF


def _load(cells: int) -> int:
    """The sum of the squares of the cells' elevations."""
    # A column's own sum is at most 140, so it fits its byte; neighbours are then added in pairs.
    sums = 0
    for row in range(SIZE):
        sums += (cells >> row & BOTTOM) * (row + 1) * (row + 1)
    pairs = (sums & 0xFF00FF00FF00FF) + (sums >> 8 & 0xFF00FF00FF)
    pairs += pairs >> 32
    return (pairs + (pairs >> 16)) & 0xFFFF


def _near_misses(grid: Grid) -> int:
    across, up = row_lengths(occupied(grid)), column_lengths(occupied(grid))
    misses, waiting = 0, numbered(grid)
    while waiting:
        place = _lowest(waiting)
        waiting &= waiting - 1
        number = _read(_numbers(grid), place)
        misses += min(abs(number - _read(across, place)), abs(number - _read(up, place))) == 1
    return misses


def _readiness(grid: Grid, notes: list[float]) -> tuple[float, float, float, float]:
    """The sums of adds and of releases; then the covers' and the clogs' weighted terms."""
    cells, numbers = occupied(grid), _numbers(grid)
    across, up = row_lengths(cells), column_lengths(cells)
    heights = count_by_column(cells)
    wide, tall = numbered(grid) & _less(numbers, across), numbered(grid) & _less(numbers, up)
    direct = latent = clogging = 0.0
    adding = 0

    waiting = numbered(grid)
    while waiting:
        place = _lowest(waiting)
        waiting &= waiting - 1
        number = _read(numbers, place)
        vertical = _rarity(number - (heights >> (place & 56) & 7))
        horizontal = 0.0
        if not wide >> place & 1:
            horizontal = _rarity(_cheapest_window(cells, heights, place, number))
        add = _either(vertical, horizontal)
        notes[_ALONG_COLUMN + place], notes[_ALONG_ROW + place] = vertical, horizontal
        notes[_ADD + place] = notes[_READY + place] = add
        adding |= int(add > 0.0) << place
        direct += add

    waiting = wide | tall
    while waiting:
        place = _lowest(waiting)
        waiting &= waiting - 1
        number, others = _read(numbers, place), adding & ~(1 << place)
        in_column = others & 0x7F << (place & 56)
        vertical = _release(in_column, _read(up, place) - number, notes)
        horizontal = _release(others & _run(cells, place), _read(across, place) - number, notes)
        release = _either(vertical, horizontal)
        notes[_ALONG_COLUMN + place] = _either(notes[_ALONG_COLUMN + place], vertical)
        notes[_ALONG_ROW + place] = _either(notes[_ALONG_ROW + place], horizontal)
        ready = notes[_READY + place] = _either(notes[_ADD + place], release)
        latent += release
        clogging -= 120.0 * (1.0 - ready) * ((_low(grid) & wide & tall) >> place & 1)

    ones, twos = _low(grid) & grid[0], _low(grid) & grid[1]
    clogging -= _lines(ones, twos, 8, _ALONG_COLUMN, notes)
    clogging -= _lines(ones, twos, 1, _ALONG_ROW, notes)
    return direct, latent, _exposure(grid, notes), clogging


def _cheapest_window(cells: int, heights: int, place: int, number: int) -> int:
    """How many discs would make the row exactly `number` long; 0 if none would."""
    row, column = place & 7, place >> 3
    low = ~cells >> row & BOTTOM
    # Each byte is one column: what it lacks of this row, then the cost of a window starting there.
    lacking = ((BOTTOM * (row + 9) - heights) & BOTTOM * 7) & low * 7
    running = lacking * BOTTOM & EVERYWHERE
    fits = BOTTOM >> 8 * (number - 1)
    costs = (running >> 8 * (number - 1)) - (running << 8 & fits * 0x7F)
    flanked = (low << 8 | 1) & (low | 1 << 56) >> 8 * number
    # A flanked window that holds this cell holds its whole run.
    first = max(0, column - number + 1)
    starts = (flanked & fits & BOTTOM >> 8 * (SIZE - 1 - column)) >> 8 * first
    costs = (costs >> 8 * first) | (starts ^ BOTTOM) * _NO_WINDOW
    cheapest = min(min(costs & 63, costs >> 8 & 63), min(costs >> 16 & 63, costs >> 24 & 63))
    return 0 if cheapest == _NO_WINDOW else cheapest


def _release(others: int, surplus: int, notes: list[float]) -> float:
    """The chance that `surplus` of the others pop, judged by the least ready of the readiest."""
    if surplus <= 0 or count(others) < surplus:
        return 0.0
    largest = 0.0
    for _ in range(surplus):
        largest, chosen, waiting = 0.0, 0, others
        while waiting:
            add = notes[_ADD + _lowest(waiting)]
            chosen = waiting & -waiting if add > largest else chosen
            largest = max(largest, add)
            waiting &= waiting - 1
        others ^= chosen
    return _rarity(surplus) * largest


def _exposure(grid: Grid, notes: list[float]) -> float:
    numbers = numbered(grid)
    beside = numbers << 1 | numbers >> 1 | numbers << 8 | numbers >> 8
    cracked = best = second = 0.0
    waiting = grid[4] & beside
    while waiting:
        left, right, below, above = _neighbours(numbers, _lowest(waiting), notes)
        waiting &= waiting - 1
        cracked += _either(_either(left, right), _either(below, above))
    waiting = grid[3] & beside
    while waiting:
        left, right, below, above = _neighbours(numbers, _lowest(waiting), notes)
        waiting &= waiting - 1
        in_row, in_column = max(left, right), max(below, above)
        best += max(in_row, in_column)
        second += max(min(in_row, in_column), max(min(left, right), min(below, above)))
    return 100.0 * cracked + 40.0 * (0.35 * best + 0.65 * second)


def _neighbours(numbers: int, place: int, notes: list[float]) -> tuple[float, float, float, float]:
    """Only a number's note is fresh, so the others are multiplied away."""
    around = numbers << 8 >> place
    return (
        notes[_READY + place - 8] * (around & 1),
        notes[_READY + place + 8] * (around >> 16 & 1),
        notes[_READY + place - 1] * (around >> 7 & 1),
        notes[_READY + place + 1] * (around >> 9 & 1),
    )


def _lines(ones: int, twos: int, stride: int, escape: int, notes: list[float]) -> float:
    """The cost of pairs of 1s and lines of 2s, which can only escape across the line."""
    cost = 0.0
    waiting = ones & ones >> stride
    while waiting:
        place = _lowest(waiting)
        waiting &= waiting - 1
        cost += 550.0 * (1.0 - max(notes[escape + place], notes[escape + place + stride]))
    waiting = twos & twos >> stride & twos >> 2 * stride & ~(twos << stride)
    while waiting:
        place = _lowest(waiting)
        waiting &= waiting - 1
        length, best = 0, 0.0
        while twos >> place & 1:
            length, best = length + 1, max(best, notes[escape + place])
            place += stride
        cost += 750.0 * (length - 2) * (length - 2) * (1.0 - best)
    return cost


def _run(cells: int, place: int) -> int:
    """The unbroken row through a cell."""
    run = 1 << place
    for _ in range(SIZE - 1):
        run |= (run << 8 | run >> 8) & cells
    return run


def _less(left: Digits, right: Digits) -> int:
    """The cells in which the left figure is the smaller."""
    less = ~left[0] & right[0]
    less = ~left[1] & right[1] | ~(left[1] ^ right[1]) & less
    return ~left[2] & right[2] | ~(left[2] ^ right[2]) & less


def _numbers(grid: Grid) -> Digits:
    return grid[0], grid[1], grid[2]


def _read(digits: Digits, place: int) -> int:
    return digits[0] >> place & 1 | (digits[1] >> place & 1) << 1 | (digits[2] >> place & 1) << 2


_PLACES = bytes(next((at for at in range(56) if (1 << at) % 67 == rest), 0) for rest in range(67))


def _lowest(cells: int) -> int:
    """Powers of two below 2**66 all leave different remainders by 67."""
    return int(_PLACES[(cells & -cells) % 67]) & 63


def _rarity(discs: int) -> float:
    """1 for one disc, and half as much for each further one."""
    return float((1 << 50 >> (discs & 63)) * int(discs > 0)) * (1.0 / (1 << 49))


def _either(first: float, second: float) -> float:
    return 1.0 - (1.0 - first) * (1.0 - second)


fair_value.numba_options = {"_nrt": False}  # type: ignore[attr-defined]
profile_value.numba_options = {"_nrt": False}  # type: ignore[attr-defined]
