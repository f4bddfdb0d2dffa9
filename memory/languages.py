"""What memory needs to know of languages. The application hands it over; memory holds no words of any."""

import re
from typing import Protocol


class Words(Protocol):
    """Patterns by key, in the sections "salutations", "lessons" and "rules"."""

    def __getitem__(self, key: str, /) -> re.Pattern[str]: ...
    def has(self, key: str, text: str) -> bool: ...
    def number_of(self, kind: str, name: str) -> int: ...


class Language(Protocol):
    code: str
    name: str
    spaces: bool


class Salutations(Protocol):
    greeting: str
    sign_off: str


class Languages(Protocol):
    DEFAULT: str

    def vocabulary(self) -> Words: ...
    def groups(self, match: re.Match[str]) -> dict[str, str]: ...
    def written_in(self, text: str) -> Language: ...
    def writable(self, code: str) -> Language: ...
    def template(self, code: str, *, familiar: bool = False) -> Salutations: ...
    def form_of_address(self, code: str, text: str) -> str: ...
