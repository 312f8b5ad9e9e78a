"""A simulated run with its sheet, for the demo, tests and benchmarks."""

from __future__ import annotations

import datetime
from pathlib import Path

from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.genome import MB
from embryogui.tables import write_table

# Each biopsy's changes, in turn.
_CHANGES = (
    (),
    (Change("21", 3),),
    (),
    (),
    (Change("16", 1),),
    (),
    (Change("7", 2.45),),
    (),
    (Change("22", 3), Change("5", 1, 0, 24 * MB)),
    (),
    (),
)
_GRADES = ("4AA", "4AB", "5BB", "3BB", "5AA", "4BC", "4BA")


def write_example(folder: Path, biopsies: int = 24, couples: int = 5) -> tuple[Path, Path]:
    """Returns the table of counts, which has both controls too, and a sheet that leaves signing nothing to ask."""
    biopsied = datetime.date.today() - datetime.timedelta(days=9)
    samples, rows = [], list[dict[str, str]]()
    for number in range(biopsies):
        couple = number * couples // biopsies + 1
        embryo = sum(row["case"] == f"SIM-{couple}" for row in rows) + 1
        samples.append(Biopsy(f"S{number + 1:02}", number % 3 == 0, _CHANGES[number % len(_CHANGES)]))
        rows.append(
            {
                "sample": samples[-1].name,
                "case": f"SIM-{couple}",
                "patient": f"Simulated patient {couple}",
                "embryo": f"E{embryo}",
                "cycle": "1",
                "tube": f"SIM-R{number + 1:02}",
                "grade": _GRADES[number % len(_GRADES)],
                "day": "6" if number % 4 == 3 else "5",
                "biopsy_date": str(biopsied),
                "operator": "Operator A",
                "witness": "Witness B",
                "requester": "Simulated clinic",
                "sample_type": "trophectoderm",
                "received": str(biopsied + datetime.timedelta(days=1)),
                "pronuclei": "2PN",
                "patient_id": f"SIM-P{couple:03}",
                "birth_date": f"{biopsied.year - 31 - couple * 2 % 11}-05-17",
                "partner": f"Simulated partner {couple}",
            }
        )
    samples += [Biopsy("NTC", reads=900), Biopsy("POS", True, [Change("21", 3)])]
    rows.append({"sample": "NTC", "role": "negative_control"})
    rows.append({"sample": "POS", "role": "positive_control", "expected": "47,XY,+21"})
    counts, sheet = folder / "simulated-run-counts.tsv", folder / "simulated-run-sheet.csv"
    simulate_run(samples, 17, "GRCh38").write(counts)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    write_table(sheet, columns, [[row.get(column) for column in columns] for row in rows])
    return counts, sheet
