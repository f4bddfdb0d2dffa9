"""The pages of the web inbox. Routes under /parts give the pieces that scripts put into a page."""

from fastapi import APIRouter

from triage.web.pages import ambient, cards, inbox, mail, memory, status
from triage.web.pages.rendering import error_page

__all__ = ["error_page", "router"]

router = APIRouter(include_in_schema=False)
for module in (inbox, cards, ambient, mail, status, memory):
    router.include_router(module.router)
