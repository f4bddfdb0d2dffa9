"""Finding the warning that a mail gateway puts on mail from outside. Its words are not the sender's."""

import re
from collections.abc import Iterator

from triage.languages import vocabulary

_WINDOW = 3000  # characters at the top
_LONGEST_BANNER = 700
_WRAPPED = range(55, 81)  # the length of a line that a program broke
_PROOFPOINT = re.compile(r"ZjQcmQRYFpfptBannerStart.*?ZjQcmQRYFpfptBannerEnd", re.DOTALL)
_DECORATION = re.compile(r"[-_=*~#!|+ ]{3,}")
_QUESTION = re.compile(r"\?(?!\w)|？")
_NAME_ONLY = re.compile(r"\w*+(?: [\w&'’-]++){0,4}[\W_]*+")  # "...from outside" goes on with "of Example Ltd."
_SENTENCE_END = re.compile(r"(?<=[.!;])\s+|(?<=。)")


def without_banner(text: str) -> str:
    """The text after the banners with which it opens."""
    words = vocabulary()
    if not words["banners.start"].match(text) and not text.count("ZjQcmQRYFpfpt", 0, _WINDOW):
        return text  # as for most mail
    if marked := _PROOFPOINT.search(text, 0, _WINDOW):  # What stands above it is a preview of the text below.
        text = text[marked.end() :]
    end = 0
    for block, block_end in _blocks(text):
        if len(block) > _LONGEST_BANNER or _QUESTION.search(block) or block.startswith(">"):
            break
        if _is_banner(block) or (end and (_goes_on(block) or _DECORATION.fullmatch(block))):
            end = block_end
        elif not (_DECORATION.fullmatch(block) or words["banners.alarm"].fullmatch(block.rstrip(":!*] "))):
            break
    tag = words["banners.tag"].match(text, end, end + _WINDOW)
    return text[tag.end() if tag else end :]


def _blocks(text: str) -> Iterator[tuple[str, int]]:
    """Each line at the top, joined with those onto which it was wrapped, and where it ends."""
    block, last, end, start = "", "", 0, 0
    for written in text[:_WINDOW].split("\n"):
        line = written.strip()
        unfinished = len(last) in _WRAPPED and not last.endswith((".", "!", "。", ">", "]", "*"))
        wrapped = line and last and (unfinished or line[0].islower()) and not _DECORATION.fullmatch(last)
        if block and not wrapped:
            yield block, end
            block = ""
        block, last, end = f"{block} {line}".strip(), line, start + len(written)
        start = end + 1
    if block and len(text) <= _WINDOW:
        yield block, end


def _is_banner(block: str) -> bool:
    """Whether it says that the mail is from outside, as a gateway would. A sentence about outside mail does not."""
    words = vocabulary()
    if words["banners.first_contact"].match(block):
        return True
    heading = words["banners.heading"].match(block)
    opening = heading or words["banners.alarm"].match(block)
    rest = block[opening.end() :] if opening else block
    if origin := words["banners.origin"].match(rest):
        shouted = heading or (opening and opening[0].isupper())
        return bool(shouted or _NAME_ONLY.fullmatch(rest, origin.end()) or _is_advice(rest))
    if heading:
        return not rest or _goes_on(rest)
    return bool(opening) and words.has("banners.from_outside", rest) and _is_advice(rest)


def _goes_on(block: str) -> bool:
    """Whether a line under a banner is its advice. The sender's first words may be about a link and a file too."""
    return bool(vocabulary()["banners.advice_start"].match(block)) and _is_advice(block)


def _is_advice(text: str) -> bool:
    words = vocabulary()
    sentences = _SENTENCE_END.split(text)
    if any(words[key].match(sentence) for key in ("banners.report", "banners.caution") for sentence in sentences):
        return True
    return all(words.has(f"banners.{key}", text) for key in ("link", "attachment", "care"))
