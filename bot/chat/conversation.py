"""What a member has in view: the last list, a digest, or the message that they reply to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.catalogue.finder import mentions
from bot.chat.intents import Context
from bot.commands.lists import OVERVIEW, PAGE, fetch_listing
from bot.commands.request import Caller, Quoted, Request, Services
from bot.commands.undo import remembering_undo
from bot.commands.which_digest import nearby
from bot.model.errors import Refusal
from bot.model.replies import Reply
from bot.store.conversations import Conversation
from bot.store.listings import KEEP, Listing
from bot.store.outbox import Posted

_DIRECT = "direct"
_PHRASE_WORDS = 8
_PAPERS_READ = 5


@dataclass(frozen=True, slots=True)
class InView:
    papers: dict[int, str] = field(default_factory=dict)
    """The ids of those that the member has been shown, by their numbers."""
    on_page: tuple[int, ...] = ()
    page: int = 0
    token: str = ""
    listing: Listing | None = None
    """None for a digest."""
    paper: str = ""
    """The one that "it" means."""
    under_card: bool = False

    def numbered(self, request: Request, numbers: Sequence[int]) -> list[str]:
        """A number that has not been shown names nothing."""
        if not self.papers:
            raise Refusal("I have shown you no list here lately; give a title or a link.")
        for number in numbers:
            if number not in self.papers:
                raise Refusal(
                    f"The last list has no card {number}; give one of its numbers, or a title."
                )
        self.keep_private(request)
        return [self.papers[number] for number in numbers]

    def keep_private(self, request: Request) -> None:
        """And have a rating count for the channel that the list is for."""
        if self.listing and not self.listing.public:
            request.confide()
            request.rates_for = self.listing.teaches


class Turn:
    """One request within its conversation, which is read before it and stored after it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        caller, store = request.caller, request.store
        self._caller = caller
        channel = caller.typed_in or caller.channel
        self._here = caller.surface or (channel.key if channel else _DIRECT)
        thread = f"{self._here}:{caller.thread.ref.id}" if caller.thread else ""
        self._root = _shown_by(request, caller.thread)
        # A thread under a card or a list is a conversation of its own.
        self._places = (
            [thread] if thread and self._root else list(filter(None, (thread, self._here)))
        )
        stored = (store.conversations.get(caller.member, where) for where in self._places)
        self._before = request.conversation = next(filter(None, stored), Conversation())
        self._digest = None if self._root else _last_digest(request)
        if self._digest and self._digest.id != self._before.digest:
            newer = {"listing": "", "focus": "", "digest": self._digest.id}
            self._before = request.conversation = replace(self._before, **newer)  # type: ignore[arg-type]

    def in_view(self) -> InView:
        request, talk = self.request, self.request.conversation
        if replied := _shown_by(request, self._caller.reply_to):
            return replied
        view = self._root or (_posted(self._digest) if self._digest else InView())
        if listing := talk.listing and fetch_listing(request, talk.listing):
            seen = {n: item.paper_id for n, item in enumerate(listing.items[: talk.seen], 1)}
            on_page = [n for n in seen if talk.page in (OVERVIEW, (n - 1) // PAGE)]
            listed = {"page": talk.page, "token": talk.listing, "listing": listing}
            view = replace(view, papers=seen, on_page=tuple(on_page), **listed)  # type: ignore[arg-type]
        alone = view.papers[view.on_page[0]] if len(view.on_page) == 1 else ""
        return replace(view, paper=talk.focus or view.paper or alone)

    def context(self, view: InView) -> Context:
        request = self.request
        return replace(
            catalogue_context(request.services),
            on_page=view.on_page,
            has_paper=bool(view.paper),
            under_card=view.under_card,
            digests=tuple(digest.name for digest in nearby(request) if digest.name),
            has_question="no" in request.conversation.answers
            or "yes" in request.conversation.answers,
            is_title=lambda text: bool(request.services.resolver.named(text, request.viewer)),
        )

    def end(self, reply: Reply) -> None:
        """A question is answered by the next message or not at all."""
        buttons = (*reply.buttons, *(b for card in reply.cards for b in card.buttons))
        answers = {b.word: b.action for b in buttons if b.word.isalnum() and b.word != "undo"}
        talk = replace(remembering_undo(self.request.conversation, reply), answers=answers)
        if talk != self._before:
            moved = reply.confidential and self._caller.confides_directly
            places = [*self._places, *([_DIRECT] if moved else [])]
            self.request.store.conversations.put(self._caller.member, places, talk)


def catalogue_context(services: Services) -> Context:
    engine, papers = services.index.engine, services.store.papers

    def is_phrase(text: str) -> bool:
        ids = engine.containing(text) if len(text.split()) <= _PHRASE_WORDS else []
        if len(ids) > _PAPERS_READ:
            return any(mentions(hit.paper, text) for hit in engine.search(text, limit=_PAPERS_READ))
        return any(mentions(paper, text) for paper in papers.fetch(ids).values())

    def is_author(name: str) -> bool:
        """A family name alone must be less of a word than a name."""
        if " " in name:
            return bool(papers.authors(name))
        written = papers.count_by_surname(name)
        return bool(written) and len(engine.holding(name)) <= 2 * written

    return Context(
        services.clock().date(),
        # A misspelt word may stand in a paper or two; a real one stands in more.
        is_word=lambda word: len(engine.holding(word)) > 2,
        is_phrase=is_phrase,
        is_author=is_author,
    )


def _last_digest(request: Request) -> Posted | None:
    caller: Caller = request.caller
    both = (caller.member, caller.channel)
    places = both if caller.local else (caller.typed_in or caller.channel or caller.member,)
    digest = request.store.outbox.last_digest(list(filter(None, places)))
    return digest if digest and request.now - digest.at < KEEP else None


def _posted(post: Posted) -> InView:
    return InView(post.papers, tuple(post.papers))


def _shown_by(request: Request, message: Quoted | None) -> InView | None:
    if message is None:
        return None
    if found := request.store.outbox.shown_by(message.ref):
        post, paper = found
        return replace(_posted(post), paper=paper, under_card=bool(paper))
    actions = [action.split(" ") for action in message.actions]
    ids = {words[1] for words in actions if words[0] in ("paper", "similar", "cite")}
    token = next((words[1] for words in actions if words[0] in ("page", "export")), "")
    if listing := token and fetch_listing(request, token):
        shown = {n: i.paper_id for n, i in enumerate(listing.items, 1) if i.paper_id in ids}
        page = (min(shown, default=1) - 1) // PAGE
        return InView(shown, tuple(shown), page, token, listing)
    return InView(paper=ids.pop(), under_card=True) if len(ids) == 1 else None
