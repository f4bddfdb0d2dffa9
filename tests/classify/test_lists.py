"""People on discussion lists, and the subjects that are the owner's."""

import pytest

from tests.support.mails import OWNER
from tests.support.sorting import ME, Desk
from triage.db.database import Database

LIST = "dev@lists.example.net"
HEADERS = {"List-Id": "<dev.lists.example.net>", "Precedence": "bulk"}
POST = {"sender": "Lee Okafor <lee@example.net>", "to": LIST, "headers": HEADERS}


@pytest.fixture
def desk(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'triage.sqlite'}")
    yield Desk(database)
    database.close()


def test_a_reader_hears_nothing_of_other_people_s_threads(desk):
    decision = desk.receive(**POST, subject="Build flags", body="Does anyone know why this flag is off?")
    assert (decision.label, decision.category) == ("ignore", "list")


def test_a_question_to_the_owner_on_a_bulk_list_is_a_person_s(desk):
    post = POST | {"to": OWNER, "cc": LIST}
    assert desk.receive(**post, subject="Build flags", body="Mika, why is this flag off?").label == "respond"


def test_a_reply_to_the_owner_s_post_is_a_person_s(desk):
    own = desk.add(sender=OWNER, to=LIST, subject="Build flags", body="I turned the flag off.")
    reply = {"subject": "Re: Build flags", "in_reply_to": own.message.message_id}
    assert desk.receive(**POST, **reply, body="Could you say why?").label == "respond"


def test_answers_teach_which_subjects_are_the_owner_s(desk):
    def post(number, topic):
        fields = POST | {"sender": f"person{number}@example.net"}
        return desk.receive(**fields, subject=f"{topic}: change {number}", body="Here is a change.")

    for number in range(60):
        post(number, "scheduler" if number % 6 == 0 else "translations")
        if number % 6 == 0:
            desk.answer()
    desk.classifier.adapt(ME)
    assert post(100, "scheduler").reply_score > 2 * post(101, "translations").reply_score


def test_a_reply_to_one_post_of_a_series_teaches_nothing_about_the_others(desk):
    for series in range(10):
        thread = {}
        for topic in ("translations", "translations", "scheduler"):
            post = desk.add(**POST, **thread, subject=f"{topic}: change {series}", body="Here is a change.")
            thread = {"in_reply_to": post.message.message_id}
        desk.add(sender=OWNER, to=POST["sender"], cc=LIST, **thread, subject="Re: scheduler", body="Applied.")
    desk.classifier.adapt(ME)
    theirs = desk.receive(**POST, subject="scheduler: more", body="A change.").reply_score
    assert theirs > 1.3 * desk.receive(**POST, subject="translations: more", body="A change.").reply_score
