"""An invented Google account on a test server, and its owner, who acts through the server's public API.

    with google_fake() as google:            # or google_emulator()
        (home / "triage.toml").write_text(google.toml("work"))
        google.sign_in(db, home, "work")
        google.put("inbox", raw_mail())
        ...
        google.mails("sent"), google.events()

It has the methods that the contract suites ask of a rig.
"""

import base64
import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import requests

from tests.support.mails import OWNER
from triage.mail.mime import message_id_of
from triage.providers.google.access import GoogleAccess
from triage.providers.google.gmail.mailbox import LABEL_NAMES
from triage.providers.google.login import sign_in
from triage.settings import parse_settings

CLIENT = {"client_id": "invented-client", "client_secret": "invented-secret"}
OWNER_TOKEN = "the-owners-own-app"
PLACES = {"inbox": "INBOX", "sent": "SENT", "spam": "SPAM", "trash": "TRASH", "drafts": "DRAFT"}


def encode(raw):
    return base64.urlsafe_b64encode(raw).decode()


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def place_of(labels):
    return next((place for place in reversed(PLACES) if PLACES[place] in labels), "archive")


class GoogleAccount:
    def __init__(self, url, folder, address=OWNER):
        self.url = url
        self.address = address
        self.client_file = folder / "client.json"
        self.client_file.write_text(json.dumps({"installed": CLIENT}))

    # Triage's side

    def toml(self, name="work", extra="", calendar=True, units_per_minute=10_000_000):
        """The account's table. `extra` holds further lines of it."""
        return f"""
[accounts.{name}]
address = "{self.address}"
mail = {{ kind = "gmail" }}
{'calendar = { kind = "google" }' if calendar else ""}
google = {{ client_file = "{self.client_file}", api_url = "{self.url}", units_per_minute = {units_per_minute} }}
{extra}
"""

    def settings(self, home, **options):
        return parse_settings(self.toml("work", **options), home).accounts["work"]

    def sign_in(self, db, home, name="work", settings=None, **access_options):
        """Go through the real sign-in, and return the account's GoogleAccess."""
        access = GoogleAccess(db, home, name, settings or self.settings(home), **access_options)
        said = []
        sign_in(access, browser=False, say=said.append, ask=lambda _: self.consent(said[0].split()[-1]))
        return access

    def consent(self, url, **changes):
        """Agree on the consent page, and return the address that the browser is sent to."""
        form = dict(parse_qsl(urlsplit(url).query)) | {"email": self.address} | changes
        answer = requests.post(f"{self.url}/o/oauth2/v2/auth/callback", data=form, allow_redirects=False, timeout=60)
        return answer.headers["location"]

    def revoke(self, access):
        """Withdraw the consent that Triage holds."""
        requests.post(f"{self.url}/oauth2/revoke", data={"token": access.grant().refresh_token}, timeout=60)

    # The owner's mail app

    def put(self, place, raw, received=None, thread=None):
        """Add an unread mail, and return its id."""
        if place == "drafts":
            return self._gmail("POST", "drafts", {"message": {"raw": encode(raw)}})["message"]["id"]
        body = {
            "raw": encode(raw),
            "labelIds": ["UNREAD", *self._labels_for(place)],
            "internalDate": str(int((received or datetime.now(UTC)).timestamp() * 1000)),
        }
        return self._gmail("POST", "messages", body | ({"threadId": thread} if thread else {}))["id"]

    def messages(self):
        """Every message resource, oldest first, with `raw` as bytes."""
        listed = self._gmail("GET", "messages?includeSpamTrash=true&maxResults=500").get("messages", [])
        found = [self._gmail("GET", f"messages/{entry['id']}?format=raw") for entry in reversed(listed)]
        return [message | {"raw": decode(message["raw"])} for message in found]

    def mails(self, place):
        return [message["raw"] for message in self.messages() if place_of(message["labelIds"]) == place]

    def message(self, message_id):
        [found] = [message for message in self.messages() if message_id_of(message["raw"]) == message_id]
        return found

    def is_read(self, message_id):
        return "UNREAD" not in self.message(message_id)["labelIds"]

    def mark_read(self, message_id):
        self._modify(message_id, [], ["UNREAD"])

    def move(self, message_id, place):
        added = self._labels_for(place)
        self._modify(message_id, added, [label for label in ("INBOX", "SPAM", "TRASH") if label not in added])

    def delete(self, message_id):
        self._gmail("DELETE", f"messages/{self.message(message_id)['id']}")

    def label_ids(self):
        return {label["name"]: label["id"] for label in self._gmail("GET", "labels")["labels"]}

    def labels(self, message_id):
        ids, present = self.label_ids(), self.message(message_id)["labelIds"]
        return {label for label, name in LABEL_NAMES.items() if ids.get(name) in present}

    def relabel(self, message_id, labels):
        known = self.label_ids()
        ids = {label: known[name] for label, name in LABEL_NAMES.items()}
        self._modify(message_id, [ids[label] for label in labels], [ids[label] for label in ids.keys() - labels])

    def rename(self, old, new):
        self._gmail("PATCH", f"labels/{self.label_ids()[old]}", {"name": new})

    def delete_label(self, name):
        self._gmail("DELETE", f"labels/{self.label_ids()[name]}")

    def edit_draft(self, message_id, raw):
        self._gmail("PUT", f"drafts/{self._draft(message_id)}", {"message": {"raw": encode(raw)}})

    def send_draft(self, message_id):
        self._gmail("POST", "drafts/send", {"id": self._draft(message_id)})

    def discard_draft(self, message_id):
        self._gmail("DELETE", f"drafts/{self._draft(message_id)}")

    # The owner's calendar app

    def add_event(self, start, end, title="Invented", calendar="primary", **fields):
        times = {"start": {"dateTime": start.isoformat()}, "end": {"dateTime": end.isoformat()}}
        return self._api("POST", f"calendar/v3/calendars/{calendar}/events", {"summary": title, **times, **fields})

    def cancel_event(self, event_id):
        self._api("DELETE", f"calendar/v3/calendars/primary/events/{event_id}")

    def events(self, calendar="primary"):
        return self._api("GET", f"calendar/v3/calendars/{calendar}/events")["items"]

    def _labels_for(self, place):
        """Any other place is a label, which is made if need be."""
        if place in (*PLACES, "archive"):
            return [PLACES[place]] if place in PLACES else []
        return [self.label_ids().get(place) or self._gmail("POST", "labels", {"name": place})["id"]]

    def _draft(self, message_id):
        wanted = self.message(message_id)["id"]
        return next(draft["id"] for draft in self._gmail("GET", "drafts")["drafts"] if draft["message"]["id"] == wanted)

    def _modify(self, message_id, add, remove):
        body = {"addLabelIds": add, "removeLabelIds": remove}
        self._gmail("POST", f"messages/{self.message(message_id)['id']}/modify", body)

    def _gmail(self, method, path, body=None):
        return self._api(method, f"gmail/v1/users/me/{path}", body)

    def _api(self, method, path, body=None):
        headers = {"authorization": f"Bearer {OWNER_TOKEN}"}
        answer = requests.request(method, f"{self.url}/{path}", json=body, headers=headers, timeout=60)
        assert answer.ok, answer.text
        return answer.json() if answer.content else None
