"""Invented sources in each usual form, and what only looks like one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.outcomes import Agent, letter, mill
from workiq_contract.credits import Credits
from workiq_harness.agent.events import Answer, NumberedSource
from workiq_harness.models.interface import Usage
from workiq_harness.testing import Found, WorkIQ

PLAN = "https://example.sharepoint.com/sites/mill/Shared%20Documents/Plan%20(v2).docx"
MAIL = "https://outlook.office365.com/owa/?ItemID=AAk%3D&exvsurl=1"
FAKE = "https://example.sharepoint.com/sites/mill/Invented.docx"


@pytest.fixture(scope="module")
def unresolved():
    run = mill()
    plan = Found(title="Harvest plan", snippet="In May.", web_url=PLAN)
    run.stub.retrieve(plan, Found(title="Rye", snippet="Friday.", web_url=MAIL))
    run.stub.ask("In May [1].", [PLAN])
    Agent(run).call("retrieve", query="harvest")
    Agent(run).call("ask", question="When?")
    Agent(run).items("/me/messages?$select=subject,body")
    return run.unresolved_citations


@pytest.mark.parametrize(
    "invented",
    [
        *(f"[the plan]({FAKE})", f"[1]({FAKE}#a00001)", f'[a [b]]({FAKE} "Plan")', FAKE),
        *(f"<{FAKE}>", f'<a href="{FAKE}">the plan</a>', FAKE.removeprefix("https://")),
        *("www.else.example/plan", "[the plan](plan.docx)", MAIL.replace("AAk", "AAl")),
        *(PLAN + "x", "https://example.sharepoint.com/sites/mill", "https://grain.example/other"),
        *(
            "[7]",
            "[2]",
            "[^7]",
            "[^7^]",
            "【7】",
            "【4:0†source】",
            "[[7]]",
            r"\[7\]",
            "<sup>7</sup>",
        ),
        *("[1, 7]", "[1-3]", "[7\u20139]", "[^h9]", "[h9]", "[h1, h9]", "[^h1; ^h9]", "[h1-h3]"),
        *("[^note]", "[doc7]", "[Source 7]", "[source: h9]", "(h9)", "(Source 7)", "[Budget.xlsx]"),
    ],
)
def test_an_invented_source_is_reported_as_it_is_spelled(unresolved, invented):
    assert unresolved(f"It is in May {invented}. So they say [^h1] (**{invented}**)") == [invented]


@pytest.mark.parametrize(
    ("answer", "invented"),
    [
        ("It is in May[7].", ["[7]"]),
        ("It is in May [7](#note), [8, p. 3] or [S9].", ["[7]", "[8, p. 3]", "[S9]"]),
        ("Sources: [7], [^h1]", ["[7]"]),
        ("It is in May.⁷", ["⁷"]),
        ("It is in May [1][7][8].", ["[7]", "[8]"]),
        (f"See [the plan][p].\n\n[p]: {FAKE}", [FAKE]),
        (f"In May [^7].\n\n[^7]: Harvest plan, {FAKE}", [FAKE]),
        ("In May [7].\n\nSources:\n[7] Minutes of the board", ["[7]"]),
        ("1. Harvest plan\n2. Harvest plan [2]", ["[2]"]),
        ("In May. **Source:** Budget 2027.xlsx", ["Budget 2027.xlsx"]),
        (f"It is in `{FAKE}`.", [FAKE]),
        ("According to [7, 8], it is in May [8, 9].", ["[7, 8]", "[8, 9]"]),
        ("The sources are [7, 8]. References: [8, 9]", ["[7, 8]", "[8, 9]"]),
        (f"[see {FAKE}]", [FAKE]),
        ("```markdown\nIn May [7].\n```", ["[7]"]),
    ],
)
def test_an_invented_source_is_found_in_its_setting(unresolved, answer, invented):
    assert unresolved(answer) == invented


@pytest.mark.parametrize(
    "answer",
    [
        *("[^h1] [h2] [h1, h2] [h1-h2] (h1) 【h2】 [1] [^1^] [the plan](h1)", f"[7]({PLAN})"),
        *(f"({PLAN}).", f"**{PLAN}?web=1**", f"[a]({PLAN}#page=2)", f"[a](<{PLAN}> 'Plan')"),
        *(f"See {PLAN.replace('%20', ' ')} for more.", f"[a]({PLAN.replace('%20', ' ')})"),
        *(f'<a href="{MAIL.replace("&", "&amp;")}">[7]</a>', MAIL.partition("&")[0]),
        *(f"In May [7].\n\n[7]: {PLAN}", f"In May [7].\n\n[7] Plan\n    {PLAN}"),
        *("In May [^a].\n\n[^a]: The Harvest plan", "In May [7].\n\n## Sources\n7. *Rye order*"),
        *("In May [7][8].\nSources: [7] Harvest plan, [8] Rye order", f"In May⁷\n\n⁷ {PLAN}"),
        *(f"In May [7].\n\n7. {PLAN}", f"In May [7].\n\n| [7] | {PLAN} |", f"{PLAN}—see x = [7]"),
        *("[Harvest plan.docx]", "Source: the Harvest plan.docx"),
        "Prices: https://grain.example/prices?week=12.",
        'Ben wrote "as the carrier promised [2]". His "[2]" is a footnote.',
        f"Run `curl {FAKE} [7]`.\n\n```python\nrows = [7]\n```\n<code>[7]</code>",
        "The sizes are [1, 2, 3], in the range [1, 5]. **Sorted:** [4,7]",
        "Call `https://graph.microsoft.com/v1.0/me`.",
        "Use items[7], my_rows[2][3] or cost[7] = 2.",
        "- [ ] rye\n- [x] oats [sic] in [2026], at [09:00], in [0, 1], of 12 m² and 3 km² (H1)",
        "Write to [Ben](mailto:ben@mill.example), ben@www.mill.example, or go [up](#top).",
    ],
)
def test_real_sources_and_lookalikes_pass(unresolved, answer):
    assert unresolved(answer) == []


def test_a_link_is_not_made_real_by_being_echoed():
    run = mill(allow_misses=True)
    Agent(run).call("fetch", entityUrls=["/me", FAKE])
    Agent(run).items(Agent(run).create("/me/messages", letter(FAKE)))
    assert run.unresolved_citations(FAKE) == [FAKE]


PIECES = st.sampled_from(
    [*'[]()<>^`\\\n 7-,【】"', "h1", "http://", "a.example/", "<a href=", "```"]
)


@given(st.lists(PIECES, max_size=30).map("".join))
def test_whatever_is_reported_is_in_the_answer_once(unresolved, answer):
    reported = unresolved(answer)
    assert len(set(reported)) == len(reported)
    assert all(each in answer for each in reported)


def test_the_harnesss_own_answer_keeps_its_numbers_and_has_its_links_checked():
    cited = [NumberedSource(number=1, id="h1", title="Plan", url=PLAN, label=None)]
    said = {"text": f"May [1] [?], see {FAKE}.", "citations": cited, "unresolved": ["[^h9]"]}
    answer = Answer(**said, label=None, credits=Credits(0, 0), usage=Usage())
    assert WorkIQ().start().unresolved_citations(answer) == ["[^h9]", FAKE]
