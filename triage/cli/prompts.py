"""Questions at a terminal. They go to standard error, like all that is not data."""

import typer

from triage.cli.output import tell
from triage.setup.checks import Finding


class Prompts:
    def say(self, text: str) -> None:
        tell(text)

    def report(self, finding: Finding) -> None:
        tell(str(finding))

    def ask(self, question: str, default: str | None = None) -> str:
        return str(typer.prompt(question, default=default, show_default=bool(default), err=True)).strip()

    def ask_secret(self, question: str) -> str:
        return str(typer.prompt(question, default="", show_default=False, hide_input=True, err=True))

    def choose(self, question: str, choices: dict[str, str], default: str) -> str:
        numbered = {str(number): key for number, key in enumerate(choices, 1)}
        tell("\n".join([question, *(f"  {number}. {choices[key]}" for number, key in numbered.items())]))
        while True:
            answer = self.ask("Choose", str(list(choices).index(default) + 1)).lower()
            if (key := numbered.get(answer, answer)) in choices:
                return key
            tell(f"  Type a number from 1 to {len(choices)}.")

    def confirm(self, question: str, default: bool) -> bool:
        return typer.confirm(question, default=default, err=True)
