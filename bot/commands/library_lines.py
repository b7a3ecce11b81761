"""What is said alike of an imported file and of a Zotero library."""

from bot.model.replies import Line, counted, line
from bot.store.library_likes import TakenBack

TEACHES_CHANNEL = line(
    "• All its papers teach the channel, also those outside the catalogue, and none teaches your "
    "own picks. The channel may see their titles, as the reason for a pick."
)


def taken_back(gone: TakenBack) -> list[Line]:
    private = f" and {counted(gone.private_papers, 'private paper')}" * bool(gone.private_papers)
    lines = [line(f"• Gone: {counted(gone.likes, 'like')}{private}.")]
    if gone.still_liked:
        still = counted(gone.still_liked, "paper")
        lines.append(line(f"• Still liked, by a rating or through another library: {still}."))
    return lines
