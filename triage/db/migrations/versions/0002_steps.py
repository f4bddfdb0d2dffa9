"""A card can hold several steps, and a failed step has a typed cause."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("outbox", naming_convention={"pk": "%(table_name)s_pkey"}) as outbox:
        outbox.add_column(sa.Column("step", sa.Integer, nullable=False, server_default="0"))
        outbox.add_column(sa.Column("cause", sa.Text))
        outbox.drop_constraint("outbox_pkey", type_="primary")
        outbox.create_primary_key("outbox_pkey", ["card_id", "step"])
    _mark_known_clashes()


def _mark_known_clashes() -> None:
    """In format 0001 only a sentence in its reason said that accepting a card books over a clash."""
    cards = sa.table("cards", sa.column("id"), sa.column("kind"), sa.column("reason"), sa.column("proposal", sa.JSON))
    clashing = (cards.c.kind == "meeting") & cards.c.reason.contains("this time is no longer free in your calendar")
    for card in op.get_bind().execute(sa.select(cards).where(clashing)).all():
        marked = card.proposal | {"despite_clash": True}
        op.get_bind().execute(cards.update().where(cards.c.id == card.id).values(proposal=marked))
