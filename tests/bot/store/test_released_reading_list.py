"""The first release's saves and open ballot, with what lists and ballots can do now."""

from tests.bot.store.test_released import ANN, BEN, bot, database_url, said, sender

__all__ = ["bot", "database_url", "sender"]


async def test_an_old_save_is_unread_and_takes_a_tag(bot):
    assert "1 paper" in await said(bot, BEN, "line", "saved show:unread")
    assert "Updated" in await said(bot, BEN, "line", "save 1 tags:old")
    assert "1 paper" in await said(bot, BEN, "line", "saved tag:old")


async def test_the_open_ballot_gets_a_new_deadline_and_keeps_its_votes(bot):
    assert "now open until" in await said(bot, ANN, "line", "vote closes:5d")
    assert "number 2" in await said(bot, BEN, "line", "vote")
