"""How much of a mail Triage reads. A mail past a MAX_ limit becomes a notice; text past a KEPT_ limit is cut."""

from triage.domain import TriageError

MAX_MESSAGE_BYTES = 64 * 1024 * 1024
MAX_MIME_DEPTH = 30
MAX_MIME_PARTS = 1_000
MAX_HEADER_BYTES = 64 * 1024  # one field, with its continuation lines
MAX_HEADER_BLOCK_BYTES = 512 * 1024
MAX_HEADER_FIELDS = 20_000  # in all parts together
MAX_HTML_DEPTH = 1_000  # the HTML parser's time grows with depth times length
MAX_RECIPIENTS = 1_000
MAX_SIGNED_LAYERS = 3
MAX_SIGNED_SECONDS = 10  # to unpack one

KEPT_TEXT_CHARS = 200_000
KEPT_HTML_CHARS = 1_000_000
KEPT_HEADER_CHARS = 2_000
KEPT_HEADERS = 500
KEPT_NAME_CHARS = 255  # message ids, addresses, display names and file names
KEPT_REFERENCES = 100

MAX_ATTACHMENT_BYTES = 20 * 1024 * 1024  # to have its text read
MAX_PDF_SECONDS = 20
MAX_PDF_MEMORY_BYTES = 512 * 1024 * 1024
KEPT_PDF_PAGES = 30
KEPT_ATTACHMENT_CHARS = 50_000


class PastLimit(TriageError):
    """The message names the limit."""
