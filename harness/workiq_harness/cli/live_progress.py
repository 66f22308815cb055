"""Shows a run at a terminal: the answer rendered as it arrives, above one line of progress."""

import re
import string
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

from markdown_it import MarkdownIt
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner
from rich.style import Style
from rich.table import Table
from rich.text import Text

from workiq_harness.agent.events import Answer, NumberedSource
from workiq_harness.agent.evidence import CitedPassage
from workiq_harness.cli.progress import Progress, quotation, source_heading, tokens_after_comma
from workiq_harness.models.offline import excerpt
from workiq_mock.terminal import one_line, printable

# An answer quotes other people's mail. These rules would let that hide a link's target or some
# text, or spell a control character, so what they match is shown as it was written.
_HIDING_RULES = ["link", "image", "autolink", "reference", "entity", "html_block", "html_inline"]
_PARSER = MarkdownIt().enable(["table", "strikethrough"]).disable(_HIDING_RULES)
_WEB_URL = re.compile(r"https?://(?P<host>[\w.:-]+)([/?#].*)?", re.ASCII)
_CITATIONS = re.compile(r"((?:\[\d+\][ ,]*)+)")


class LiveProgress(Progress):
    """Finished blocks of Markdown are printed. The last is redrawn, since it can still change."""

    _prices_each_call = False

    def __init__(self) -> None:
        super().__init__()
        # With soft_wrap, a URL in a notice stays in one piece.
        self._console = Console(file=sys.stdout, markup=False, emoji=False, soft_wrap=True)
        self._stderr_is_terminal = sys.stderr.isatty()
        self._drawing = ExitStack()
        self._spinner = Spinner("dots", style="cyan")
        self._unfinished = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        self._set_status("thinking")
        self._start_drawing()
        try:
            yield
        finally:
            self._end_text()
            self._drawing.close()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._end_text()
        self._drawing.close()
        yield  # if the question is cancelled meanwhile, there is nothing more to draw
        self._start_drawing()

    def show_sources(self, cited: Sequence[CitedPassage]) -> None:
        self._print(*_sources(cited, [quotation(each, each.text) for each in cited]))

    def _start_drawing(self) -> None:
        live = Live(
            console=self._console,
            get_renderable=self._live_part,
            refresh_per_second=12,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=self._stderr_is_terminal,  # which puts notices above the live part
        )
        self._drawing.enter_context(live)

    def _live_part(self) -> Group:
        room = max(self._console.height - 2, 1)
        return Group(*self._rendered(self._unfinished)[-room:], self._spinner)

    def _set_status(self, text: str) -> None:
        status = Text(one_line(text), style="dim")
        status.truncate(self._console.width - 3, overflow="ellipsis")
        self._spinner.update(text=status)

    def _write(self, text: str) -> None:
        self._set_status("writing")
        self._unfinished += text
        if "\n" in text:
            *whole_lines, rest = printable(self._unfinished).split("\n")
            tokens = _PARSER.parse("\n".join(whole_lines))
            cut = max((t.map[0] for t in tokens if t.level == 0 and t.map), default=0)
            self._unfinished = "\n".join([*whole_lines[cut:], rest])
            self._print(*self._rendered("\n".join(whole_lines[:cut])))

    def _end_text(self) -> None:
        text, self._unfinished = self._unfinished, ""
        self._print(*self._rendered(text))

    def _rendered(self, text: str) -> list[Text]:
        """The lines without rich's padding, and a blank one after them."""
        markdown = Markdown("", code_theme="ansi_dark")
        markdown.parsed = _PARSER.parse(printable(text))
        lines: list[Text] = []
        for segments in self._console.render_lines(markdown, pad=False):
            line = Text.assemble(*((each.text, each.style or "") for each in segments))
            line.rstrip()
            if line or lines:
                lines.append(line)
        return [*lines, Text()] if lines and lines[-1] else lines

    def _print(self, *lines: RenderableType) -> None:
        if lines:
            self._console.print(Group(*lines), soft_wrap=False)

    def _step(self, text: str, *, lasting: bool = False) -> None:
        self._end_text()
        self._set_status(text)
        if lasting or not self._stderr_is_terminal:
            super()._step(text)

    def _conclude(self, answer: Answer) -> None:
        self._end_text()
        if self.cited:
            quotations = [
                "" if self._is_extractive else quotation(each, _words_relied_on(each, answer))
                for each in self.cited
            ]
            self._print(*_sources(self.cited, quotations), Text())
        effort = self._effort(answer) + tokens_after_comma(answer.usage)
        cost = f"Cost: {answer.credits} ({effort})"
        self._print(*(Text(one_line(line), style="dim") for line in self._remarks(answer, cost)))


def _sources(cited: Sequence[CitedPassage], quotations: Sequence[str]) -> list[RenderableType]:
    table = Table.grid(padding=(0, 1))
    for each, quoted in zip(cited, quotations, strict=True):
        table.add_row(Text(f"  [{each.source.number}]"), _linked(each.source))
        if quoted:
            table.add_row("", Text(one_line(quoted), style="dim", overflow="fold"))
    return [Text("Sources", style="bold"), table]


def _words_relied_on(cited: CitedPassage, answer: Answer) -> str:
    """Of a long passage, the part that is most like the claims that cite it."""
    pieces = _CITATIONS.split(answer.text)
    claims = (
        claim
        for claim, citations in zip(pieces[::2], pieces[1::2], strict=False)
        if f"[{cited.source.number}]" in citations
    )
    whole = " ".join(cited.text.split())
    words = excerpt(cited.text, about=" ".join(claims))
    if words != whole:
        words = words.removesuffix("…")
    opening = "" if whole.startswith(words) else "…"
    closing = "" if whole.endswith(words) else " …"
    return opening + words + closing


def _linked(source: NumberedSource) -> Text:
    """The host stands beside a link, so that a title cannot pass for another site."""
    url = source.url or ""
    heading = Text(one_line(source_heading(source)))
    web = _WEB_URL.fullmatch(url) if url.isprintable() else None
    if web:
        heading.stylize(Style(link=quote(url, safe=string.punctuation), underline=True))
    place = web["host"] if web else one_line(url)
    return Text.assemble(heading, (f"  {place}", "dim"), overflow="fold")
