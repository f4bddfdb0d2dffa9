"""Time and memory to parse typical mail, and mail built to be slow. An mbox named as an argument is timed too."""

import sys
import time
import tracemalloc
from collections.abc import Iterator

from tests.support.mails import raw_mail
from triage.mail.files import read_mbox
from triage.mail.parse import parse

HEAD = b"From: ada@example.com\n"
MULTIPART = HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n"
ALTERNATIVE = MULTIPART.replace(b"mixed", b"alternative") + b"--b\n\nx\n--b\nContent-Type: text/html\n\n"
HEADER_UNITS = [
    b"(\\",
    b"(()",
    b' "',
    b'"',
    b"(",
    b"<",
    b"a ",
    b"a@",
    b"=?",
    b"=?a?q?",
    b"=?a?q?b?= ",
    b"[",
    b'"\\',
    b";",
    b" ",
    b"Re:",
    b"a,",
    b"=?a?q?\xff",
]
TEXT_UNITS = [
    b"\n",
    b" ",
    b">",
    b"> a\n",
    b"On 1 \n",
    b"From: a\n",
    b"cc:\n",
    b"cc:\na\n",
    b"-",
    b"@",
    b">>> 1:11 ",
    b"a@a:\n",
    b"a: <a@a> 2026 9:00\n",
    b"a:\n> a: <a@a> 2026 9:00\n",
    b"--- a ",
    b"-- 2026 9:00 a@a\n",
    b"This email \n",
    b"This email is confidential, intended recipient\n",
    b"External\n",
    b"*",
]
HTML_UNITS = [b"<", b"<a ", b"<div>", b"<blockquote>a", b"<!--", b"</p>", b"&", b"<br>", b"<b>a</i>", b"<td>"]


def hard_mail() -> Iterator[tuple[str, bytes]]:
    for unit in HEADER_UNITS:
        for name in (b"To", b"Subject", b"References", b"Content-Type", b"Date", b"Authentication-Results"):
            yield f"{name.decode()}: {unit!r}", HEAD + b"%b: x%bx\n\nx" % (name, unit * (60_000 // len(unit)))
    for unit in TEXT_UNITS:
        yield f"text of {unit!r}", HEAD + b"Subject: Fwd: x\n\n" + unit * (200_000 // len(unit)) + b"x"
    for unit in HTML_UNITS:
        yield f"HTML of {unit!r}", HEAD + b"Content-Type: text/html\n\n" + unit * (1_000_000 // len(unit))
        yield f"alternative of {unit!r}", ALTERNATIVE + unit * (1_000_000 // len(unit))
    yield "HTML of stray ends", HEAD + b"Content-Type: text/html\n\n" + b"<b>" * 990 + b"</i>" * 250_000
    yield "60 MB of parts", MULTIPART + b"--b\n\n" * 12_000_000
    yield "60 MB of near delimiters", MULTIPART + b"x--b\n" * 12_000_000
    yield "60 MB of headers", MULTIPART + (b"--b\n" + b"a:\n" * 20_000) * 1000
    yield "60 MB of empty lines", HEAD + b"\n" * 60_000_000
    yield "60 MB of empty text parts", MULTIPART + (b"--b\n" + b"\n" * 60_000) * 1000
    attachment = b"--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n"
    yield "60 MB attachment", MULTIPART + attachment + (b"A" * 76 + b"\n") * 780_000


def seconds(mails: list[bytes]) -> float:
    start = time.process_time()
    for raw in mails:
        parse(raw)
    return (time.process_time() - start) / len(mails)


def main() -> None:
    body = "Could you look at the figures before Friday?\n" * 10 + "> What was said before, quoted.\n" * 40
    html = '<div style="color: black"><span>Could you look at the figures?</span></div>\n' * 130
    typical = {"plain": raw_mail(body=body), "plain and HTML": raw_mail(body=body, html=html)}
    for name, raw in (typical | {"HTML only": raw_mail(body=None, html=html)}).items():
        print(f"{name}, {len(raw) // 1000} KB: {seconds([raw] * 500) * 1000:.2f} ms")
    for path in sys.argv[1:]:
        print(f"{path}: {seconds(list(read_mbox(path))) * 1000:.2f} ms")
    results = []
    for name, raw in hard_mail():
        taken = seconds([raw])
        tracemalloc.start()
        parse(raw)
        results.append((taken, tracemalloc.get_traced_memory()[1] / 2**20, name))
        tracemalloc.stop()
    for taken, megabytes, name in [*sorted(results)[-8:], max(results, key=lambda result: result[1])]:
        print(f"{name}: {taken:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
