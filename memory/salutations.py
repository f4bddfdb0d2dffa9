"""Telling a mail's greeting and sign-off from its body, in English and Japanese."""

import re
from dataclasses import dataclass

from memory.preference import is_japanese, printable
from memory.values import TEMPLATE_LIMIT

_HELLO = (
    r"(?:hi|hiya|hello|hey|dear|greetings|howdy|(?:good )?(?:morning|afternoon|evening)|hallo|liebe[r]?|bonjour|hola)"
)
_GREETING = re.compile(rf"{_HELLO}(?:,?(?: [\w.'’{{}}-]+){{1,3}})?[,:!.]?|\{{name\}} ?[,:!–—-]*", re.I)
_REMARK = re.compile(r" (?!all|there|team|everyone|folks|both|again|morning|afternoon|evening)[a-z]+ [a-z]")
_GREETING_JA = re.compile(r".{1,20}(?:様|さま|さん|殿|先生|くん)[へ、]?|.{0,10}各位")
_OPENING_JA = re.compile(r"(?:いつも)?(?:大変)?(?:お世話にな|お疲れ|おつかれ|こんにちは|おはよう).{0,10}")
_CLOSING = re.compile(
    r"(?:(?:with|all|the|my|very|many|much|best|kind|kindest|warm|warmest|yours|and|&) )*"
    r"(?:best|regards|wishes|thanks|thank you|thx|cheers|sincerely|warmly|yours|truly|faithfully|respectfully|cordially"
    r"|take care|(?:talk|speak|see you) soon|love|ciao|br|rgds|gratitude|(?:\w+ ){0,2}grüße(?:n)?|cordialement|saludos)"
    r"(?: again| so much| a lot| in advance)?(?:[,.!]* \{me\})?[,.!]*",
    re.I,
)
_CLOSING_JA = re.compile(
    r"(?:以上、?|引き続き、?|今後とも|どうぞ|何卒)*(?:よろしく|宜しく).{0,12}|以上(?:です)?。?|敬具|では。?"
)
_AFTERWORD = re.compile(r"^(?:-- ?|Sent from my .*|Get Outlook for .*|(?i:p\.?s)\b.*|追伸.*)$", re.M)
_NAME = re.compile(r"[-–—~ ]*\{me\}(?: [A-Z][\w.'-]*){0,2}\.?|\w+(?: \w+){0,2}, \{me\}")
_PHRASE = re.compile(r"[\w'’]+(?: [\w'’]+){0,3}[,!]?")
_SENTENCE = re.compile(r"(?:\S+ ){2}\S*[a-z]{2}[.?!]$|^[a-z]+ [a-z]+ |[。？]$")
_SIGN_OFF_LINES = 6
_NOT_A_NAME = re.compile(r"\b(?:all|there|team|everyone|folks|both)\b", re.I)


@dataclass(frozen=True)
class MailParts:
    """A mail in three parts. The first and last are templates."""

    greeting: str
    body: str
    sign_off: str

    @property
    def personal(self) -> bool:
        """The greeting spells out a name, so it suits one correspondent only."""
        if is_japanese(self.greeting):
            first = self.greeting.partition("\n")[0]
            return bool(_GREETING_JA.fullmatch(first)) and not first.startswith("{name}")
        rest = re.sub(rf"^{_HELLO}|\{{name\}}", "", _NOT_A_NAME.sub("", self.greeting), flags=re.I)
        return bool(re.search(r"\w", rest))


def fill(template: str, *, name: str, me: str) -> str:
    """A greeting or sign-off with the names in it. It reads well where a name is unknown, too."""
    if not name:
        template = re.sub(r"(?m)^(?:Dear )?\{name\}.*\n?| ?\{name\}", "", template)
    return re.sub(r"\{(name|me)\}", lambda match: name if match[1] == "name" else me, template).strip()


def first_name(name: str) -> str:
    family, comma, given = name.strip("'\" ").partition(",")
    return next(iter((given if comma else family).split()), "")


def _masked(line: str, name: str, placeholder: str) -> str:
    if not name:
        return line
    edge = "" if is_japanese(line) else r"\b"
    return re.sub(edge + re.escape(name) + edge, placeholder, line, count=1, flags=re.I)


def split_mail(text: str, name: str, owner_name: str) -> MailParts:
    text = _AFTERWORD.split(printable(text).replace("{", "(").replace("}", ")"), maxsplit=1)[0]
    lines = [" ".join(line.split()) for line in text.strip().split("\n")]
    greeting = []
    if len(lines) > 1:
        first = lines[0][:100]
        for known in (name.strip(), first_name(name)) if is_japanese(first) else (first_name(name),):
            first = _masked(first, known, "{name}")
        if (_GREETING.fullmatch(first) and not _REMARK.search(first)) or _GREETING_JA.fullmatch(first):
            greeting, lines = [first], "\n".join(lines[1:]).strip().split("\n")
        if len(lines) > 1 and _OPENING_JA.fullmatch(lines[0]):
            greeting, lines = [*greeting, lines[0]], lines[1:]
    sentence, stop, ending = lines[-1].rpartition(". ")
    if stop and "{me}" in (masked := _masked(ending, first_name(owner_name), "{me}")) and _CLOSING.fullmatch(masked):
        lines[-1:] = [sentence + ".", ending]
    start = _sign_off_start(lines, owner_name)
    sign_off = "\n".join(_signed(line, owner_name) for line in lines[start:] if line)
    if len(sign_off) > TEMPLATE_LIMIT:
        sign_off = "\n".join(sign_off.split("\n")[:2])
    return MailParts("\n".join(greeting), "\n".join(lines[:start]).strip(), sign_off)


def _signed(line: str, owner_name: str) -> str:
    """A full name or an address stays as it is written."""
    if re.search("[@/]", line) or (" " in owner_name.strip() and owner_name.strip().casefold() in line.casefold()):
        return line
    return _masked(line, first_name(owner_name), "{me}")


def names_another(sign_off: str, owner_name: str) -> bool:
    """A nickname of the owner's, or the end of someone else's text that they pasted."""
    own = "{me}" in sign_off or (owner_name and owner_name.casefold() in sign_off.casefold())
    return "\n" in sign_off and not own


def _sign_off_start(lines: list[str], owner_name: str) -> int:
    """The sign-off is a closing phrase, the owner's name, or both, with no sentence after it."""
    start = len(lines)
    for position in [each for each in range(1, len(lines)) if lines[each]][: -_SIGN_OFF_LINES - 1 : -1]:
        line = _masked(lines[position], first_name(owner_name), "{me}")
        if _CLOSING.fullmatch(line) or _CLOSING_JA.fullmatch(line):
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
