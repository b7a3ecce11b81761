"""A key that a member has entered in private."""

from bot.chat.running import press
from bot.chat.service import Chat, Respond
from bot.commands.request import Caller, Request
from bot.model.replies import Reply

TITLE = "Enter a key"
LABEL = "Key"
HINT = "Nobody else sees this, and I never show it again."
LONGEST = 200


async def submit(chat: Chat, caller: Caller, action: str, key: str, respond: Respond) -> None:
    """Run the action of the ``secret_button`` that asked for the key."""

    def handler(request: Request) -> Reply:
        request.arguments = {"secret": key.strip()[:LONGEST]}
        return press(request, action)

    await chat.handle(caller, handler, respond)
