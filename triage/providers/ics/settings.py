"""`calendar = { kind = "ics" }`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from triage.settings.base import Backend, HomePath, read_secret


class IcsSettings(Backend):
    kind: Literal["ics"]
    path: HomePath | None = Field(None, description="An .ics file.")
    url: str | None = Field(None, repr=False, description="The https or webcal address of a calendar feed.")
    url_env: str | None = Field(None, description="Environment variable that holds a feed's secret address.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.path, self.url, self.url_env))) != 1:
            raise ValueError("set exactly one of path, url and url_env")
        return self

    def address(self) -> str:
        return read_secret("url", env=self.url_env) or self.url or ""
