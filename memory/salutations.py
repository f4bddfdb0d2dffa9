"""Telling a mail's greeting and sign-off from its body."""

import re
from dataclasses import dataclass

from memory.languages import Languages, Words
from memory.names import first_name, read_name
from memory.preference import printable
from memory.values import TEMPLATE_LIMIT

_NAME = re.compile(r"[-–—~ ]*\{me\}(?: [A-Z][\w.'-]*){0,2}\.?|\w+(?: \w+){0,2}, \{me\}")
_PHRASE = re.compile(r"[\w'’]+(?: [\w'’]+){0,3}[,!]?")
_SENTENCE = re.compile(r"(?:\S+ ){2}\S*[a-z]{2}[.?!]$|^[a-z]+ [a-z]+ |[。？]$")
_SIGN_OFF_LINES = 6


@dataclass(frozen=True)
class MailParts:
    """A mail in three parts. The first and last are templates."""

    greeting: str
    body: str
    sign_off: str
    personal: bool  # the greeting spells out a name or shows a gender, so it suits one correspondent only
    called: str = ""  # the name in the greeting, with its titles


def fill(template: str, *, name: str, me: str, languages: Languages | None = None) -> str:
    """A greeting or sign-off with the names in it. It reads well where a name is unknown, too."""
    if not name:
        needs_name = languages.vocabulary()["salutations.needs_name"].pattern if languages else ""
        template = re.sub(rf"(?mi)^(?:{needs_name})?\{{name\}}.*\n?|,? ?\{{name\}}", "", template)
    return re.sub(r"\{(name|me)\}", lambda match: name if match[1] == "name" else me, template).strip()


def _masked(languages: Languages, line: str, name: str, placeholder: str) -> str:
    if not name:
        return line
    edge = r"\b" if languages.written_in(line).spaces else ""
    return re.sub(edge + re.escape(name) + edge, placeholder, line, count=1, flags=re.I)


def split_mail(languages: Languages, text: str, name: str, owner_name: str) -> MailParts:
    words = languages.vocabulary()
    text = words["salutations.end"].split(printable(text).replace("{", "(").replace("}", ")"), maxsplit=1)[0]
    lines = [" ".join(line.split()) for line in text.strip().split("\n")]
    greeting, called, personal = [], "", False
    if len(lines) > 1:
        first = written = lines[0][:100]
        given = read_name(languages, name).given
        for known in (given,) if languages.written_in(first).spaces else (name.strip(), given):
            first = _masked(languages, first, known, "{name}")
        if _is_greeting(words, first):
            personal = _contains_name(words, first) or words.has("salutations.gendered", first)
            greeting, lines = [written if personal else first], "\n".join(lines[1:]).strip().split("\n")
            if not words.has("salutations.group", first) and not words["salutations.honorific"].fullmatch(first):
                called = words["salutations.around_name"].sub("", written)
        if len(lines) > 1 and words["salutations.opening"].fullmatch(lines[0]):
            greeting, lines = [*greeting, lines[0]], lines[1:]
    sentence, stop, ending = lines[-1].rpartition(". ")
    masked = _masked(languages, ending, first_name(owner_name, languages), "{me}") if stop else ""
    if "{me}" in masked and words["salutations.closing"].fullmatch(masked):
        lines[-1:] = [sentence + ".", ending]
    start = _sign_off_start(languages, lines, owner_name)
    sign_off = "\n".join(_signed(languages, line, owner_name) for line in lines[start:] if line)
    if len(sign_off) > TEMPLATE_LIMIT:
        sign_off = "\n".join(sign_off.split("\n")[:2])
    return MailParts("\n".join(greeting), "\n".join(lines[:start]).strip(), sign_off, personal, called)


def _is_greeting(words: Words, line: str) -> bool:
    """A sentence may start like one: "Morning suits me"."""
    rest = words["salutations.impersonal"].sub("", words["salutations.name_part"].sub("", line))
    remark = words.has("salutations.remark", rest) or (line.endswith(".") and rest.islower())
    return bool(
        words["salutations.honorific"].fullmatch(line) or (words["salutations.greeting"].fullmatch(line) and not remark)
    )


def _contains_name(words: Words, line: str) -> bool:
    if words["salutations.honorific"].fullmatch(line):
        return not line.startswith("{name}")
    rest = words["salutations.impersonal"].sub("", line)
    return bool(re.search(r"\w", rest)) and not words["salutations.opening"].fullmatch(line)


def _signed(languages: Languages, line: str, owner_name: str) -> str:
    """A full name or an address stays as it is written."""
    if re.search("[@/]", line) or (" " in owner_name.strip() and owner_name.strip().casefold() in line.casefold()):
        return line
    return _masked(languages, line, first_name(owner_name, languages), "{me}")


def names_another(sign_off: str, owner_name: str) -> bool:
    """A nickname of the owner's, or the end of someone else's text that they pasted."""
    own = "{me}" in sign_off or (owner_name and owner_name.casefold() in sign_off.casefold())
    return "\n" in sign_off and not own


def _sign_off_start(languages: Languages, lines: list[str], owner_name: str) -> int:
    """The sign-off is a closing phrase, the owner's name, or both, with no sentence after it."""
    start = len(lines)
    for position in [each for each in range(1, len(lines)) if lines[each]][: -_SIGN_OFF_LINES - 1 : -1]:
        line = _masked(languages, lines[position], first_name(owner_name, languages), "{me}")
        if languages.vocabulary()["salutations.closing"].fullmatch(line):
            return position
        above_name = position + 1 == start < len(lines)
        above_nickname = position + 2 == len(lines) and re.fullmatch(r"[\w-]+", lines[-1])
        if _PHRASE.fullmatch(line) and (above_name or above_nickname) and (line[-1] == "," or not lines[position - 1]):
            return position
        if _NAME.fullmatch(line):
            start = position
        elif start < len(lines) or len(line) > 60 or _SENTENCE.search(line):
            break
    return start
