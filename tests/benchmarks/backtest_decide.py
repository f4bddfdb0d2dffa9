"""One live decision's cost as the database grows: python -m tests.benchmarks.backtest_decide [MAILS]"""

import sys
import tempfile
import time
from collections import deque
from statistics import median

from tests.support.sorting import ME, store
from tests.support.traffic import traffic
from triage.classify.classifier import Classifier, Guidance
from triage.db.database import Database
from triage.settings.sections import ClassifySettings


def milliseconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - started) * 1000


def main():
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as home:
        db, latest = Database(f"sqlite:///{home}/triage.sqlite"), deque(maxlen=200)
        classifier = Classifier(db, ClassifySettings(), "work", lambda: latest[-1].date)
        for count, raw in enumerate(traffic(most), 1):
            if not (mail := store(db, raw)).outgoing:
                latest.append(mail)
            if count in (most // 10, most):
                deciding = median(milliseconds(classifier.decide, mail, ME, Guidance(), None) for mail in latest)
                adapting = milliseconds(classifier.adapt, ME)
                print(f"{count:,} stored: {deciding:.1f} ms a decision, {adapting / 1000:.1f} s to adapt")
        db.close()


if __name__ == "__main__":
    main()
