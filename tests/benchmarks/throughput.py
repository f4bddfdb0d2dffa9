"""One worker with no language model.

python -m tests.benchmarks.throughput {rate,stored,memory} [--mails N] [--database D] [--encoder]

rate    new mails a second, from the Maildir to their decisions and cards
stored  what a mail costs with 20,000 mails in the database, and with 200,000
memory  the worker's size while it triages 20,000 mails
"""

import argparse
from datetime import timedelta

from sqlalchemy import Column, MetaData, Table, Text, func, literal, select, text, true

from tests.benchmarks.daemon_rig import encoder_settings, open_rig
from triage.db import tables
from triage.db.database import is_postgres
from triage.domain import system_clock

_COPIES = Table("copies", MetaData(), Column("suffix", Text), Column("day", tables.Time), prefixes=["TEMPORARY"])


def rate(rig, count=1000):
    seconds, cpu = rig.timed(count)
    report(f"{count:,} new mails, {rig.megabytes:.0f} MB", count, seconds, cpu)
    with rig.db.read() as connection:
        labels = connection.execute(select(tables.mails.c.label, func.count()).group_by(tables.mails.c.label))
        print(", ".join(f"{number:,} {label}" for label, number in labels))


def stored(rig, count=400):
    rig.timed(count)  # more senders for the history
    originals, costs = rig.count(tables.mails), []
    for total in (20_000, 200_000):
        rig.stop()
        load_history(rig, originals, total)
        rig.warm_up()
        seconds, cpu = rig.timed(count)
        report(f"with {rig.count(tables.mails) - count:,} stored", count, seconds, cpu)
        costs.append((seconds, cpu))
    print(f"ratio: {costs[1][0] / costs[0][0]:.2f} by the clock, {costs[1][1] / costs[0][1]:.2f} by the worker's CPU")


def memory(rig, count=20_000):
    for _ in range(10):
        seconds, cpu = rig.timed(count // 10)
        report(f"{rig.megabytes:.0f} MB after {rig.delivered:,} mails", count // 10, seconds, cpu)


def report(title, count, seconds, cpu):
    print(f"{title}: {count / seconds:.1f} a second, {1000 * cpu / count:.1f} ms of CPU each", flush=True)


def load_history(rig, originals, total):
    """Copy the first mails with their people, threads and cards, each copy a day older, until `total` are stored."""
    mails = tables.mails
    first = select(mails.c.id).where(mails.c.seq <= originals)
    chosen = {
        mails: mails.c.seq <= originals,
        tables.thread_links: tables.thread_links.c.thread_id.in_(first.with_only_columns(mails.c.thread_id)),
    } | {table: table.c.mail_id.in_(first) for table in (tables.bodies, tables.people, tables.locations, tables.cards)}
    numbers = range(rig.count(mails) // originals + 1, total // originals + 1)
    days = [{"suffix": f"-{number}", "day": system_clock() - timedelta(days=number)} for number in numbers]
    with rig.db.write() as connection:
        last = connection.scalar(select(func.max(mails.c.seq)))
        body = connection.scalar(select(tables.bodies.c.message).order_by(func.length(tables.bodies.c.message)))
        values = {"open": False, "status": "closed", "announced": True, "message": body}
        _COPIES.create(connection)
        connection.execute(_COPIES.insert(), days)
        for table, condition in chosen.items():
            columns = [column for column in table.c if column.name != "seq"]
            copied = select(*(_copied(column, values) for column in columns)).join_from(table, _COPIES, true())
            connection.execute(table.insert().from_select(columns, copied.where(condition)))
        _COPIES.drop(connection)
        terms = "to_tsvector('simple', subject)" if is_postgres(connection) else "subject"
        connection.execute(text(f"INSERT INTO search (rowid, terms) SELECT seq, {terms} FROM mails WHERE seq > {last}"))
        if is_postgres(connection):
            connection.execute(text("ANALYZE"))  # as autovacuum would have


def _copied(column, values):
    if column.name in ("id", "mail_id", "thread_id", "message_id", "fingerprint", "key", "origin", "topic"):
        return column + _COPIES.c.suffix
    if column.name in ("date", "decided_at", "created_at", "changed_at"):
        return _COPIES.c.day
    return literal(values[column.name], column.type) if column.name in values else column


def main():
    parts = {part.__name__: part for part in (rate, stored, memory)}
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=parts, nargs="?", default="rate")
    parser.add_argument("--mails", type=int)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--encoder", action="store_true")
    options = parser.parse_args()
    with open_rig(options.database, poll_seconds=1, **encoder_settings(options.encoder)) as rig:
        rig.warm_up()
        parts[options.part](rig, *filter(None, [options.mails]))


if __name__ == "__main__":
    main()
