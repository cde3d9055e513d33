"""Read every config of a dataset as someone without minesweep would, and save what each client gave.

python plain_clients.py REPO_OR_FOLDER OUT
"""

import pickle
import sys
from pathlib import Path


def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise SystemExit(f"a client tried to reach {arguments[0]}")


def main(source, out):
    sys.addaudithook(stay_on_loopback)
    sys.modules["minesweep"] = None  # importing it now fails
    import datasets
    import pandas as pd

    datasets.config.USE_PARQUET_EXPORT = False
    location = source if Path(source).exists() else f"hf://datasets/{source}"
    read = {}
    for config in datasets.get_dataset_config_names(source):
        splits = datasets.load_dataset(source, config)
        read[config] = {
            "splits": list(splits),
            "datasets": pd.concat([split.to_pandas() for split in splits.values()], ignore_index=True),
            "pandas": pd.concat(
                [pd.read_parquet(f"{location}/data/{config}/{split}.parquet") for split in splits],
                ignore_index=True,
            ),
        }
    Path(out).write_bytes(pickle.dumps(read))


if __name__ == "__main__":
    main(*sys.argv[1:])
