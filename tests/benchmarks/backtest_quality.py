"""Each public mailbox, replayed with weights fitted on the others: python -m tests.benchmarks.backtest_quality

It needs TRIAGE_TEST_CORPUS. "Answered" is what the corpus says, not what the replay finds.
"""

import os
from bisect import bisect_left, bisect_right
from pathlib import Path
from statistics import mean

from tests.benchmarks.backtest_speed import timed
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


def main():
    folder = Path(os.environ["TRIAGE_TEST_CORPUS"], "mailboxes")
    examples, table = examples_by_mailbox(folder), {}
    for name in examples:
        with unpacked(folder, name) as (mbox, owner, answered):
            mails = list(from_path(mbox))
            rows = [mail.row for mail in replay(mails, owner, fit_without(examples, name), ClassifySettings())]
            me = [word for address in owner.addresses for word in ("--me", address)]
            seconds, _ = timed([mbox, *me, "--name", owner.name], mbox.with_suffix(".home"))
        rows = [row for row in rows if row["message_id"] in answered]
        table[name] = figures(rows, answered) | {"mails_a_second": len(mails) / seconds}
    table["mean"] = {key: mean(row[key] for row in table.values()) for key in table[name]}
    for name, row in table.items():
        print(f"{name:10}", "  ".join(f"{key} {value:.3f}" for key, value in row.items()))


if __name__ == "__main__":
    main()
