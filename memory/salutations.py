"""Telling a mail's greeting and sign-off from its body."""

import re
from dataclasses import dataclass

from memory.languages import Languages, Words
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
    personal: bool  # the greeting spells out a name, so it suits one correspondent only


def fill(template: str, *, name: str, me: str, languages: Languages | None = None) -> str:
    """A greeting or sign-off with the names in it. It reads well where a name is unknown, too."""
    if not name:
        needs_name = languages.vocabulary()["salutations.needs_name"].pattern if languages else ""
        template = re.sub(rf"(?mi)^(?:{needs_name})?\{{name\}}.*\n?| ?\{{name\}}", "", template)
    return re.sub(r"\{(name|me)\}", lambda match: name if match[1] == "name" else me, template).strip()


def first_name(name: str) -> str:
    family, comma, given = name.strip("'\" ").partition(",")
    return next(iter((given if comma else family).split()), "")


def _masked(languages: Languages, line: str, name: str, placeholder: str) -> str:
    if not name:
        return line
    edge = r"\b" if languages.written_in(line).spaces else ""
    return re.sub(edge + re.escape(name) + edge, placeholder, line, count=1, flags=re.I)


def split_mail(languages: Languages, text: str, name: str, owner_name: str) -> MailParts:
    words = languages.vocabulary()
    text = words["salutations.end"].split(printable(text).replace("{", "(").replace("}", ")"), maxsplit=1)[0]
    lines = [" ".join(line.split()) for line in text.strip().split("\n")]
    greeting = []
    if len(lines) > 1:
        first = lines[0][:100]
        for known in (first_name(name),) if languages.written_in(first).spaces else (name.strip(), first_name(name)):
            first = _masked(languages, first, known, "{name}")
        hello = words["salutations.greeting"].fullmatch(first) and not words.has("salutations.remark", first)
        if hello or words["salutations.honorific"].fullmatch(first):
            greeting, lines = [first], "\n".join(lines[1:]).strip().split("\n")
        if len(lines) > 1 and words["salutations.opening"].fullmatch(lines[0]):
            greeting, lines = [*greeting, lines[0]], lines[1:]
    sentence, stop, ending = lines[-1].rpartition(". ")
    masked = _masked(languages, ending, first_name(owner_name), "{me}") if stop else ""
    if "{me}" in masked and words["salutations.closing"].fullmatch(masked):
        lines[-1:] = [sentence + ".", ending]
    start = _sign_off_start(languages, lines, owner_name)
    sign_off = "\n".join(_signed(languages, line, owner_name) for line in lines[start:] if line)
    if len(sign_off) > TEMPLATE_LIMIT:
        sign_off = "\n".join(sign_off.split("\n")[:2])
    personal = bool(greeting) and _contains_name(words, greeting[0])
    return MailParts("\n".join(greeting), "\n".join(lines[:start]).strip(), sign_off, personal)


def _contains_name(words: Words, line: str) -> bool:
    if words["salutations.honorific"].fullmatch(line):
        return not line.startswith("{name}")
    rest = words["salutations.impersonal"].sub("", line)
    return bool(re.search(r"\w", rest)) and not words["salutations.opening"].fullmatch(line)


def _signed(languages: Languages, line: str, owner_name: str) -> str:
    """A full name or an address stays as it is written."""
    if re.search("[@/]", line) or (" " in owner_name.strip() and owner_name.strip().casefold() in line.casefold()):
        return line
    return _masked(languages, line, first_name(owner_name), "{me}")


def names_another(sign_off: str, owner_name: str) -> bool:
    """A nickname of the owner's, or the end of someone else's text that they pasted."""
    own = "{me}" in sign_off or (owner_name and owner_name.casefold() in sign_off.casefold())
    return "\n" in sign_off and not own


def _sign_off_start(languages: Languages, lines: list[str], owner_name: str) -> int:
    """The sign-off is a closing phrase, the owner's name, or both, with no sentence after it."""
    start = len(lines)
    for position in [each for each in range(1, len(lines)) if lines[each]][: -_SIGN_OFF_LINES - 1 : -1]:
        line = _masked(languages, lines[position], first_name(owner_name), "{me}")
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
