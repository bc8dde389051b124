"""Load a warpleak dataset, in either format, into NumPy arrays.

    warpleak simulate -o data.csv && python3 load_dataset.py data.csv
    warpleak simulate --format npy -o arrays && python3 load_dataset.py arrays
"""

import argparse
import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LINE_BYTES = 16
MAX_LINES = 4096


class Dataset(NamedTuple):
    last_round_cycles: NDArray[np.float64]  # [samples]
    last_round_accesses: NDArray[np.uint32]  # [samples]
    ciphertext: NDArray[np.uint8]  # [samples, lines, 16]


def load_npy(folder: Path) -> Dataset:
    """Map the arrays into memory, so a dataset may be larger than it."""
    return Dataset(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in Dataset._fields))


def load_csv(path: Path) -> Dataset:
    """Find columns by name, since later releases may add some."""
    csv.field_size_limit(2 * LINE_BYTES * MAX_LINES + 1)
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    texts = b"".join(bytes.fromhex(row["ciphertext"]) for row in rows)
    return Dataset(
        np.array([row["last_round_cycles"] for row in rows], dtype=np.float64),
        np.array([row["last_round_accesses"] for row in rows], dtype=np.uint32),
        np.frombuffer(texts, dtype=np.uint8).reshape(len(rows), -1, LINE_BYTES),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Summarise a warpleak dataset.")
    parser.add_argument("dataset", type=Path, help="a CSV file, or a folder of arrays")
    path: Path = parser.parse_args().dataset
    data = load_npy(path) if path.is_dir() else load_csv(path)

    samples, lines, _ = data.ciphertext.shape
    rho = np.corrcoef(data.last_round_cycles, data.last_round_accesses)[0, 1]
    print(f"{samples} samples of {lines} lines")
    print(f"first ciphertext line: {data.ciphertext[0, 0].tobytes().hex()}")
    print(f"mean last-round cycles: {data.last_round_cycles.mean():.3f}")
    print(f"correlation with accesses: {rho:.3f}")


if __name__ == "__main__":
    main()
