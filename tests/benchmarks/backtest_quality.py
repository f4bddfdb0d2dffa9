"""Each public mailbox, replayed with weights fitted on the others: python -m tests.benchmarks.backtest_quality

It needs TRIAGE_TEST_CORPUS. "Answered" is what the corpus says, not what the replay finds.
"""

import argparse
import os
from bisect import bisect_left, bisect_right
from functools import cache
from pathlib import Path
from statistics import mean

from triage.classify.score import starting_weights
from triage.encoder import Encoder
from triage.evals.backtest.fit import examples_by_mailbox, fit_without, unpacked
from triage.evals.backtest.replay import from_path, replay
from triage.settings.sections import ClassifySettings


def figures(rows, answered):
    yes = [row for row in rows if answered[row["message_id"]]]
    no = sorted(row["reply_score"] for row in rows if not answered[row["message_id"]])
    found = {"auc": mean(side(no, row["reply_score"]) / len(no) for row in yes for side in (bisect_left, bisect_right))}
    for label in ("ignore", "respond"):
        found[label] = mean(row["decision"] == label for row in rows)
        found[f"answered_{label}"] = mean(row["decision"] == label for row in yes)
    return found | {"calls_saved": mean(not row["asks_model"] for row in rows)}


def replayed(folder, name, weights, encoder):
    with unpacked(folder, name) as (mbox, owner, answered):
        rows = [mail.row for mail in replay(from_path(mbox), owner, weights, ClassifySettings(), encoder=encoder)]
    return figures([row for row in rows if row["message_id"] in answered], answered)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--no-encoder", action="store_true")
    options, encoder = parser.parse_args(), None
    if not options.no_encoder:
        encoder = Encoder()
        encoder.fetch(progress=True)
        encoder.encode = cache(encoder.encode)  # Each mail is replayed three times.
    folders = [Path(os.environ["TRIAGE_TEST_CORPUS"], name) for name in ("mailboxes", "lists")]
    by_folder = {folder: examples_by_mailbox(folder, encoder) for folder in folders}
    examples = {name: found for each in by_folder.values() for name, found in each.items()}
    starts = {
        "held out": lambda name: fit_without(examples, name),
        "shipped": lambda name: starting_weights(ClassifySettings()),
    }
    for title, weights_for in starts.items():
        for folder, names in by_folder.items():
            table = {name: replayed(folder, name, weights_for(name), encoder) for name in names}
            table["mean"] = {key: mean(row[key] for row in table.values()) for key in next(iter(table.values()))}
            print(f"{folder.name}, with the {title} weights")
            for name, row in table.items():
                print(f"  {name:12}", "  ".join(f"{key} {value:.3f}" for key, value in row.items()), flush=True)


if __name__ == "__main__":
    main()
